package connectomes

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"gonum.org/v1/gonum/stat"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/job/jobtest"
	"github.com/connectome/connectome/internal/job/local"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

func TestEveryFileIsTheSameOnAnyRunner(t *testing.T) {
	var all []map[string][]byte
	for _, options := range []local.Options{{Threads: 1}, {Threads: 3, Cache: t.TempDir()}} {
		r := jobtest.Runner(t, options)
		spec := small(t, r)
		spec.Methods, spec.Snapshots, spec.Export = nil, []int32{0, 5}, []pb.Export{pb.Export_EXPORT_NETWORKS, pb.Export_EXPORT_CONNECTOMES}
		spec.Network.Hidden, spec.Networks = []int32{40, 24}, new(int32(2))
		files, found := outputs(t, r, spec)
		// Nine methods: on both strategies and on the pair, then within each strategy.
		if len(found.Purity) != 9*(2+2) || found.Accuracy["vanilla"] < 0.95 || found.Snapshots[0].Accuracy["vanilla"] > 0.7 {
			t.Errorf("%+v", found)
		}
		all = append(all, files)
	}
	for _, path := range []string{"networks/batchnorm-network-2.safetensors", "connectomes/study-2-vanilla/vanilla-network-1-c.npy", "connectomes/epoch-5.csv", "tables/study-1.tex"} {
		if len(all[0][path]) == 0 {
			t.Errorf("no %s among %v", path, slices.Sorted(maps.Keys(all[0])))
		}
	}
	for path, content := range all[0] {
		if !bytes.Equal(content, all[1][path]) {
			t.Errorf("%s differs", path)
		}
	}
}

func prepared(t *testing.T, r job.Runner, spec *pb.ConnectomesExperiment) *protocol {
	t.Helper()
	p := jobtest.Must(newProtocol(t.Context(), r, spec))
	jobtest.Must(0, p.search(t.Context(), r))
	jobtest.Must(0, p.train(t.Context(), r))
	jobtest.Must(0, p.takeConnectomes(t.Context(), r))
	return p
}

func TestRolesShareNoSample(t *testing.T) {
	r := jobtest.Runner(t, local.Options{})
	spec := small(t, r)
	spec.Training.Epochs = []int32{1, 2}
	data := jobtest.Must(newProtocol(t.Context(), r, spec)).data
	rows := func(parts ...*pb.LabelledSamples) (all []int32) {
		for _, part := range parts {
			all = append(all, jobtest.Must(array.Get[int32](t.Context(), r, part.GetRows()))...)
		}
		return slices.Sorted(slices.Values(all))
	}
	if all := slices.Compact(rows(data.train, data.test, data.functional)); len(all) != 840 || count(data.test) != 120 || count(data.functional) != 120 || count(data.train) != 600 {
		t.Errorf("%d distinct rows in %d, %d and %d", len(all), count(data.train), count(data.test), count(data.functional))
	}
	if len(data.folds) == 0 {
		t.Error("the search has no folds")
	}
	for _, f := range data.folds {
		if !slices.Equal(rows(f.train, f.held), rows(data.train)) {
			t.Error("a fold is no partition of the training set")
		}
	}
}

func TestConnectomeIsOfTheClassShown(t *testing.T) {
	r := jobtest.Runner(t, local.Options{})
	spec := small(t, r)
	spec.SeparateNetworks, spec.Networks = new(true), new(int32(2))
	p := prepared(t, r, spec)
	s := p.studies[2]
	if !slices.Equal(s.labels, []int{0, 0, 1, 1, 2, 2}) || len(p.strategies[1].networks) != 6 || len(p.studies[0].members) != 4 {
		t.Fatalf("labels %v", s.labels)
	}

	from := p.strategies[1].networks[3]
	shown := jobtest.Must(load(t.Context(), r, p.data.functional))
	shown.Samples = slices.DeleteFunc(slices.Clone(shown.Samples), func(row int32) bool { return row%3 != 1 })
	a := jobtest.Must(jobtest.Must(restore(t.Context(), r, from.task.GetClassifier(), from.final().GetState())).Activations(t.Context(), shown, false))
	neuron := func(j int) (values []float64) {
		for row := range slices.Chunk(a.Values, a.Neurons) {
			values = append(values, float64(row[j]))
		}
		return values
	}
	edges := 0
	jobtest.Must(0, eachEdge(t.Context(), r, s.members[3].GetGraph(), func(i, j int, weight float32) {
		if edges++; i >= j || !cmp.Equal(float64(weight), math.Abs(stat.Correlation(neuron(i), neuron(j), nil)), cmpopts.EquateApprox(0, 1e-5)) {
			t.Fatalf("edge (%d, %d) weighs %v", i, j, weight)
		}
	}))
	if edges != 36*35/2 {
		t.Errorf("%d edges", edges)
	}
}

func TestSearchPicksTheBestAndSharesEpochs(t *testing.T) {
	r := jobtest.Runner(t, local.Options{})
	spec := small(t, r)
	spec.Strategies, spec.Networks = map[string]*pb.Strategy{"Vanilla": {}}, new(int32(1))
	spec.Training.Epochs, spec.Training.Rate = []int32{3, 0}, []float64{1e6, 1e-9, 0.01}
	p := prepared(t, r, spec)
	s := p.strategies[0]
	if tasks := len(p.searchTasks(s)); s.chosen.GetRate() != 0.01 || s.epochs != 3 || tasks != 3*2 || len(s.scores) != 3*2 || !s.scores[1].diverged {
		t.Errorf("chose %v for %d epochs in %d tasks, by %+v", s.chosen, s.epochs, tasks, s.scores)
	}

	// A checkpoint on the way is the network that a shorter run ends with.
	long := proto.CloneOf(s.networks[0].task)
	long.Epochs = []int32{3, 5}
	state := func(c *pb.ClassifierCheckpoint) []float32 {
		return jobtest.Must(array.Get[float32](t.Context(), r, c.GetState()))
	}
	if !slices.Equal(state(jobtest.Must(train(t.Context(), r, long)).GetCheckpoints()[0]), state(s.networks[0].final())) {
		t.Error("the third epoch depends on the fifth")
	}
}

func TestOnlyWhatIsNewIsComputed(t *testing.T) {
	computed := map[string]int64{}
	r := jobtest.Runner(t, local.Options{Cache: t.TempDir(), Progress: func(p *pb.Progress) { computed[p.GetStage()] = p.GetDone() - p.GetReused() }})
	spec := small(t, r)
	spec.Training.Epochs = []int32{1, 2}
	expect := func(want string) {
		t.Helper()
		outputs(t, r, spec)
		if got := fmt.Sprint(computed["search"], computed["training"], computed["connectomes"]); got != want {
			t.Errorf("computed %s, want %s", got, want)
		}
	}
	expect("4 8 16")
	spec.Methods = append(spec.Methods, pb.Method_METHOD_BALANCED)
	expect("0 0 0")
	for stage, n := range computed {
		if strings.Contains(stage, ", top,") && n > 0 {
			t.Errorf("%s ran again", stage)
		}
	}
	spec.Networks = new(int32(5))
	expect("0 2 4")
}

func TestInterruptedRunResumes(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	var training *pb.Progress
	options := local.Options{Threads: 1, Cache: t.TempDir(), Progress: func(p *pb.Progress) {
		if p.GetStage() == "training" {
			if training = p; p.GetDone() == 3 {
				interrupt()
			}
		}
	}}
	first := jobtest.Must(local.New(options))
	if _, err := run(ctx, first, small(t, first)); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	jobtest.Must(0, first.Close())
	finished := training.GetDone() // later tasks may have ended while the third waited for the disk

	second, undisturbed := jobtest.Runner(t, options), jobtest.Runner(t, local.Options{})
	got, _ := outputs(t, second, small(t, second))
	want, _ := outputs(t, undisturbed, small(t, undisturbed))
	if finished < 3 || training.GetReused() != finished || !bytes.Equal(got["results.json"], want["results.json"]) {
		t.Errorf("after %v: %s", training, got["results.json"])
	}
}

func TestPlanCountsTheTasks(t *testing.T) {
	r := jobtest.Runner(t, local.Options{})
	spec := small(t, r)
	spec.Training.Epochs = []int32{1, 2}
	plan := jobtest.Must(job.RunJob(t.Context(), r, &pb.PlanJob{Experiment: jobtest.Must(anypb.New(spec))})).(*pb.Plan)
	got := map[string]int64{}
	for _, stage := range plan.GetStages() {
		if got[stage.GetName()] = stage.GetTasks(); stage.GetCoreSeconds() <= 0 {
			t.Errorf("%v", stage)
		}
	}
	if diff := cmp.Diff(map[string]int64{"search": 4, "training": 8, "connectomes": 16, "clustering by top": 8 + 24}, got); diff != "" {
		t.Error(diff)
	}
}

func TestRefusals(t *testing.T) {
	type spec = pb.ConnectomesExperiment
	r := jobtest.Runner(t, local.Options{})
	for want, change := range map[string]func(*spec){
		"vanilla network 1: training diverged":  func(s *spec) { s.Training.Rate = []float64{1e6} },
		"vanilla: every candidate":              func(s *spec) { s.Training.Rate = []float64{1e6, 1e5} },
		`strategies: "droput" is not one of`:    func(s *spec) { s.Strategies["droput"] = &pb.Strategy{} },
		`strategies: the name "batchnorm"`:      func(s *spec) { s.Strategies["Batch-Norm"] = nil },
		"strategies.l2.lambda is -1":            func(s *spec) { s.Strategies["l2"] = &pb.Strategy{Lambda: []float64{-1}} },
		"batchnorm: batch norm needs":           func(s *spec) { s.Training.Batch = []int32{1, 10} },
		"dataset is missing":                    func(s *spec) { s.Dataset = nil },
		"dataset: the labels must count":        func(s *spec) { s.Dataset.Classes = []string{"a", "b"} },
		`has 0 of the class "d"`:                func(s *spec) { s.Dataset.Classes = []string{"a", "b", "c", "d"} },
		"dataset.samples is 900, and there are": func(s *spec) { s.Dataset.Samples = new(int32(900)) },
		"too small for 4 blocks":                func(s *spec) { s.Network.Blocks = []int32{2, 2, 2, 2} },
		"channels_as_neurons need":              func(s *spec) { s.Network.ChannelsAsNeurons = new(true) },
		"would have 20000 neurons":              func(s *spec) { s.Network.Hidden = []int32{10000, 10000} },
		"would cluster 30000 connectomes":       func(s *spec) { s.Networks = new(int32(10000)) },
		"the study of strategies needs two": func(s *spec) {
			s.Strategies, s.Studies = map[string]*pb.Strategy{"l2": {}}, []pb.Study{pb.Study_STUDY_STRATEGIES}
		},
	} {
		s := small(t, r)
		change(s)
		if _, err := run(t.Context(), r, s); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestIdenticalDiagramsDoNotEndTheRun(t *testing.T) {
	r := jobtest.Runner(t, local.Options{})
	spec := small(t, r)
	spec.Network.Hidden, spec.Networks = []int32{3}, new(int32(2)) // three nodes hold no cycle
	spec.Methods = []pb.Method{pb.Method_METHOD_WD, pb.Method_METHOD_PI}
	_, found := outputs(t, r, spec)
	var purities []float64
	for _, f := range found.Purity {
		purities = append(purities, f.Mean)
	}
	if got := fmt.Sprintf("%.2f", purities); got != "[0.50 0.50 0.50 0.50 0.33 0.33 0.33 0.33]" {
		t.Error(got)
	}
}

func TestBestPuritiesAreMarked(t *testing.T) {
	p := &protocol{spec: &pb.ConnectomesExperiment{Methods: paperMethods[:3]}}
	s := &study{group: everyStrategy, names: []string{"a", "b"}, members: make([]*pb.Member, 6)}
	for _, mean := range []float64{0.801, 0.7, 0.804} {
		s.findings = append(s.findings, finding{Group: everyStrategy, Mean: mean, Std: 1 - mean})
	}
	if _, marks := p.purityTable("", []*study{s}); fmt.Sprint(marks) != "[{0 2 strong} {0 4 strong}]" {
		t.Error(marks)
	}
	if got := p.verdict([]*study{s}, "strategies"); got != "With 6 connectomes of 2 strategies, the best purity is 0.80, by swk. It cannot fall below 0.50." {
		t.Error(got)
	}
}

func TestPublishedValues(t *testing.T) {
	p, all := &protocol{spec: paperSettings("mnist")}, finding{Study: "strategies", Group: "all", Method: "top"}
	p.spec.Dataset = &pb.Dataset{Name: "mnist"}
	four := p.besidePaper(all)
	if delete(p.spec.Strategies, "l2"); four != "0.78 ± 0.11" || p.besidePaper(all) != "" {
		t.Errorf("four strategies stand beside %q, and three beside %q", four, p.besidePaper(all))
	}
	for want, got := range map[string]string{
		"0.87 ± 0.12": published("Fashion_MNIST", finding{Study: "strategies", Group: "all", Method: "top"}),
		"0.35 ± 0.01": published("cifar10", finding{Study: "classes", Group: "l2", Method: "bd"}),
		"":            published("mnist", finding{Study: "classes", Group: "l2", Method: "layers"}),
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestGolden(t *testing.T) {
	fit := func(blobs store.Store) (*protocol, *pb.ClassifierTask) {
		spec := small(t, blobs)
		spec.Network.Blocks, spec.Training.Epochs = []int32{4}, []int32{1}
		spec.Strategies["batchnorm"] = &pb.Strategy{Rate: []float64{0.2}, Lambda: []float64{0.001}}
		p := jobtest.Must(newProtocol(t.Context(), blobs, spec))
		s := p.strategies[1]
		s.chosen, s.epochs = s.candidates[0], 1
		return p, p.networksOf(s)[0].task
	}
	trained := func(blobs store.Store) *pb.ConnectomesTask {
		p, task := fit(blobs)
		state := jobtest.Must(train(t.Context(), blobs, task)).GetCheckpoints()[0].GetState()
		return &pb.ConnectomesTask{Classifier: task.GetClassifier(), State: state, Functional: p.data.functional, Classes: []int32{1}, ChannelsAsNeurons: true}
	}
	jobtest.Golden(t, "d9f58389 -> ad1046e5", func(blobs store.Store) proto.Message {
		_, task := fit(blobs)
		return task
	})
	jobtest.Golden(t, "c3f9f093 -> 7e55cb4d", func(blobs store.Store) proto.Message { return trained(blobs) })
	jobtest.Golden(t, "36a63cc4 -> 63e41a6b", func(blobs store.Store) proto.Message {
		task := trained(blobs)
		return &pb.ExportTask{Classifier: task.GetClassifier(), State: task.GetState()}
	})
}
