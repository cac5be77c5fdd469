package homology

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/graph"
	"gonum.org/v1/gonum/graph/path"
	"gonum.org/v1/gonum/graph/simple"

	"github.com/connectome/connectome/internal/kernel"
	"github.com/connectome/connectome/internal/seed"
)

// drawGraph has weights of a few levels around zero, or of many.
func drawGraph(rng *rand.Rand) (square []float64, n int, edges []Edge) {
	n, levels := 2+rng.IntN(50), 1<<rng.IntN(12)
	square = make([]float64, n*n)
	for i := range n {
		for j := i + 1; j < n; j++ {
			w := float64(rng.IntN(levels) - rng.IntN(2)*levels/2)
			square[i*n+j], square[j*n+i], edges = w, w, append(edges, Edge{w, int32(i), int32(j)})
		}
	}
	return square, n, edges
}

// gonumBirths uses that every maximum spanning tree has the same weights.
func gonumBirths(edges []Edge) (births []float64) {
	g, tree := simple.NewWeightedUndirectedGraph(0, math.Inf(1)), simple.NewWeightedUndirectedGraph(0, math.Inf(1))
	for _, e := range edges {
		g.SetWeightedEdge(simple.WeightedEdge{F: simple.Node(e.I), T: simple.Node(e.J), W: -e.Weight})
	}
	path.Kruskal(tree, g)
	for _, e := range graph.WeightedEdgesOf(tree.WeightedEdges()) {
		births = append(births, -e.Weight())
	}
	slices.Sort(births)
	return births
}

func condensed[T kernel.Float](square []T, n int) (weights []T) {
	for i := range n {
		weights = append(weights, square[i*n+i+1:(i+1)*n]...)
	}
	return weights
}

func TestBirthsAndDeaths(t *testing.T) {
	rng := seed.Rand(1)
	for trial := range 150 {
		square, n, edges := drawGraph(rng)
		shuffled, order := make([]float32, n*n), rng.Perm(n)
		for k := range shuffled {
			shuffled[k] = float32(square[order[k/n]*n+order[k%n]])
		}
		want := gonumBirths(edges)
		for level := range kernel.Levels {
			births, deaths := BirthsAndDeaths(condensed(square, n), n)
			if !slices.Equal(births, want) {
				t.Fatalf("%v, trial %d: births %v, and gonum's %v", level, trial, births, want)
			}
			if !slices.IsSorted(deaths) || !slices.Equal(slices.Sorted(slices.Values(slices.Concat(births, deaths))), slices.Sorted(slices.Values(Weights[float64](edges)))) {
				t.Fatalf("%v, trial %d: births and deaths do not partition the edges", level, trial)
			}
			if !slices.Equal(Tree(square, n), Forest(n, slices.Clone(edges))) {
				t.Fatalf("%v, trial %d: Prim and Kruskal break ties differently", level, trial)
			}
			otherBirths, otherDeaths := BirthsAndDeaths(condensed(shuffled, n), n)
			if !slices.EqualFunc(slices.Concat(otherBirths, otherDeaths), slices.Concat(births, deaths), func(a float32, b float64) bool { return float64(a) == b }) {
				t.Fatalf("%v, trial %d: the nodes' order matters", level, trial)
			}
		}
	}
}

func TestBipartiteAndSparseTreesAreKruskals(t *testing.T) {
	rng := seed.Rand(2)
	for trial := range 300 {
		square, n, edges := drawGraph(rng)
		keep := func(wanted func(Edge) bool) []Edge {
			return slices.DeleteFunc(slices.Clone(edges), func(e Edge) bool { return !wanted(e) })
		}
		split, all := 1+rng.IntN(n-1), kernel.MatrixOf(square, n, n)
		want := Forest(n, keep(func(e Edge) bool { return int(e.I) < split && int(e.J) >= split }))
		for level := range kernel.Levels {
			if !slices.Equal(BipartiteTree(all.Slice(0, split, split, n), all.Slice(split, n, 0, split)), want) {
				t.Fatalf("%v, trial %d: wrong bipartite tree", level, trial)
			}
		}
		// Most edges turn negative, so that absent pairs and negative edges are both needed.
		for k, share := 0, rng.Float64(); k < len(edges); k++ {
			if rng.Float64() > share*share*share {
				edges[k].Weight = -1 - math.Abs(edges[k].Weight)
			}
		}
		got := SparseTree(n, keep(func(e Edge) bool { return e.Weight > 0 }), keep(func(e Edge) bool { return e.Weight < 0 }))
		if !slices.Equal(got, Forest(n, edges)) {
			t.Fatalf("trial %d: wrong sparse tree", trial)
		}
	}
}
