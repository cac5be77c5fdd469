package mixing

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/connectome/connectome/internal/clustering"
	"github.com/connectome/connectome/internal/gradient"
	"github.com/connectome/connectome/internal/seed"
)

const nodes = 18

// modular draws a graph whose edges are heavier inside its modules. The nodes are dealt to them in the given order.
func modular(rng *rand.Rand, modules int, order []int) Vector {
	var graph []float64
	for i := range nodes {
		for j := i + 1; j < nodes; j++ {
			weight := 0.4 * rng.Float64()
			if order[i]%modules == order[j]%modules {
				weight += 0.5
			}
			graph = append(graph, weight)
		}
	}
	return VectorOf(graph, nodes)
}

func shuffled(rng *rand.Rand, count int) (members []Vector) {
	for i := range count {
		members = append(members, modular(rng, 2+i%2*4, rng.Perm(nodes)))
	}
	return members
}

// slowCentroid takes the published route: 300 steps of 0.05.
func slowCentroid(members []Vector, weight float64) Vector {
	graph, work := slices.Clone(members[0].Graph()), gradient.NewWorkspace[float64](nodes)
	mean, slope := make(Vector, len(members[0])), make([]float64, len(graph))
	for _, member := range members {
		floats.AddScaled(mean, 1/float64(len(members)), member)
	}
	copy(graph, mean)
	for range 300 {
		work.Gradient(slope, graph, mean.Target(nodes))
		for i := range graph {
			graph[i] -= 0.05 * (weight*slope[i] + (1-weight)*2*(graph[i]-mean[i]))
		}
	}
	return VectorOf(graph, nodes)
}

func TestCentroidIsAsGoodAsThatOfSmallSteps(t *testing.T) {
	for _, weight := range []float64{0, 0.3, 0.7, 0.999, 1} {
		for trial := range 5 {
			members, mixer := shuffled(seed.Rand(1, trial), 6), New(nodes, weight)
			costs := mixer.Costs([]Vector{mixer.Centroid(members), slowCentroid(members, weight)}, members)
			if got, want := floats.Sum(costs[0]), floats.Sum(costs[1]); !(got <= want*1.001) {
				t.Errorf("weight %v, trial %d: the cost is %v, and small steps reach %v", weight, trial, got, want)
			}
		}
	}
}

func TestWeightZeroIsAdj(t *testing.T) {
	rng := seed.Rand(2)
	members := shuffled(rng, 30)
	space := clustering.Space{N: len(members), Euclidean: true}
	for _, a := range members {
		for _, b := range members {
			space.Costs = append(space.Costs, math.Pow(floats.Distance(a.Graph(), b.Graph(), 2), 2))
		}
	}
	for k := 1; k < 7; k++ {
		start := rng.Perm(len(members))[:k]
		got, err := New(nodes, 0).Cluster(t.Context(), members, start)
		if want := space.Lloyd(start); err != nil || !slices.Equal(got[0].Assignments, want.Assignments) || math.Abs(got[0].Inertia/want.Inertia-1) > 1e-12 {
			t.Errorf("k = %d: got %v, %v, want %v", k, got, err, want)
		}
	}
}

// Two layouts of the nodes, crossed with two amounts of noise: Adj sees the first, and Top the second.
func TestTheWeightChoosesWhatSeparates(t *testing.T) {
	rng := seed.Rand(3)
	layouts := [][]int{rng.Perm(nodes), rng.Perm(nodes)}
	var members []Vector
	var byLayout, byScale []int
	for i := range 16 {
		graph := modular(rng, 3, layouts[i%2]).Graph()
		floats.Scale(1+0.2*float64(i/2%2), graph)
		members, byLayout, byScale = append(members, VectorOf(graph, nodes)), append(byLayout, i%2), append(byScale, i/2%2)
	}
	for weight, want := range map[float64][]int{0.2: byLayout, 0.999: byScale} {
		if got, err := New(nodes, weight).Cluster(t.Context(), members, []int{0, 3}); err != nil || !slices.Equal(got[0].Assignments, want) {
			t.Errorf("weight %v: got %v, %v, want %v", weight, got[0].Assignments, err, want)
		}
	}
}
