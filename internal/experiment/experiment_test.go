package experiment

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/testing/protocmp"

	pb "github.com/connectome/connectome/proto/connectome/v1"
)

func read(t testing.TB, text string, overrides ...string) (proto.Message, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := os.Mkdir("runs", 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile("runs/e.yaml", []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Read("runs/e.yaml", overrides...)
}

const clean = `kind: connectomes
seed: 10
dataset: {name: mnist, path: data}
network: {hidden: [64, 32], slope: 0.01}
strategies: {vanilla: {}, l2: {lambda: [0.001, 0.01]}}
methods: [top]
separate_networks: true
`

func cleanSpec() *pb.ConnectomesExperiment {
	return &pb.ConnectomesExperiment{
		Seed: new(uint64(10)), Dataset: &pb.Dataset{Name: "mnist", Path: filepath.Join("runs", "data")},
		Network:    &pb.ClassifierSettings{Hidden: []int32{64, 32}, Slope: []float64{0.01}},
		Strategies: map[string]*pb.Strategy{"vanilla": {}, "l2": {Lambda: []float64{0.001, 0.01}}},
		Methods:    []pb.Method{pb.Method_METHOD_TOP}, SeparateNetworks: new(true),
	}
}

func TestSpellingsAgree(t *testing.T) {
	for name, text := range map[string]string{
		"clean":   clean,
		"Windows": "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n\r\n"),
		"by hand": `---
# A comment.
Seed: 010
dataset.name: mnist
dataset.path: ./data/
network:
  slope: &small 1e-2
  hidden:
    - 64
    - "32"
strategies:
  vanilla:
  l2: {lambda: [.001, *small]}
methods: Top
separate-networks: yes
training:
kind: Connectomes
---
`,
	} {
		got, err := read(t, text)
		if diff := cmp.Diff(cleanSpec(), got, protocmp.Transform()); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestOverrides(t *testing.T) {
	got, err := read(t, clean+"sweep: {seed: [1, 2]}", "seed=3", "dataset.path=here", "strategies.l2.lambda=0.5", "network.hidden=[8]")
	want := cleanSpec()
	want.Seed, want.Dataset.Path, want.Strategies["l2"].Lambda, want.Network.Hidden = new(uint64(3)), "here", []float64{0.5}, []int32{8}
	if diff := cmp.Diff(want, got, protocmp.Transform()); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
	if _, err := read(t, clean, "seeds=3"); err == nil || !strings.HasPrefix(err.Error(), `--set seeds=3: unknown key "seeds"`) {
		t.Error(err)
	}
}

func TestSweepCrossesItsKeys(t *testing.T) {
	got, err := read(t, clean+"sweep:\n  network.hidden: [[8, 4], 16]\n  strategies: [[vanilla, l2], {dropout: {rate: 0.2}}]\n  dataset: [{name: x, path: /a/b}]")
	if err != nil {
		t.Fatal(err)
	}
	var labels [][]string
	points := got.(*pb.SweepJob).GetPoints()
	for _, p := range points {
		labels = append(labels, p.GetValues())
	}
	if diff := cmp.Diff([][]string{{"8 4", "vanilla l2", "x"}, {"8 4", "dropout(rate=0.2)", "x"}, {"16", "vanilla l2", "x"}, {"16", "dropout(rate=0.2)", "x"}}, labels); diff != "" {
		t.Fatal(diff)
	}
	want := cleanSpec()
	want.Network.Hidden, want.Strategies, want.Dataset = []int32{16}, map[string]*pb.Strategy{"vanilla": {}, "l2": {}}, &pb.Dataset{Name: "x", Path: "/a/b"}
	third, err := points[2].GetExperiment().UnmarshalNew()
	if diff := cmp.Diff(want, third, protocmp.Transform()); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestNoKeyErasesAnother(t *testing.T) {
	got, err := read(t, `kind: connectomes
training.epochs: 5
training: {batch: 10}
sweep:
  dataset.samples: [600]
  dataset: [{name: mnist, path: /a/x}, {name: mnist, path: /b/x}]
  network.slope: [0.1, 0.2]
`, "dataset.mirror=m", "network={hidden: 8}")
	if err != nil {
		t.Fatal(err)
	}
	points := got.(*pb.SweepJob).GetPoints()
	if len(points) != 2 || strings.Join(points[1].GetValues(), "|") != "600|name=mnist path=/b/x" {
		t.Fatal(got)
	}
	want := &pb.ConnectomesExperiment{
		Dataset:  &pb.Dataset{Name: "mnist", Path: "/b/x", Mirror: "m", Samples: new(int32(600))},
		Training: &pb.ClassifierTraining{Epochs: []int32{5}, Batch: []int32{10}}, Network: &pb.ClassifierSettings{Hidden: []int32{8}},
	}
	second, err := points[1].GetExperiment().UnmarshalNew()
	if diff := cmp.Diff(want, second, protocmp.Transform()); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
	if _, err := read(t, "kind: connectomes", "strategies.l2.lambda=0.5"); err == nil || !strings.Contains(err.Error(), "would replace all its defaults") {
		t.Error(err)
	}
}

func TestErrorsNameTheLine(t *testing.T) {
	const kind = "kind: connectomes\n"
	many := "[" + strings.Repeat("1, ", 50) + "]"
	for text, want := range map[string]string{
		"":                                                  "it is empty",
		"seed: 1":                                           "the key kind is missing",
		"kind: brains":                                      `line 1: kind "brains" is not one of circuits, connectomes,`,
		"- a":                                               "line 1: the file must hold keys and values",
		kind + "training:\n  epoch: 3":                      `line 3: unknown key "training.epoch"; the keys here are epochs, batch`,
		kind + "dataset: {inputs: {array: {}}}":             `line 2: unknown key "dataset.inputs.array"`,
		kind + "seed: 1\nSeed: 2":                           "line 3: Seed is already set on line 2",
		kind + "seed: -1":                                   `line 2: seed: "-1" is not a whole number`,
		kind + "networks: 2.5":                              `line 2: networks: "2.5" is not a whole number`,
		kind + "networks: 3000000000":                       `line 2: networks: "3000000000" is not a whole number`,
		kind + "networks: [1, 2]":                           "line 2: networks takes one value here; to try several, use sweep",
		kind + "network: {hidden: [[1], [2]]}":              "line 2: network.hidden takes one value here",
		kind + "network:\n  slope: 0,01":                    `line 3: network.slope: "0,01" is not a number`,
		kind + "methods: []":                                "line 2: methods is empty",
		kind + "methods: [top, best]":                       `line 2: methods: "best" is not one of top,`,
		kind + "separate_networks: 2":                       "is not true or false",
		kind + "strategies: [{l2: {}}]":                     "line 2: strategies must be a list of names",
		kind + "strategies: {dropout: 0.2}":                 "line 2: strategies.dropout must hold keys and values",
		kind + "sweep:\n  seed: 1":                          "line 3: sweep: seed must be a list",
		kind + "sweep:\n  network.width: [1]":               `line 3: unknown key "network.width"`,
		kind + "sweep: {seed: [1, 2, 1]}":                   "line 2: sweep: seed lists a value twice",
		kind + "sweep: {strategies.l2.lambda: [1]}":         "line 2: strategies is not set",
		kind + "seed.x: 1":                                  "line 2: seed has no keys under it",
		kind + "---\nseed: 1":                               "line 2 starts a second document",
		kind + "network:\n\thidden: 1":                      "line 3 has a tab",
		kind + "#" + strings.Repeat(" ", 1<<20):             "at most 1 MiB",
		kind + "sweep: {seed: &m " + many + ", trials: *m}": "at most 2000 points",
	} {
		if _, err := read(t, text); err == nil || !strings.HasPrefix(err.Error(), "runs/e.yaml: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(clean)
	f.Add(clean + "sweep: {dataset: [&a {path: x}, *a], strategies.l2.lambda: [1]}")
	f.Add(clean + "sweep: {strategies: &a [*a]}")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := read(t, text); err != nil && !strings.Contains(err.Error(), "e.yaml") {
			t.Errorf("the error names no file: %v", err)
		}
	})
}
