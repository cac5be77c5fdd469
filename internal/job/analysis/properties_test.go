package analysis

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/graph/path"
	"gonum.org/v1/gonum/graph/simple"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/job/jobtest"
	"github.com/connectome/connectome/internal/job/local"
	"github.com/connectome/connectome/internal/kernel"
	"github.com/connectome/connectome/internal/seed"
	"github.com/connectome/connectome/internal/series"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// tiedWeights has from one to a hundred distinct values, and up to all but a few zeros.
func tiedWeights(rng *rand.Rand, nodes int) []float64 {
	levels, density := 1+rng.IntN(100), rng.Float64()
	return draw(nodes*(nodes-1)/2, func() float64 {
		if rng.Float64() > density*density {
			return 0
		}
		return float64(1+rng.IntN(levels)) / 8
	})
}

func renumbered(weights []float64, order []int) []float64 {
	moved, n := make([]float64, len(weights)), len(order)
	for j, b := range order {
		for i, a := range order[:j] {
			moved[kernel.CondensedIndex(n, min(a, b), max(a, b))] = weights[kernel.CondensedIndex(n, i, j)]
		}
	}
	return moved
}

func gonumBirths(weights []float64, nodes int) (births []float64) {
	negated, tree := simple.NewWeightedUndirectedGraph(0, math.Inf(1)), simple.NewWeightedUndirectedGraph(0, math.Inf(1))
	for j := range nodes {
		for i := range j {
			negated.SetWeightedEdge(simple.WeightedEdge{F: simple.Node(i), T: simple.Node(j), W: -weights[kernel.CondensedIndex(nodes, i, j)]})
		}
	}
	path.Kruskal(tree, negated)
	for edges := tree.WeightedEdges(); edges.Next(); {
		births = append(births, -edges.WeightedEdge().Weight())
	}
	slices.Sort(births)
	return births
}

func TestBirthsAndDeathsPartitionTheEdgesInAnyNodeOrder(t *testing.T) {
	ctx, r := t.Context(), jobtest.Runner(t, local.Options{})
	for trial := range 100 {
		rng := seed.Rand(20, trial)
		nodes := 2 + rng.IntN(40)
		weights := tiedWeights(rng, nodes)
		wantBirths, wantAll := gonumBirths(weights, nodes), slices.Sorted(slices.Values(weights))
		for _, graph := range [][]float64{weights, renumbered(weights, rng.Perm(nodes))} {
			result := must(Topology(ctx, r, &pb.TopologyJob{Member: condensed(r, nodes, graph), Values: true}))
			births, deaths := must(series.Values(ctx, r, result.GetBirths().GetSeries())), must(series.Values(ctx, r, result.GetDeaths().GetSeries()))
			if !slices.Equal(births, wantBirths) || !slices.IsSorted(deaths) || !slices.Equal(slices.Sorted(slices.Values(slices.Concat(births, deaths))), wantAll) {
				t.Fatalf("trial %d: got %v and %v, want the births %v of %v", trial, births, deaths, wantBirths, wantAll)
			}
			pairs := must(array.Get[int32](ctx, r, result.GetTree().GetPairs()))
			for at, birth := range births {
				if graph[kernel.CondensedIndex(nodes, int(pairs[2*at]), int(pairs[2*at+1]))] != birth {
					t.Fatalf("trial %d: edge %d of the tree does not weigh %v", trial, at, birth)
				}
			}
		}
	}
}

// checkMetric checks n x n distances for symmetry, a zero diagonal and the triangle inequality.
func checkMetric(t *testing.T, what any, d []float64, n int) {
	t.Helper()
	for i := range n {
		for j := range n {
			if d[i*n+i] != 0 || d[i*n+j] != d[j*n+i] {
				t.Fatalf("%v: the distances between %d and %d are %v and %v", what, i, j, d[i*n+j], d[j*n+i])
			}
			for k := range n {
				if d[i*n+j] > (d[i*n+k]+d[k*n+j])*(1+1e-9) {
					t.Fatalf("%v: the way from %d to %d is shorter through %d", what, i, j, k)
				}
			}
		}
	}
}

func TestDistancesOfEveryOrderAreMetrics(t *testing.T) {
	ctx, r := t.Context(), jobtest.Runner(t, local.Options{})
	for trial := range 60 {
		rng := seed.Rand(21, trial)
		c := &pb.Comparison{Method: pb.Method(1 + trial%2), Part: pb.Part(1 + trial%3)}
		nodes := 3 + rng.IntN(12)
		first := tiedWeights(rng, nodes)
		raised := slices.Clone(first)
		floats.AddConst(1, raised)
		c.Members = []*pb.Member{condensed(r, nodes, first), condensed(r, nodes, renumbered(first, rng.Perm(nodes))), condensed(r, nodes, raised)}
		for range 4 {
			if c.GetMethod() == pb.Method_METHOD_BALANCED {
				nodes = 3 + rng.IntN(12)
			}
			c.Members = append(c.Members, condensed(r, nodes, tiedWeights(rng, nodes)))
		}
		order := []float64{1, 1.5, 2, 7, math.Inf(1)}[trial%5]
		d := must(array.Get[float64](ctx, r, must(Distance(ctx, r, &pb.DistanceJob{Comparison: c, Order: order})).GetDistances()))
		if checkMetric(t, trial, d, len(c.GetMembers())); d[1] != 0 || d[2] < 1-1e-12 {
			t.Fatalf("trial %d: renumbering moves a graph by %v, and adding 1 to its weights by %v", trial, d[1], d[2])
		}
	}
}
