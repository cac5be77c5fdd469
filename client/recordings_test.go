package client_test

import (
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/connectome/connectome/client"
	"github.com/connectome/connectome/client/local"
)

// recording returns the path of other people's data, which lies beside the repository if it is there at all.
// The expected values are from NumPy and SciPy, in float64.
func recording(t *testing.T, name string) string {
	t.Helper()
	path := filepath.Join("..", "..", "shared", "data", name)
	if _, err := os.Stat(path); err != nil {
		t.Skip(err)
	}
	return path
}

func within(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s: got %.12g, want %.12g", what, got, want)
	}
}

func TestRecordedActivations(t *testing.T) {
	for _, want := range []struct {
		file, key                 string
		transpose                 bool
		nodes, dead               int
		births, deaths, tolerance float64
	}{
		{"brains/nitime-fmri.csv", "", false, 31, 0, 17.940766688, 64.093336955, 1e-9},
		{"brains/neurolib-bold.mat", ":tc", true, 94, 0, 74.992603788, 1780.341373492, 1e-9},
		{"networks/mnist-mlp-bf16.safetensors", ":fc1_relu", false, 500, 17, 307.182059, 15322.6295, 2e-4}, // in float32
	} {
		t.Run(filepath.Base(want.file), func(t *testing.T) {
			in := client.Activations(client.File(recording(t, want.file) + want.key))
			in.Transpose = want.transpose
			got, err := local.New(local.Options{}).Topology(t.Context(), in, client.TopologyOptions{})
			if err != nil {
				t.Fatal(err)
			}
			births, deaths, dead := len(got.Births.Values), len(got.Deaths.Values), len(got.Dead[got.Names[0]])
			if births != want.nodes-1 || deaths != births*(births-1)/2 || dead != want.dead {
				t.Errorf("got %d births, %d deaths and %d dead neurons", births, deaths, dead)
			}
			within(t, "births", got.Births.Sum, want.births, want.tolerance)
			within(t, "deaths", got.Deaths.Sum, want.deaths, want.tolerance)
		})
	}
}

func TestRecordedMice(t *testing.T) {
	ctx, c, dir := t.Context(), local.New(local.Options{}), t.TempDir()
	if said, err := exec.Command("tar", "-xf", recording(t, "brains/mouse-dti-genotypes.tar.xz"), "-C", dir).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, said)
	}
	dir = filepath.Join(dir, "mouse-dti-genotypes")
	mice, genotypes := client.Files(filepath.Join(dir, "edgelists")), client.Labels{Table: filepath.Join(dir, "participants.csv:genotype")}

	first, err := c.Topology(ctx, client.Files(filepath.Join(dir, "edgelists", "sub-54776_ses-1_dti.edgelist")), client.TopologyOptions{})
	if err != nil {
		t.Fatal(err)
	}
	within(t, "nodes", float64(first.Nodes), 332, 0)
	within(t, "births", first.Births.Sum, 4773247, 0)
	within(t, "deaths", first.Deaths.Sum, 32410114, 0)

	distances, err := c.Distance(ctx, mice, client.DistanceOptions{})
	if err != nil {
		t.Fatal(err)
	}
	within(t, "members", float64(len(distances.Names)), 32, 0)
	within(t, "squared distance to "+distances.Names[1], math.Pow(distances.Distance.At(0, 1), 2), 5495244622, 1e-4)

	test, err := c.Test(ctx, mice, client.TestOptions{Labels: genotypes, Seed: 1})
	if err != nil {
		t.Fatal(err)
	}
	within(t, "statistic", test.Statistic, 6.453, 5e-4)
	within(t, "p", test.P, 1.0/10001, 0)

	clusters, err := c.Cluster(ctx, mice, client.ClusterOptions{K: []int{4}, Labels: genotypes, Seed: 1})
	if err != nil {
		t.Fatal(err)
	}
	within(t, "purity", clusters.Purity, 0.84, 5e-3)
}
