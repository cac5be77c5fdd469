package analysis

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"google.golang.org/protobuf/proto"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/job/jobtest"
	"github.com/connectome/connectome/internal/job/local"
	"github.com/connectome/connectome/internal/seed"
	"github.com/connectome/connectome/internal/series"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

func must[T any](value T, err error) T { return jobtest.Must(value, err) }

func draw(n int, value func() float64) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = value()
	}
	return values
}

func condensed(blobs store.Putter, nodes int, weights []float64) *pb.Member {
	source := &pb.Graph_Condensed{Condensed: must(array.Put(context.Background(), blobs, slices.Clone(weights)))}
	return &pb.Member{Name: "graph", Graph: &pb.Graph{Nodes: int64(nodes), Source: source}}
}

func activations(blobs store.Putter, samples, neurons int, values []float64, measure pb.Measure) *pb.Member {
	source := &pb.Activations{Values: must(array.Put(context.Background(), blobs, values, samples, neurons)), Measure: measure}
	return &pb.Member{Name: "activations", Graph: &pb.Graph{Nodes: int64(neurons), Source: &pb.Graph_Activations{Activations: source}}}
}

// twoKinds returns graphs of two layers. The even ones have weights from 0 to 1, and the odd ones from 0.2 to 0.25.
func twoKinds(blobs store.Putter, rng *rand.Rand, count int) (members []*pb.Member, labels []string) {
	const nodes = 40
	for i := range count {
		weights := draw(nodes*(nodes-1)/2, rng.Float64)
		if i%2 == 1 {
			floats.Scale(0.05, weights)
			floats.AddConst(0.2, weights)
		}
		m := condensed(blobs, nodes, weights)
		m.Name, m.Graph.Layers = fmt.Sprint("graph ", i), []int64{25, 15}
		members, labels = append(members, m), append(labels, fmt.Sprint("kind ", i%2))
	}
	return members, labels
}

func TestEveryMethodMeasuresClustersAndTests(t *testing.T) {
	ctx, r := t.Context(), jobtest.Runner(t, local.Options{})
	const n = 10
	members, labels := twoKinds(r, seed.Rand(1), n)
	for method := pb.Method_METHOD_TOP; method <= pb.Method_METHOD_PI; method++ {
		c := &pb.Comparison{Members: members, Method: method}
		d := must(array.Get[float64](ctx, r, must(Distance(ctx, r, &pb.DistanceJob{Comparison: c})).GetDistances()))
		checkMetric(t, method, d, n)
		var between, within float64
		for i := range n {
			for j := range n {
				if i%2 == j%2 {
					within += d[i*n+j] * d[i*n+j] / 40
				} else {
					between += d[i*n+j] * d[i*n+j] / 50
				}
			}
		}
		test := must(GroupTest(ctx, r, &pb.GroupTestJob{Comparison: c, Design: &pb.Design{Groups: labels}}))
		if got := test.GetBetween() / test.GetWithin(); math.Abs(got*within/between-1) > 1e-9 || !test.GetExact() || test.GetP() != 2.0/252 {
			t.Errorf("%v: got %v, want the statistic %v and the least exact p", method, test, between/within)
		}
		if method == pb.Method_METHOD_ADJ { // which sees no more in the even ones than noise
			continue
		}
		result := must(Cluster(ctx, r, &pb.ClusterJob{Comparison: c, K: []int64{2}, Labels: labels, Centers: true}))
		if score := result.GetScores()[0]; score.GetPurity() != 1 || score.GetAdjustedRand() != 1 {
			t.Errorf("%v: got %v", method, result.GetAssignments())
		}
	}
}

func TestVariancesAreThoseOfTheBarycenters(t *testing.T) {
	ctx, r := t.Context(), jobtest.Runner(t, local.Options{})
	members, _ := twoKinds(r, seed.Rand(2), 9)
	result := must(Cluster(ctx, r, &pb.ClusterJob{Comparison: &pb.Comparison{Members: members}, K: []int64{4, 1, 2, 3, 2}, Centers: true}))
	if len(result.GetScores()) != 4 || len(result.GetClusters()) != 2 {
		t.Fatalf("got %d clusters from %v", len(result.GetClusters()), result.GetScores())
	}
	var inertia float64
	for _, cluster := range result.GetClusters() {
		var variance float64
		for _, part := range cluster.GetBarycenter() {
			std := must(series.Values(ctx, r, part.GetBand().GetStd()))
			if variance += floats.Dot(std, std); part.GetStd().GetMax() != floats.Max(std) || part.GetStd().GetValues()[0] != std[0] {
				t.Errorf("%v does not sum up its band", part.GetStd())
			}
		}
		if inertia += variance * float64(cluster.GetSize()); math.Abs(cluster.GetVariance()/variance-1) > 1e-10 {
			t.Errorf("the variance is %v, and the deviations give %v", cluster.GetVariance(), variance)
		}
	}
	if got := result.GetScores()[1].GetInertia(); math.Abs(got/inertia-1) > 1e-10 {
		t.Errorf("the inertia is %v, want %v", got, inertia)
	}
}

func TestMixRunsFromAdjToTop(t *testing.T) {
	ctx, r := t.Context(), jobtest.Runner(t, local.Options{})
	members, _ := twoKinds(r, seed.Rand(3), 8)
	for mix, method := range map[float64]pb.Method{0: pb.Method_METHOD_ADJ, 1: pb.Method_METHOD_TOP} {
		want := must(Cluster(ctx, r, &pb.ClusterJob{Comparison: &pb.Comparison{Members: members, Method: method}, K: []int64{2}}))
		got := must(Cluster(ctx, r, &pb.ClusterJob{Comparison: &pb.Comparison{Members: members}, K: []int64{2}, Mix: &mix, Centers: true}))
		var inertia float64
		for _, cluster := range got.GetClusters() {
			inertia += cluster.GetVariance() * float64(cluster.GetSize())
		}
		ratio := inertia / want.GetScores()[0].GetInertia()
		if !slices.Equal(got.GetAssignments(), want.GetAssignments()) || ratio < 1-1e-10 || ratio > 1.02 || got.GetClusters()[0].GetCentroid() == nil {
			t.Errorf("mix %v: got %v with %v times the inertia of %v", mix, got.GetAssignments(), ratio, want.GetAssignments())
		}
	}
}

func TestGradientMatchesDifferencesOfDistances(t *testing.T) {
	ctx, r := t.Context(), jobtest.Runner(t, local.Options{})
	const nodes, step = 5, 1e-6
	for trial := range 18 {
		rng := seed.Rand(4, trial)
		c := &pb.Comparison{Method: pb.Method(1 + trial%2), Part: pb.Part(1 + trial/2%3)}
		rule, targetNodes := pb.Weights(1+trial/6), nodes+2*(trial%2)
		target := condensed(r, targetNodes, draw(targetNodes*(targetNodes-1)/2, rng.NormFloat64))
		compare := func(weights []float64) *pb.Comparison {
			c.Members = []*pb.Member{condensed(r, nodes, weights), target}
			c.Members[0].Graph.Weights = rule
			return c
		}
		squared := func(weights []float64) float64 {
			d := must(array.Get[float64](ctx, r, must(Distance(ctx, r, &pb.DistanceJob{Comparison: compare(weights)})).GetDistances()))[1]
			return d * d
		}
		weights := draw(nodes*(nodes-1)/2, rng.NormFloat64)
		result := must(Gradient(ctx, r, &pb.GradientJob{Comparison: compare(weights)}))
		if want := squared(weights); math.Abs(result.GetSquaredDistance()-want) > 1e-12 {
			t.Errorf("trial %d: the squared distance is %v, want %v", trial, result.GetSquaredDistance(), want)
		}
		got, edge := must(array.Get[float64](ctx, r, result.GetValues())), 0
		for i := range nodes {
			for j := i + 1; j < nodes; j, edge = j+1, edge+1 {
				up, down := slices.Clone(weights), slices.Clone(weights)
				up[edge], down[edge] = up[edge]+step, down[edge]-step
				if want := (squared(up) - squared(down)) / (2 * step); !(math.Abs(got[i*nodes+j]-want) < 1e-6) || got[j*nodes+i] != got[i*nodes+j] {
					t.Errorf("trial %d, (%d, %d): got %v, want %v", trial, i, j, got[i*nodes+j], want)
				}
			}
		}
	}
}

func TestBettiNumbersAreThoseOfTheThresholdedGraph(t *testing.T) {
	ctx, r := t.Context(), jobtest.Runner(t, local.Options{})
	for trial := range 40 {
		rng := seed.Rand(5, trial)
		nodes := 2 + rng.IntN(8)
		weights := draw(nodes*(nodes-1)/2, func() float64 { return float64(rng.IntN(2) * (rng.IntN(6) - 2)) })
		var pairs []int32
		for i := range int32(nodes) {
			for j := i + 1; j < int32(nodes); j++ {
				pairs = append(pairs, i, j)
			}
		}
		m := condensed(r, nodes, weights)
		if m.Graph.Weights = pb.Weights_WEIGHTS_SIGNED; trial%2 == 0 {
			m.Graph.Source = &pb.Graph_Edges{Edges: &pb.EdgeList{Pairs: must(array.Put(ctx, r, pairs, len(weights), 2)), Weights: m.GetGraph().GetCondensed()}}
		}
		thresholds := [][]float64{nil, {2, -1, 0, -0.5, -3, 9}}[trial/2%2]
		curves := must(Topology(ctx, r, &pb.TopologyJob{Member: m, Betti: true, Thresholds: thresholds})).GetBetti()
		if len(curves) < 6 {
			t.Fatalf("trial %d: got %v", trial, curves)
		}
		for _, b := range curves {
			component, components, cycles := rng.Perm(nodes), int64(nodes), int64(0)
			for edge, w := range weights {
				switch from, to := component[pairs[2*edge]], component[pairs[2*edge+1]]; {
				case w <= b.GetThreshold():
				case from == to:
					cycles++
				default:
					for at := slices.Index(component, from); at >= 0; at = slices.Index(component, from) {
						component[at] = to
					}
					components--
				}
			}
			if b.GetComponents() != components || b.GetCycles() != cycles {
				t.Fatalf("trial %d: got %v, want %d components and %d cycles", trial, b, components, cycles)
			}
		}
	}
}

func TestCorrelateIsTheSameInTilesAndOnDisk(t *testing.T) {
	const samples, neurons = 30, 420
	values := draw(samples*neurons, seed.Rand(6).NormFloat64)
	var want mat.SymDense
	stat.CorrelationMatrix(&want, mat.NewDense(samples, neurons, values), nil)
	var first []float64
	for _, memory := range []int64{1 << 30, 3 << 20} {
		ctx, r := t.Context(), jobtest.Runner(t, local.Options{Memory: memory, Threads: 1, Scratch: t.TempDir()})
		result := must(Correlate(ctx, r, &pb.CorrelateJob{Members: []*pb.Member{activations(r, samples, neurons, values, 0)}}))
		bands := result.GetConnectomes()[0].GetBands()
		var got []float64
		for _, band := range bands {
			for row := range int(band.GetTiles()[0].GetShape()[0]) {
				for _, tile := range band.GetTiles() {
					width := int(tile.GetShape()[1])
					got = append(got, must(array.Range[float64](ctx, r, tile, row*width, width, nil))...)
				}
			}
		}
		if first == nil {
			first = got
		} else if len(bands) == 1 || !slices.Equal(got, first) {
			t.Errorf("%d bands are too few, or give other weights", len(bands))
		}
	}
	for at, got := range first {
		if i, j := at/neurons, at%neurons; i == j && got != 0 || i != j && math.Abs(got-math.Abs(want.At(i, j))) > 1e-12 {
			t.Fatalf("(%d, %d) is %v", i, j, got)
		}
	}
}

func TestResultsDoNotDependOnTheThreads(t *testing.T) {
	results := map[int][]proto.Message{}
	for _, threads := range []int{1, 5} {
		ctx, r := t.Context(), jobtest.Runner(t, local.Options{Threads: threads})
		members, labels := twoKinds(r, seed.Rand(7), 24)
		c := &pb.Comparison{Members: members}
		slices.Sort(labels)
		results[threads] = []proto.Message{
			must(Cluster(ctx, r, &pb.ClusterJob{Comparison: c, K: []int64{5}, Seed: 3, Embed: true})),
			must(GroupTest(ctx, r, &pb.GroupTestJob{Comparison: c, Design: &pb.Design{Groups: labels}, Permutations: 3000, Seed: 3})),
		}
	}
	if !slices.EqualFunc(results[1], results[5], proto.Equal) {
		t.Errorf("one thread gives %v, and five give %v", results[1], results[5])
	}
}

func TestRefusesBadSpecs(t *testing.T) {
	r := jobtest.Runner(t, local.Options{})
	members, labels := twoKinds(r, seed.Rand(8), 4)
	by := func(method pb.Method, part pb.Part) *pb.Comparison {
		return &pb.Comparison{Members: members, Method: method, Part: part}
	}
	top, huge := by(0, 0), condensed(r, 2, []float64{1e200})
	for want, spec := range map[string]proto.Message{
		"from 2 to 20000 members": &pb.DistanceJob{},
		"no weights":              &pb.TopologyJob{},
		"must be finite":          &pb.TopologyJob{Thresholds: []float64{math.NaN()}},
		"at least 1":              &pb.DistanceJob{Comparison: top, Order: 0.5},
		"hk has no order":         &pb.DistanceJob{Comparison: by(pb.Method_METHOD_HK, 0), Order: 2},
		"not with adj":            &pb.DistanceJob{Comparison: by(pb.Method_METHOD_ADJ, pb.Part_PART_BIRTHS)},
		"7 is no part":            &pb.DistanceJob{Comparison: by(0, 7)},
		"wd has no barycenter":    &pb.BarycenterJob{Comparison: by(pb.Method_METHOD_WD, 0)},
		"the inputs hold 4":       &pb.GradientJob{Comparison: top},
		"a graph already":         &pb.CorrelateJob{Members: members},
		"(-k) is missing":         &pb.ClusterJob{Comparison: top},
		"5 clusters of 4":         &pb.ClusterJob{Comparison: top, K: []int64{2, 5}},
		"number of trials":        &pb.ClusterJob{Comparison: top, K: []int64{2}, Trials: -1},
		"3 labels for 4":          &pb.ClusterJob{Comparison: top, K: []int64{2}, Labels: labels[:3]},
		"from 0 (adj) to 1":       &pb.ClusterJob{Comparison: top, K: []int64{2}, Mix: new(math.NaN())},
		"only 1 are distinct":     &pb.ClusterJob{Comparison: &pb.Comparison{Members: slices.Repeat(members[:1], 3)}, K: []int64{2}},
		"overflow":                &pb.ClusterJob{Comparison: &pb.Comparison{Members: []*pb.Member{huge, condensed(r, 2, []float64{1})}}, K: []int64{2}},
		"a label for each":        &pb.GroupTestJob{Comparison: top},
		"number of permutations":  &pb.GroupTestJob{Comparison: top, Design: &pb.Design{Groups: labels}, Permutations: maxPermutations + 1},
	} {
		if _, err := job.RunJob(t.Context(), r, spec); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// The members' blobs are in another store, so a job that read one before it refused would fail otherwise.
func TestRefusesAtOnceWhatMemoryCannotHold(t *testing.T) {
	members, _ := twoKinds(jobtest.Runner(t, local.Options{}), seed.Rand(8), 4)
	r := jobtest.Runner(t, local.Options{Memory: 3 << 20, Threads: 1, Scratch: t.TempDir()})
	for want, spec := range map[string]proto.Message{
		"comparing 4000 members needs 366 MiB": &pb.DistanceJob{Comparison: &pb.Comparison{Members: slices.Repeat(members, 1000)}},
		"--mix holds all members":              &pb.ClusterJob{Comparison: &pb.Comparison{Members: slices.Repeat(members, 75)}, K: []int64{2}, Mix: new(0.5)},
	} {
		if _, err := job.RunJob(t.Context(), r, spec); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestGolden(t *testing.T) {
	ctx := t.Context()
	graph := func(s store.Store, i int) *pb.Graph {
		return condensed(s, 30, draw(435, seed.Rand(9, i).NormFloat64)).GetGraph()
	}
	mixture := func(s store.Store) *pb.Mixture {
		m := &pb.Mixture{Nodes: 30, Weight: 0.75}
		for i := range 6 {
			m.Members = append(m.Members, must(job.RunTask(ctx, s, &pb.GraphVectorTask{Graph: graph(s, i)})).(*pb.GraphVector).GetValues())
		}
		return m
	}
	costs := func(s store.Store) *pb.Array {
		points := draw(12, seed.Rand(10).Float64)
		var squared []float64
		for at := range 12 * 12 {
			d := points[at/12] - points[at%12]
			squared = append(squared, d*d)
		}
		return must(array.Put(ctx, s, squared, 12, 12))
	}
	correlate := func(measure pb.Measure) func(store.Store) proto.Message {
		return func(s store.Store) proto.Message {
			all := &pb.Span{End: 40}
			return &pb.CorrelateTask{Graph: activations(s, 90, 40, draw(3600, seed.Rand(11).Float64), measure).GetGraph(), Rows: all, Columns: all}
		}
	}
	for want, spec := range map[string]func(store.Store) proto.Message{
		"eca0d0f2 -> a38db8dd": correlate(pb.Measure_MEASURE_PEARSON),
		"c1d9fd52 -> e16da237": correlate(pb.Measure_MEASURE_SPEARMAN),
		"00bc8fee -> a61182ec": correlate(pb.Measure_MEASURE_PARTIAL),
		"1171130c -> 1fd9d040": correlate(pb.Measure_MEASURE_MUTUAL_INFORMATION),
		"ab6a99b3 -> 83be5bb9": func(s store.Store) proto.Message { return &pb.GraphVectorTask{Graph: graph(s, 0)} },
		"b7b38275 -> 8a347378": func(s store.Store) proto.Message {
			return &pb.GradientTask{Graph: graph(s, 0), Target: graph(s, 1)}
		},
		"326af366 -> 6f4686da": func(s store.Store) proto.Message {
			return &pb.MixedTrialsTask{Mixture: mixture(s), K: 2, Starts: []int64{0, 1}}
		},
		"b70f1586 -> 3266361f": func(s store.Store) proto.Message { return &pb.CentroidTask{Mixture: mixture(s)} },
		"de049ae2 -> 2665cabf": func(s store.Store) proto.Message {
			return &pb.TrialsTask{Costs: costs(s), Euclidean: true, K: 4, Seeds: []uint64{1, 2, 3}}
		},
		"f8e0d032 -> d4a8ce70": func(s store.Store) proto.Message {
			return &pb.TrialsTask{Costs: costs(s), K: 4, Seeds: []uint64{1, 2, 3}}
		},
		"cf70a258 -> cdc908e2": func(s store.Store) proto.Message {
			return &pb.PermutationTask{SquaredDistances: costs(s), Design: &pb.Design{Groups: strings.Split("aaaabbbbcccc", "")}, Count: 500, Seed: 1}
		},
	} {
		jobtest.Golden(t, want, spec)
	}
}
