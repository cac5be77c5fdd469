package circuits

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/connectome/connectome/internal/array"
	experimentfile "github.com/connectome/connectome/internal/experiment"
	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/job/jobtest"
	"github.com/connectome/connectome/internal/job/local"
	"github.com/connectome/connectome/internal/seed"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

func parse(text string) *pb.CircuitsExperiment { return jobtest.Parse(&pb.CircuitsExperiment{}, text) }

const small = `
	circuits {key: "Complex" value {inputs: 4 width: 16 outputs: 6}}
	circuits {key: "a plain one" value {base: "feed-forward" inputs: 3 width: 16 outputs: 6 mixed_transfer: false}}
	bins: 5 sequences {training: 200 validation: 40 test: 40}
	surrogates {
		mlp {width: [2, 16] depth: 1 epochs: 15 batch: 10 rate: 0.01}
		lstm {width: 16 depth: 0 epochs: 15 batch: 10 rate: 0.01}
	}
	search {epochs: 5 repeats: 2}
	sizes {sequences: [200, 2] epochs: 10}
	plasticity {log_sigmas: [-20, 2] repeats: 2}
	transfer {log_sigmas: [-20, 2] repeats: 2 epochs: 3}`

func TestEveryStudy(t *testing.T) {
	results, text := jobtest.Results[Results](t, jobtest.Runner(t, local.Options{Threads: 3}), parse(small))
	if _, again := jobtest.Results[Results](t, jobtest.Runner(t, local.Options{Threads: 1, Cache: t.TempDir()}), parse(small)); again != text {
		t.Error("the results depend on the threads or the cache")
	}
	counts := []int{len(results.Surrogates), len(results.Search), len(results.Diagnostics), len(results.Connectomes), len(results.Sizes), len(results.Plasticity), len(results.Transfer)}
	if !slices.Equal(counts, []int{4, 4, 2, 8, 4, 4, 4}) {
		t.Fatalf("the lists have the lengths %v", counts)
	}
	for _, s := range results.Surrogates {
		if s.Width != 16 || !(s.TestMSE < 0.7*s.BaselineMSE) {
			t.Errorf("%+v", s)
		}
	}
	for _, d := range results.Connectomes {
		if !(d.Distance > 0) || math.Abs(math.Hypot(d.Births, d.Deaths)-d.Distance) > 1e-9 {
			t.Errorf("%+v", d)
		}
	}
	for family := range 2 {
		if few, all := results.Sizes[2*family], results.Sizes[2*family+1]; few.Sequences != 2 || few.BestTestMSE <= all.BestTestMSE {
			t.Errorf("%+v is no worse than %+v", few, all)
		}
		// The faintest noise leaves the circuit as it was, and strong noise makes another.
		faint, strong := results.Plasticity[2*family], results.Plasticity[2*family+1]
		if math.Abs(faint.Trained-results.Surrogates[family].TestMSE) > 0.005 || strong.Trained < 1.2*faint.Trained || faint.Untrained < 1.3*faint.Trained {
			t.Errorf("%+v, %+v", faint, strong)
		}
		if after := results.Transfer[2*family+1]; after.Pretrained[0] != strong.Trained || after.Fresh[0] != strong.Untrained || after.Pretrained[3] >= strong.Trained {
			t.Errorf("%+v does not start from %+v and improve", after, strong)
		}
	}
}

func recording[T array.Element](t *testing.T, blobs store.Putter, values []T, shape ...int) *pb.ArrayFile {
	return &pb.ArrayFile{Array: jobtest.Must(array.Put(t.Context(), blobs, values, shape...))}
}

func TestOnlyTheLSTMLearnsARecordedDelay(t *testing.T) {
	const steps = 3000
	r, random := jobtest.Runner(t, local.Options{}), seed.Rand(1)
	inputs, outputs := make([]uint8, 2*steps), make([]float64, steps)
	for i := range inputs {
		inputs[i] = uint8(random.IntN(10))
	}
	for i := range outputs {
		outputs[i] = 1e9 + float64(inputs[max(0, 2*(i-1))]) // which float32 would lose
	}
	spec := parse(`bins: 20 sizes {sequences: 5 epochs: 1}
		surrogates {mlp {width: 8 depth: 0 epochs: 20 batch: 8 rate: 0.02} lstm {width: 8 depth: 0 epochs: 20 batch: 8 rate: 0.02}}`)
	spec.Recorded = &pb.Recording{Inputs: recording(t, r, inputs, steps, 2), Outputs: recording(t, r, outputs)}
	results, continuous := jobtest.Results[Results](t, r, spec)
	if mlp, lstm := results.Surrogates[0], results.Surrogates[1]; mlp.TestMSE < 0.9*mlp.BaselineMSE || lstm.TestMSE > 0.2*lstm.BaselineMSE {
		t.Errorf("%+v, %+v", mlp, lstm)
	}
	spec.Bins, spec.Recorded = nil, &pb.Recording{Inputs: recording(t, r, inputs, steps/20, 20, 2), Outputs: recording(t, r, outputs, steps/20, 20, 1)}
	if _, cut := jobtest.Results[Results](t, r, spec); cut != continuous {
		t.Error("cutting the recording beforehand changed the results")
	}
}

func TestTestDataReachesOnlyTheTestErrors(t *testing.T) {
	const steps, firstTest = 200, 180
	r, random := jobtest.Runner(t, local.Options{}), seed.Rand(2)
	inputs, outputs := make([]float32, steps), make([]float32, steps)
	for i := range inputs {
		inputs[i] = random.Float32()
		outputs[i] = inputs[i] * inputs[i]
	}
	fit := func() (Results, map[string]string) {
		spec := parse(`bins: 5 studies: CIRCUIT_STUDY_SURROGATES search {epochs: 2 repeats: 2}
			surrogates {mlp {width: [1, 4] depth: 0 epochs: 2} lstm {width: [2, 4] depth: 0 epochs: 2}}`)
		spec.Recorded = &pb.Recording{Inputs: recording(t, r, slices.Clone(inputs)), Outputs: recording(t, r, slices.Clone(outputs))}
		learned := map[string]string{}
		for _, f := range jobtest.Must(Run(t.Context(), r, spec)).GetFiles() {
			if strings.HasPrefix(f.GetPath(), "models/") || f.GetPath() == "tables/losses.csv" || f.GetPath() == "tables/search.csv" {
				learned[f.GetPath()] = string(jobtest.Must(store.ReadAll(t.Context(), r, f.GetBlob())))
			}
		}
		results, _ := jobtest.Results[Results](t, r, spec)
		return results, learned
	}
	before, learned := fit()
	for i := firstTest; i < steps; i++ {
		inputs[i], outputs[i] = inputs[i]+3, -5
	}
	after, relearned := fit()
	if len(learned) != 6 || !maps.Equal(learned, relearned) {
		t.Errorf("the test data changed one of %v", slices.Sorted(maps.Keys(learned)))
	}
	for i, s := range after.Surrogates {
		if s.TestMSE < 10*before.Surrogates[i].TestMSE {
			t.Errorf("%+v was not scored on the test data", s)
		}
	}
}

func TestBadExperiments(t *testing.T) {
	r := jobtest.Runner(t, local.Options{})
	refused := func(spec *pb.CircuitsExperiment, want string) {
		t.Helper()
		if _, err := Run(t.Context(), r, spec); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	for text, want := range map[string]string{
		`circuits {key: "complx"}`:                      "circuits.complx: its name or its base must be one of",
		`circuits {key: "skip" value {layers: 3}}`:      "circuits.skip.layers is 3, and must be from 4",
		`surrogates {lstm {width: [8, 0]}}`:             "surrogates.lstm.width is 0",
		`surrogates {mlp {width: 2 depth: 0}}`:          "surrogates.mlp: its smallest network has 2 hidden neurons",
		`circuits {key: "skip"} circuits {key: "SKIP"}`: "circuits lists skip twice",
		`search {repeats: 0}`:                           "search.repeats is 0",
		`focus: "other"`:                                `focus: "other" is not one of`,
		`sizes {sequences: 10001}`:                      "only 10000 training sequences",
		`sequences {training: 10000000} bins: 10000`:    "of memory",
		`recorded {} noise: 1`:                          "leave out circuits and noise",
		`recorded {}`:                                   "recorded.inputs is missing",
		`recorded {inputs {array {shape: [4, 5000]}}}`:  "5000 channels along its last axis, and the limit is 4096; time must",
	} {
		refused(parse(text), want)
	}

	values := make([]float32, 120)
	values[7] = float32(math.NaN())
	for _, c := range []struct {
		text            string
		inputs, outputs []int
		want            string
	}{
		{`bins: 5`, []int{60, 2}, []int{60, 2}, "recorded: inputs: channel 2 holds NaN in time step 4"},
		{``, []int{60, 2}, []int{40, 3}, "only the last axis, the channels, may differ, and time must"},
		{``, []int{2, 60}, []int{2, 60}, "time must run down the first axis"},
		{`bins: 5`, []int{10, 6, 2}, []int{10, 6, 2}, "the recorded sequences have 6"},
		{`bins: 5 studies: CIRCUIT_STUDY_TRANSFER`, []int{60, 2}, []int{60, 2}, "a recording has none"},
		{`bins: 5 plasticity {repeats: 2}`, []int{60, 2}, []int{60, 2}, "a recording has none"},
	} {
		spec := parse(c.text)
		spec.Recorded = &pb.Recording{Inputs: recording(t, r, values, c.inputs...), Outputs: recording(t, r, values, c.outputs...)}
		refused(spec, c.want)
	}
}

func TestTheFullExampleSpellsTheDefaults(t *testing.T) {
	example := jobtest.Must(newExperiment(jobtest.Must(experimentfile.Read("../../../examples/circuits.yaml")).(*pb.CircuitsExperiment)))
	if want := jobtest.Must(newExperiment(nil)); !proto.Equal(example.CircuitsExperiment, want.CircuitsExperiment) {
		t.Errorf("got %v, want %v", example, want)
	}
}

func TestTheQuickExampleHasEveryCircuitAndFamily(t *testing.T) {
	e := jobtest.Must(newExperiment(jobtest.Must(experimentfile.Read("../../../examples/circuits-quick.yaml")).(*pb.CircuitsExperiment)))
	if !slices.Equal(e.names, paperCircuits) || len(e.families) != 2 {
		t.Errorf("got %v and %d families", e.names, len(e.families))
	}
}

func TestGolden(t *testing.T) {
	sizes := &pb.SplitSizes{Training: new(int64(20)), Validation: new(int64(2)), Test: new(int64(3))}
	spikes := &pb.SpikesTask{Seed: 1, Neurons: 16, Bins: 3, Sequences: sizes}
	simulation := func(blobs store.Store) *pb.Simulation {
		return &pb.Simulation{Seed: 2, Circuit: paperCircuit("complex"), Inputs: jobtest.Must(job.RunTask(t.Context(), blobs, spikes)).(*pb.Array), Sequences: sizes}
	}
	jobtest.Golden(t, "fe5bff7c -> 0594d93f", func(store.Store) proto.Message { return spikes })
	jobtest.Golden(t, "21700b6e -> d75ec949", func(blobs store.Store) proto.Message {
		return &pb.SimulateTask{Simulation: simulation(blobs), Noise: 0.01, Probe: 2}
	})
	jobtest.Golden(t, "7f680ecd -> 9769af0e", func(blobs store.Store) proto.Message {
		file := &pb.ArrayFile{Array: simulation(blobs).GetInputs()}
		return &pb.RecordingTask{Recording: &pb.Recording{Inputs: file, Outputs: file}, Bins: 3, Sequences: sizes, Probe: 2}
	})
	jobtest.Golden(t, "db573240 -> ac941345", func(blobs store.Store) proto.Message {
		learner := &pb.Learner{Surrogate: &pb.Surrogate{Lstm: true, Width: 20, Depth: 1}, Schedule: &pb.FitSchedule{Epochs: 2, Batch: 8, Rate: 0.01}}
		return &pb.PlasticityTask{Simulation: simulation(blobs), LogSigma: -2, Seed: 3, Learners: []*pb.Learner{learner}, Sequences: 20}
	})
}
