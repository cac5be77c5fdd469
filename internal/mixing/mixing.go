// Package mixing clusters graphs by their edges and their topology at once, at the cost (1-w) Adj^2 + w Top^2.
//
// A centroid must be one graph that is near its members in both senses, so it is no mean, and is found by descent.
package mixing

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/connectome/connectome/internal/clustering"
	"github.com/connectome/connectome/internal/gradient"
	"github.com/connectome/connectome/internal/homology"
	"github.com/connectome/connectome/internal/kernel"
	"github.com/connectome/connectome/internal/lru"
)

// A Vector is a graph's weights above the diagonal, row by row, then its births, then its deaths.
type Vector []float64

// VectorOf describes a graph, given as the weights above its diagonal.
func VectorOf(graph []float64, nodes int) Vector {
	v := Vector(slices.Concat(graph, graph))
	homology.BirthsAndDeaths(v[len(graph):], nodes)
	return v
}

// Graph returns the weights above the diagonal.
func (v Vector) Graph() []float64 { return v[:len(v)/2] }

// Target returns the births and deaths, given the number of nodes.
func (v Vector) Target(nodes int) gradient.Target[float64] {
	topology := v[len(v)/2:]
	return gradient.Target[float64]{Births: topology[:nodes-1], Deaths: topology[nodes-1:]}
}

// Mixer serves graphs of one size, on one goroutine.
type Mixer struct {
	nodes  int
	weight float64
	work   *gradient.Workspace[float64]
}

// New returns a mixer that gives Top the weight, from 0 to 1, and Adj the rest.
func New(nodes int, weight float64) *Mixer {
	return &Mixer{nodes, weight, gradient.NewWorkspace[float64](nodes)}
}

// Memory is the most bytes that a mixer holds with that many members and centroids.
func Memory(nodes, vectors int64) int64 { return gradient.Memory(nodes) + 8*nodes*nodes*(vectors+6) }

// Costs returns, for each centroid, what it costs to represent each member by it.
func (m *Mixer) Costs(centroids, members []Vector) [][]float64 {
	const chunk = 4096 // so that the centroids' share stays in the cache while the members pass once
	costs, edges := make([][]float64, len(centroids)), len(members[0].Graph())
	for c := range costs {
		costs[c] = make([]float64, len(members))
	}
	for half, weight := range []float64{1 - m.weight, m.weight} {
		for start := half * edges; start < (half+1)*edges; start += chunk {
			end := min(start+chunk, (half+1)*edges)
			for i, member := range members {
				for c, centroid := range centroids {
					costs[c][i] += weight * squaredDistance(member[start:end], centroid[start:end])
				}
			}
		}
	}
	return costs
}

func squaredDistance(a, b []float64) float64 {
	var sum [1]float64
	whole := len(a) / kernel.DifferenceLanes * kernel.DifferenceLanes
	if whole > 0 {
		kernel.Differences(kernel.MatrixOf(sum[:], 1, 1), kernel.MatrixOf(a, 1, whole), kernel.MatrixOf(b, 1, whole), kernel.SumOfSquares)
	}
	for i := whole; i < len(a); i++ {
		sum[0] += (a[i] - b[i]) * (a[i] - b[i])
	}
	return sum[0]
}

// The descent ends after maxSteps, or when no step of at least leastStep lowers the cost by the share leastGain.
const (
	maxSteps  = 300
	leastStep = 1.0 / 64
	leastGain = 1e-6
)

// Centroid returns a graph whose total cost to the members is a local minimum.
func (m *Mixer) Centroid(members []Vector) Vector {
	// The total cost is the members' count times the cost to their mean vector, plus a constant.
	mean := make(Vector, len(members[0]))
	for _, member := range members {
		floats.Add(mean, member)
	}
	floats.Scale(1/float64(len(members)), mean)
	target := mean.Target(m.nodes)
	evaluate := func(slope, graph []float64) float64 {
		top := m.work.Gradient(slope, graph, target)
		for i, w := range mean.Graph() {
			slope[i] = m.weight*slope[i] + (1-m.weight)*2*(graph[i]-w)
		}
		return (1-m.weight)*squaredDistance(graph, mean.Graph()) + m.weight*top
	}

	graph := slices.Clone(mean.Graph())
	slope, next, nextSlope := make([]float64, len(graph)), make([]float64, len(graph)), make([]float64, len(graph))
	cost := evaluate(slope, graph)
	// While the tree stays, the cost is a parabola, whose minimum is a step of 1/2 away and |slope|^2/4 lower.
	for step, steps := 0.5, 0; steps < maxSteps && step >= leastStep && floats.Dot(slope, slope)/4 > leastGain*cost; steps++ {
		floats.AddScaledTo(next, graph, -step, slope)
		if nextCost := evaluate(nextSlope, next); nextCost < cost*(1-leastGain) {
			graph, slope, next, nextSlope = next, nextSlope, graph, slope
			cost, step = nextCost, min(0.5, 2*step)
		} else {
			step /= 2
		}
	}
	return VectorOf(graph, m.nodes)
}

// Cluster runs Lloyd's algorithm from centroids at each start's distinct members.
func (m *Mixer) Cluster(ctx context.Context, members []Vector, starts ...[]int) ([]clustering.Trial, error) {
	// Trials tend to meet in the same clusters, whose centroids are most of the work.
	known := lru.New[string, []float64](knownBytes)
	costsOf := func(items []int) []float64 {
		key := fmt.Sprint(items)
		costs, ok := known.Get(key)
		if !ok {
			costs = m.Costs([]Vector{m.Centroid(clustering.Pick(members, items))}, members)[0]
			known.Add(key, costs, int64(len(key)+8*len(costs)))
		}
		return costs
	}
	trials := make([]clustering.Trial, len(starts))
	for i, start := range starts {
		trials[i] = lloyd(ctx, m.Costs(clustering.Pick(members, start), members), costsOf)
	}
	return trials, ctx.Err()
}

const knownBytes = 16 << 20

// lloyd starts from the costs of the first centroids. Descent may miss the best centroid, so it also ends at the first
// round that does not lower the inertia.
func lloyd(ctx context.Context, costs [][]float64, costsOf func(cluster []int) []float64) clustering.Trial {
	best := clustering.Trial{Inertia: math.Inf(1)}
	for ctx.Err() == nil {
		assignments := assign(costs)
		for c, items := range clustering.Members(assignments) {
			costs[c] = costsOf(items)
		}
		var inertia float64
		for i, c := range assignments {
			inertia += costs[c][i]
		}
		if !(inertia < best.Inertia) {
			break
		}
		best.Assignments, _ = clustering.Number(assignments)
		best.Inertia = inertia
	}
	return best
}

// assign gives each member the first cluster that costs it least, and leaves no cluster empty.
func assign(costs [][]float64) []int {
	assignments, least := make([]int, len(costs[0])), slices.Clone(costs[0])
	for c, row := range costs {
		for i, cost := range row {
			if cost < least[i] {
				assignments[i], least[i] = c, cost
			}
		}
	}
	clustering.Reseed(assignments, least, len(costs))
	return assignments
}
