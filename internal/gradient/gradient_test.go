package gradient

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/connectome/connectome/internal/homology"
	"github.com/connectome/connectome/internal/seed"
)

func draw(nodes int, weight func() float64) []float64 {
	graph := make([]float64, nodes*(nodes-1)/2)
	for i := range graph {
		graph[i] = weight()
	}
	return graph
}

func decompose(graph []float64, nodes int) (births, deaths []float64) {
	return homology.BirthsAndDeaths(slices.Clone(graph), nodes)
}

// squaredDistance repeats each value of one side as often as the other side has values.
func squaredDistance(graph []float64, nodes int, target Target[float64]) (sum float64) {
	births, deaths := decompose(graph, nodes)
	for _, part := range [][2][]float64{{births, target.Births}, {deaths, target.Deaths}} {
		a, b := part[0], part[1]
		unit := len(b)
		if target.Balanced {
			unit *= len(a)
		}
		for at := range len(a) * len(b) {
			sum += math.Pow(a[at/len(b)]-b[at/len(a)], 2) / float64(unit)
		}
	}
	return sum
}

func drawTarget(rng *rand.Rand, nodes int) Target[float64] {
	target := Target[float64]{Balanced: nodes > 2 && rng.IntN(2) == 0}
	if target.Balanced {
		nodes = 3 + rng.IntN(7)
	}
	target.Births, target.Deaths = decompose(draw(nodes, rng.NormFloat64), nodes)
	switch rng.IntN(4) {
	case 0:
		target.Births = nil
	case 1:
		target.Deaths = nil
	}
	return target
}

func TestMatchesFiniteDifferences(t *testing.T) {
	const step = 1e-7
	for trial := range 100 {
		rng := seed.Rand(1, trial)
		nodes := 2 + rng.IntN(8)
		graph, target := draw(nodes, rng.NormFloat64), drawTarget(rng, nodes)
		got := make([]float64, len(graph))
		if squared, want := NewWorkspace[float64](nodes).Gradient(got, graph, target), squaredDistance(graph, nodes, target); !(math.Abs(squared-want) < 1e-11) {
			t.Fatalf("trial %d: the squared distance is %v, want %v", trial, squared, want)
		}
		for edge := range graph {
			up, down := slices.Clone(graph), slices.Clone(graph)
			up[edge] += step
			down[edge] -= step
			if want := (squaredDistance(up, nodes, target) - squaredDistance(down, nodes, target)) / (2 * step); !(math.Abs(got[edge]-want) < 1e-5) {
				t.Fatalf("trial %d, edge %d: got %v, want %v", trial, edge, got[edge], want)
			}
		}
	}
}

// Under ties the gradient is the limit of that of graphs whose earlier edges are a little heavier.
func TestTiesFollowTheNodeNumbers(t *testing.T) {
	for trial := range 100 {
		rng := seed.Rand(2, trial)
		nodes := 2 + rng.IntN(8)
		graph, target := draw(nodes, func() float64 { return float64(rng.IntN(3)) }), drawTarget(rng, nodes)
		got, want, work := make([]float64, len(graph)), make([]float64, len(graph)), NewWorkspace[float64](nodes)
		work.Gradient(got, graph, target)
		for edge := range graph {
			graph[edge] -= 1e-9 * float64(edge)
		}
		work.Gradient(want, graph, target)
		if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-6 }) {
			t.Fatalf("trial %d: got %v, want %v", trial, got, want)
		}
	}
}
