package topology

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/floats/scalar"
	"gonum.org/v1/gonum/stat"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/job/jobtest"
	"github.com/connectome/connectome/internal/job/local"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

const top = pb.Method_METHOD_TOP

// cramped claims less room than its runner has, so that small graphs are cut as huge ones are.
type cramped struct {
	job.Runner
	capacity job.Capacity
}

func (c cramped) Capacity() job.Capacity { return c.capacity }

// runners keep graphs whole, tile them in memory, and tile them on disk.
func runners(t *testing.T) []job.Runner {
	t.Helper()
	r := jobtest.Runner(t, local.Options{Threads: 2, Scratch: t.TempDir()})
	return []job.Runner{
		r,
		cramped{r, job.Capacity{Slots: 7, Memory: 1 << 30, SlotMemory: 1 << 10, Disk: 1 << 30, Resident: true}},
		cramped{r, job.Capacity{Slots: 3, Memory: 1 << 30, SlotMemory: 600 << 10, Disk: 1 << 30}},
	}
}

func TestEveryFormAndTilingGivesKruskalsAnswer(t *testing.T) {
	rng, all := rand.New(rand.NewPCG(1, 2)), runners(t)
	for _, draw := range slices.Sorted(maps.Keys(draws)) {
		for _, n := range []int{2, 3, 17, 230} {
			s := drawSquare(rng, n, draw)
			births, deaths, pairs := s.decompose()
			for k, r := range all {
				for _, form := range forms {
					set := jobtest.Must(Prepare(t.Context(), r, named(s.graph(r, form, rng.IntN(2) == 0)), top))
					parts := jobtest.Must(set.Summarize(t.Context(), 0, 5, true))
					tree := jobtest.Must(array.Get[int32](t.Context(), r, jobtest.Must(set.Tree(t.Context(), 0)).GetPairs()))
					where := fmt.Sprintf("%s, %d nodes, runner %d, %s", draw, n, k, form)
					if !slices.Equal(tree, pairs) {
						t.Fatalf("%s: wrong tree", where)
					}
					checkSummary(t, where, r, parts[0], births)
					checkSummary(t, where, r, parts[1], deaths)
					set.Release()
				}
			}
		}
	}
}

func checkSummary(t *testing.T, where string, r job.Runner, got *pb.Summary, want []float64) {
	t.Helper()
	if got.GetCount() != int64(len(want)) || !slices.Equal(valuesOf(r, got.GetSeries()), want) {
		t.Fatalf("%s: wrong %s", where, got.GetName())
	}
	if len(want) == 0 {
		return
	}
	if got.GetMin() != want[0] || got.GetMax() != want[len(want)-1] || math.Abs(got.GetSum()-floats.Sum(want)) > 1e-12*floats.Norm(want, 1) {
		t.Fatalf("%s: wrong summary %v", where, got)
	}
	for i, rank := range got.GetRanks() {
		if got.GetValues()[i] != want[rank] {
			t.Fatalf("%s: wrong %s at rank %d", where, got.GetName(), rank)
		}
	}
}

func TestRulesForNegativeWeights(t *testing.T) {
	s := drawSquare(rand.New(rand.NewPCG(3, 4)), 90, "normal")
	for rule, apply := range map[pb.Weights]func(float64) float64{
		pb.Weights_WEIGHTS_UNSPECIFIED: math.Abs,
		pb.Weights_WEIGHTS_POSITIVE:    func(w float64) float64 { return max(w, 0) },
	} {
		births, deaths, _ := s.mapped(apply).decompose()
		for _, r := range runners(t) {
			for _, form := range forms {
				g := s.graph(r, form, true)
				g.Weights = rule
				set := jobtest.Must(Prepare(t.Context(), r, named(g), top))
				parts := jobtest.Must(set.Summarize(t.Context(), 0, 0, true))
				checkSummary(t, form, r, parts[0], births)
				checkSummary(t, form, r, parts[1], deaths)
				if !set.Notes(0).GetNegative() {
					t.Errorf("%s: no note of negative weights", form)
				}
			}
		}
	}
}

// vectors returns the parts that stand for s under method. Its layers are split at node 30.
func (s square) vectors(method pb.Method) [][]float64 {
	const split = 30
	var between, all []float64
	for _, e := range s.edges() {
		if all = append(all, e.Weight); e.I < split && e.J >= split {
			between = append(between, e.Weight)
		}
	}
	layer := func(start, end int) (births, deaths []float64) {
		part := square{n: end - start}
		for i := start; i < end; i++ {
			part.values = append(part.values, s.values[i*s.n+start:i*s.n+end]...)
		}
		births, deaths, _ = part.decompose()
		return births, deaths
	}
	switch method {
	case pb.Method_METHOD_ADJ:
		return [][]float64{all}
	case pb.Method_METHOD_LAYERS:
		slices.Sort(between)
		firstBirths, firstDeaths := layer(0, split)
		secondBirths, secondDeaths := layer(split, s.n)
		return [][]float64{firstBirths, firstDeaths, between, secondBirths, secondDeaths}
	default:
		births, deaths := layer(0, s.n)
		return [][]float64{births, deaths}
	}
}

func TestDistancesAndBarycentersMatchTheirDefinitions(t *testing.T) {
	const n = 11
	rng := rand.New(rand.NewPCG(5, 6))
	var squares []square
	for i := range n {
		squares = append(squares, drawSquare(rng, 101, []string{"sparse", "normal", "ties"}[i/2%3]))
	}
	for _, method := range []pb.Method{top, pb.Method_METHOD_BALANCED, pb.Method_METHOD_LAYERS, pb.Method_METHOD_ADJ} {
		var vectors [][][]float64
		for _, s := range squares {
			vectors = append(vectors, s.vectors(method))
		}
		var first []any
		for k, r := range runners(t) {
			var graphs []*pb.Graph
			for i, s := range squares {
				graphs = append(graphs, s.graph(r, forms[3-(i/2+k)%4], i%3 == k))
				graphs[i].Layers = []int64{30, 71}
			}
			set := jobtest.Must(Prepare(t.Context(), r, named(graphs...), method))
			var results []any
			for _, order := range []float64{1, 2, 3, 1.5, math.Inf(1)} {
				d := jobtest.Must(set.Distances(t.Context(), order))
				results = append(results, d)
				for pair, got := range d.Total {
					var norms []float64
					for part, a := range vectors[pair/n] {
						if norms = append(norms, floats.Distance(a, vectors[pair%n][part], order)); method == pb.Method_METHOD_BALANCED {
							norms[part] /= math.Pow(float64(len(a)), 1/order)
						}
					}
					if want := floats.Norm(norms, order); !scalar.EqualWithinRel(got, want, 1e-12) {
						t.Fatalf("%v, order %v, pair %d: got %v, want %v", method, order, pair, got, want)
					}
				}
				if alone := jobtest.Must(set.Subset([]int{9, 0}).Distances(t.Context(), order)); alone.Total[1] != d.Total[9] {
					t.Errorf("%v, order %v: a pair's distance depends on the other members", method, order)
				}
			}
			for _, items := range [][]int{{0, 1}, {4, 2, 7, 9}} {
				for part, band := range jobtest.Must(set.Barycenter(t.Context(), items)) {
					means, deviations := valuesOf(r, band.GetMean()), valuesOf(r, band.GetStd())
					results = append(results, means, deviations)
					for rank := range vectors[0][part] {
						var values []float64
						for _, i := range items {
							values = append(values, vectors[i][part][rank])
						}
						if mean, std := stat.PopMeanStdDev(values, nil); math.Abs(means[rank]-mean)+math.Abs(deviations[rank]-std) > 1e-13 {
							t.Fatalf("%v, %s, rank %d: got %v ± %v, want %v ± %v", method, band.GetName(), rank, means[rank], deviations[rank], mean, std)
						}
					}
				}
			}
			if k == 0 {
				first = results
			} else if !reflect.DeepEqual(results, first) {
				t.Errorf("%v: runner %d gives other bits", method, k)
			}
		}
	}
}

// stretched repeats each value, so that quantile functions of unequal counts can be compared by rank.
func stretched(values []float64, times int) (repeated []float64) {
	for _, v := range values {
		repeated = append(repeated, slices.Repeat([]float64{v}, times)...)
	}
	return repeated
}

func TestBalancedIsExactBetweenSizes(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	squares := []square{drawSquare(rng, 12, "normal"), drawSquare(rng, 50, "sparse"), drawSquare(rng, 41, "ties"), drawSquare(rng, 3, "normal"), drawSquare(rng, 41, "normal")}
	var allDeaths [][]float64
	for _, s := range squares {
		allDeaths = append(allDeaths, s.vectors(top)[1])
	}
	for _, r := range runners(t) {
		var graphs []*pb.Graph
		for i, s := range squares {
			graphs = append(graphs, s.graph(r, []string{"matrix", "list", "list"}[i%3], false))
		}
		set := jobtest.Must(Prepare(t.Context(), r, named(graphs...), pb.Method_METHOD_BALANCED))
		for _, order := range []float64{1, 2, 3, math.Inf(1)} {
			d := jobtest.Must(set.Distances(t.Context(), order))
			for pair, got := range d.Deaths {
				a, b := allDeaths[pair/set.Len()], allDeaths[pair%set.Len()]
				if len(a)*len(b) > 1_000_000 || len(a)*len(b) > 100_000 && order != 2 {
					continue
				}
				want := floats.Distance(stretched(a, len(b)), stretched(b, len(a)), order) / math.Pow(float64(len(a)*len(b)), 1/order)
				if !scalar.EqualWithinRel(got, want, 1e-10) {
					t.Fatalf("order %v, pair %d: got %v, want %v", order, pair, got, want)
				}
			}
		}
		for _, items := range [][]int{{0, 1, 2, 3}, {1, 4}} {
			band := jobtest.Must(set.Barycenter(t.Context(), items))[1]
			means, ends, start := valuesOf(r, band.GetMean()), valuesOf(r, band.GetEnds()), 0.0
			for cell, end := range ends {
				var want float64
				for _, i := range items {
					deaths := allDeaths[i]
					want += deaths[int((start+end)/2*float64(len(deaths)))] / float64(len(items))
				}
				if end <= start || math.Abs(means[cell]-want) > 1e-13 {
					t.Fatalf("from %v to %v: got %v, want %v", start, end, means[cell], want)
				}
				start = end
			}
			if start != 1 {
				t.Errorf("the barycenter ends at %v", start)
			}
		}
	}
}

func TestActivationsGiveTheSameBitsUnderAnyBudget(t *testing.T) {
	var first []any
	for _, o := range []local.Options{{Threads: 1}, {Threads: 5}, {Threads: 2, Memory: 6 << 20}, {Threads: 3, Memory: 40 << 20, Cache: t.TempDir()}} {
		r := jobtest.Runner(t, o)
		set := jobtest.Must(Prepare(t.Context(), r, named(activations(r, 1, 20, 1600), activations(r, 2, 30, 1600)), top))
		deaths := jobtest.Must(set.Summarize(t.Context(), 1, 100, false))[1]
		results := []any{
			jobtest.Must(set.Squared(t.Context())), deaths.GetSum(), deaths.GetValues(), set.Notes(0).GetDead(),
			jobtest.Must(array.Get[int32](t.Context(), r, jobtest.Must(set.Tree(t.Context(), 0)).GetPairs())),
		}
		if first == nil {
			first = results
		}
		if !reflect.DeepEqual(results, first) || len(set.Notes(0).GetDead()) != 32 {
			t.Errorf("%+v gives other results", o)
		}
	}
}

func TestAMillionNodesCostOnlyTheirEdges(t *testing.T) {
	const n = 1_000_000
	r := jobtest.Runner(t, local.Options{Memory: 256 << 20})
	triangle := func(weights ...float64) *pb.Graph {
		pairs := jobtest.Must(array.Put(t.Context(), r, []int32{5, 6, 6, n - 1, 5, n - 1}, 3, 2))
		return &pb.Graph{Nodes: n, Source: &pb.Graph_Edges{Edges: &pb.EdgeList{Pairs: pairs, Weights: putAs[float64](r, weights)}}}
	}
	set := jobtest.Must(Prepare(t.Context(), r, named(triangle(1, 2, 3), triangle(7, 4, 5)), top))
	if d := jobtest.Must(set.Squared(t.Context())); d.Births[1] != 9+16 || d.Deaths[1] != 9 {
		t.Errorf("got %+v", d)
	}
	mean := jobtest.Must(set.Barycenter(t.Context(), []int{0, 1}))[1].GetMean()
	if mean.GetZeros() != (n-1)*(n-2)/2-1 || !slices.Equal(valuesOf(r, &pb.Series{Chunks: mean.GetChunks()}), []float64{2.5}) {
		t.Errorf("got %v", mean)
	}
}

func TestRefusals(t *testing.T) {
	s := drawSquare(rand.New(rand.NewPCG(9, 10)), 150, "ties")
	changed := func(i, j int, w float64) square {
		c := square{s.n, slices.Clone(s.values)}
		c.values[j*s.n+i], c.values[i*s.n+j] = 1, w
		return c
	}
	for _, r := range runners(t) {
		for want, graphs := range map[string][]*pb.Graph{
			"a: row 141, column 4 is NaN":                           {changed(140, 3, math.NaN()).graph(r, "matrix", true)},
			"b: row 4, column 141 is +Inf":                          {s.graph(r, "list", true), changed(3, 140, math.Inf(1)).graph(r, "condensed", false)},
			"row 8, column 100 is 1, but row 100, column 8 is 1.25": {changed(99, 7, 1.25).graph(r, "matrix", false)},
			"a has 150 nodes, but b has 9; --method balanced":       {s.graph(r, "matrix", true), activations(r, 1, 5, 9)},
			"a: a correlation needs at least 2 samples":             {activations(r, 1, 1, 9)},
		} {
			if _, err := Prepare(t.Context(), r, named(graphs...), top); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
		if _, err := Prepare(t.Context(), r, named(changed(99, 7, 1+1e-7).graph(r, "matrix", false)), top); err != nil {
			t.Errorf("asymmetry in the last bits: %v", err)
		}
		small := cramped{r, job.Capacity{Slots: 1, Memory: 100 << 10, SlotMemory: 100 << 10, Disk: 1 << 30}}
		if _, err := Prepare(t.Context(), small, named(s.graph(r, "matrix", true)), top); err == nil || !strings.Contains(err.Error(), "150 nodes need about") {
			t.Errorf("with no memory: %v", err)
		}
		full := cramped{r, job.Capacity{Slots: 1, Memory: 1 << 30, SlotMemory: 1 << 30, Disk: 1000}}
		if _, err := Prepare(t.Context(), full, named(s.graph(r, "matrix", true)), top); err == nil || !strings.Contains(err.Error(), "KiB of disk") {
			t.Errorf("with no disk: %v", err)
		}
	}
}

func TestDistancesAreMetrics(t *testing.T) {
	const n = 12
	rng, r := rand.New(rand.NewPCG(11, 12)), runners(t)[0]
	for _, method := range []pb.Method{top, pb.Method_METHOD_BALANCED, pb.Method_METHOD_ADJ} {
		var graphs []*pb.Graph
		for i := range n - 1 {
			nodes := 9
			if method == pb.Method_METHOD_BALANCED {
				nodes = 3 + rng.IntN(20)
			}
			graphs = append(graphs, drawSquare(rng, nodes, []string{"normal", "ties", "repelled"}[i%3]).graph(r, forms[i%4], false))
		}
		set := jobtest.Must(Prepare(t.Context(), r, named(append(graphs, graphs[0])...), method))
		for _, order := range []float64{1, 2, 7.5, 1000, math.Inf(1)} {
			d := jobtest.Must(set.Distances(t.Context(), order)).Total
			for triple := range n * n * n {
				i, j, k := triple/n/n, triple/n%n, triple%n
				if same := i%(n-1) == j%(n-1); d[i*n+j] != d[j*n+i] || same != (d[i*n+j] == 0) || !(d[i*n+k] <= (d[i*n+j]+d[j*n+k])*(1+1e-14)) {
					t.Fatalf("%v, order %v: members %d, %d and %d are %v, %v and %v apart", method, order, i, j, k, d[i*n+j], d[j*n+k], d[i*n+k])
				}
			}
		}
	}
}
