package motifs

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/job/jobtest"
	"github.com/connectome/connectome/internal/job/local"
	"github.com/connectome/connectome/internal/motif"
	"github.com/connectome/connectome/internal/motif/stored"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// perceptron has about a third of its possible edges, in two colours.
func perceptron(t *testing.T, blobs store.Putter, widths ...int) *pb.MotifGraph {
	var chain []motif.Matrix
	for i, outputs := range widths[1:] {
		chain = append(chain, motif.Matrix{Outputs: outputs, Inputs: widths[i], Weights: make([]float64, outputs*widths[i])})
	}
	rng := rand.New(rand.NewPCG(1, 2))
	return jobtest.Must(stored.Put(t.Context(), blobs, motif.FromWeights(chain, func(float64) int32 { return max(0, rng.Int32N(6)-3) })))
}

func TestCensusDoesNotDependOnTheRunner(t *testing.T) {
	for _, sample := range []float64{0, 0.3} {
		var censuses []*pb.MotifCensus
		for _, o := range []local.Options{{Threads: 1}, {Threads: 3, Cache: t.TempDir()}} {
			r := jobtest.Runner(t, o)
			spec := &pb.MotifsJob{Graph: perceptron(t, r, 20, 15, 8), Size: 4, Random: 30, Seed: 5, Sample: sample}
			censuses = append(censuses, jobtest.Must(takeCensus(t.Context(), r, spec, false)))
			if spec.Seed++; proto.Equal(censuses[0], jobtest.Must(takeCensus(t.Context(), r, spec, false))) {
				t.Error("the seed changes nothing")
			}
		}
		if !proto.Equal(censuses[0], censuses[1]) || censuses[0].GetLayered().GetNetworks() != 30 {
			t.Errorf("sample %v: the runners disagree", sample)
		}
	}
}

// A random layered graph has no motifs, yet FANMOD's null model finds them.
func TestOnlyTheLayeredNullIsCalibrated(t *testing.T) {
	r := jobtest.Runner(t, local.Options{})
	census := jobtest.Must(takeCensus(t.Context(), r, &pb.MotifsJob{Graph: perceptron(t, r, 30, 20, 10, 6), Size: 4, Random: 100}, false))
	var fanmod, layered, varying, length float64
	for _, class := range census.GetClasses() {
		if s := class.GetLayered(); s.Z != nil {
			fanmod, layered, varying = fanmod+math.Pow(class.GetFanmod().GetZ(), 2), layered+s.GetZ()*s.GetZ(), varying+1
		}
	}
	if fanmod, layered = math.Sqrt(fanmod/varying), math.Sqrt(layered/varying); !(fanmod > 3 && layered > 0.6 && layered < 1.4) {
		t.Errorf("Z has a root mean square of %v under FANMOD's null model, and %v under the layered one", fanmod, layered)
	}
	for _, s := range census.GetShapes() {
		length += math.Pow(s.GetFanmod().GetNormalised(), 2)
	}
	if math.Abs(length-1) > 1e-12 {
		t.Errorf("the normalised profile has a squared length of %v", length)
	}
}

func TestShardedCensusEqualsTheWhole(t *testing.T) {
	r := jobtest.Runner(t, local.Options{})
	spec := &pb.MotifsJob{Graph: perceptron(t, r, 20, 15, 8), Size: 5}
	w := jobtest.Must(planWork(t.Context(), r, spec))
	whole := jobtest.Must(w.countReal(t.Context(), r))
	if w.estimate.Steps = 7 * stepsPerTask; w.parts() < 2 || !slices.Equal(whole, jobtest.Must(w.countReal(t.Context(), r))) {
		t.Errorf("%d parts differ from the whole", w.parts())
	}
}

func TestBadAndHugeJobsAreRefused(t *testing.T) {
	r := jobtest.Runner(t, local.Options{})
	small := perceptron(t, r, 5, 5)
	for want, spec := range map[string]*pb.MotifsJob{
		"the size is 7":            {Graph: small, Size: 7},
		"random is 1":              {Graph: small, Size: 3, Random: 1},
		"sweeps is -1":             {Graph: small, Size: 3, Sweeps: -1},
		"the sample is NaN":        {Graph: small, Size: 3, Sample: math.NaN()},
		"the edges have the shape": {Size: 3},
		"outside the graph":        {Graph: &pb.MotifGraph{Nodes: 2, Edges: small.GetEdges()}, Size: 3},
		"met no subgraph":          {Graph: small, Size: 3, Sample: 1e-9},
		"Use --sample":             {Graph: perceptron(t, r, 200, 100, 50), Size: 6, Random: 100},
	} {
		if _, err := job.RunJob(t.Context(), r, spec); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestExperimentLearnsAndReports(t *testing.T) {
	spec := &pb.MotifsExperiment{Seeds: new(int32(2)), Sizes: []int32{4}, Census: &pb.MotifCensusSettings{Random: new(int32(30))}}
	var results []string
	for _, threads := range []int{1, 3} {
		r := jobtest.Runner(t, local.Options{Threads: threads})
		files := jobtest.Must(runExperiment(t.Context(), r, spec)).GetFiles()
		i := slices.IndexFunc(files, func(f *pb.File) bool { return f.GetPath() == "results.json" })
		results = append(results, string(jobtest.Must(store.ReadAll(t.Context(), r, files[i].GetBlob()))))
	}
	var f findings
	if err := json.Unmarshal([]byte(results[0]), &f); err != nil || results[0] != results[1] || len(f.Learning) != 6 {
		t.Fatalf("the results differ by threads, or are incomplete: %v", err)
	}
	for _, l := range f.Learning {
		if l.TestAccuracy.Mean != 1 {
			t.Errorf("%+v", l)
		}
	}
	// The deviations that the authors report for their nine snapshots.
	for i, want := range []float64{.103, .181, .147, .199, .236, .213, .229, .262, .245} {
		if w := f.Weights[i]; math.Abs(w.Std.Mean-want) > 0.015 {
			t.Errorf("%+v: the deviation is %v, want about %v", w.place, w.Std.Mean, want)
		}
	}
	for _, p := range f.Profiles {
		if p.Name == "diamond" && p.Snapshot != "initial" && (p.Null == "fanmod") != (p.Score.Mean > 6) {
			t.Errorf("%+v", p)
		}
	}
}

func TestBadExperimentsAreRefused(t *testing.T) {
	for want, spec := range map[string]*pb.MotifsExperiment{
		"seeds is 0":           {Seeds: new(int32(0))},
		"sizes is 2":           {Sizes: []int32{4, 2}},
		"inits is 9":           {Inits: []pb.MotifInit{9}},
		"only once":            {Sizes: []int32{4, 4}},
		"census.density is 2":  {Census: &pb.MotifCensusSettings{Density: new(2.0)}},
		"lower seeds or netwo": {Network: &pb.MotifNetwork{Hidden: []int32{4096, 4096}}},
	} {
		if err := job.Validate(t.Context(), jobtest.Runner(t, local.Options{}), spec); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestWelchAgreesWithSciPy(t *testing.T) {
	// scipy.stats.ttest_ind([1, 2, 4, 8], [5, 9, 9, 12, 20], equal_var=False).pvalue
	if got, want := welch([]float64{1, 2, 4, 8}, []float64{5, 9, 9, 12, 20}), 0.04678823302151187; math.Abs(got-want) > 1e-10 {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestGolden(t *testing.T) {
	training := &pb.MotifTrainTask{
		Seed: 1, Data: defaults().GetData(), Samples: 100, Init: pb.MotifInit_MOTIF_INIT_GLOROT, Network: defaults().GetNetwork(), Training: defaults().GetTraining(),
	}
	counting := func(blobs store.Store) *pb.MotifCountTask {
		return &pb.MotifCountTask{Graph: perceptron(t, blobs, 12, 10, 6), Size: 5, Part: 1, Parts: 2, Keep: []float64{1, 0.9, 0.5}, Seed: 1}
	}
	jobtest.Golden(t, "e9e37a0c -> d57e453e", func(blobs store.Store) proto.Message {
		return &pb.MotifEstimateTask{Graph: counting(blobs).GetGraph(), Size: 6}
	})
	jobtest.Golden(t, "26403598 -> 8187cf52", func(blobs store.Store) proto.Message { return counting(blobs) })
	jobtest.Golden(t, "e087d938 -> 136aae62", func(blobs store.Store) proto.Message {
		c := counting(blobs)
		return &pb.MotifRandomTask{Graph: c.GetGraph(), Size: 5, Observed: jobtest.Must(count(t.Context(), blobs, c)), Layered: true, Sweeps: 3, Seed: 1, First: 2, End: 6}
	})
	jobtest.Golden(t, "f32b69dd -> 07af1af1", func(store.Store) proto.Message { return training })
	jobtest.Golden(t, "2bbe9219 -> fd9bfeb7", func(blobs store.Store) proto.Message {
		weights := make([]float32, 2*(20*10+10*5))
		for i := range weights {
			weights[i] = float32(i*i%101 - 50)
		}
		snapshots := &pb.MotifSnapshots{Widths: []int32{20, 10, 5}, Weights: jobtest.Must(array.Put(t.Context(), blobs, weights, 2, len(weights)/2))}
		return &pb.MotifProfileTask{Snapshots: snapshots, Snapshot: 1, Size: 4, Census: &pb.MotifCensusSettings{Random: new(int32(8))}, Seed: 1}
	})
}
