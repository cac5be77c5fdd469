// Package gradient differentiates the squared 2-distance between two graphs by the weights of one of them.
//
// Graphs are condensed: the weights above the diagonal, row by row.
package gradient

import (
	"math"

	"github.com/connectome/connectome/internal/homology"
	"github.com/connectome/connectome/internal/kernel"
	"github.com/connectome/connectome/internal/rank"
)

// Target is what a graph is compared with.
type Target[T kernel.Float] struct {
	// Births and Deaths are ascending. One that is empty is left out of the distance.
	// Unless Balanced, they are as many as the graph's.
	Births, Deaths []T
	// Balanced compares quantile functions.
	Balanced bool
}

// Workspace serves graphs of one size, one at a time.
type Workspace[T kernel.Float] struct {
	nodes  int
	births []int
	sorter rank.Sorter[T]
}

// Memory is the most bytes that a workspace holds.
func Memory(nodes int64) int64 { return 4 * nodes * nodes }

// NewWorkspace returns a workspace for graphs of that many nodes.
func NewWorkspace[T kernel.Float](nodes int) *Workspace[T] {
	return &Workspace[T]{nodes: nodes}
}

// Gradient returns the squared distance from the graph to the target, and sets dst to its derivative by each weight.
// The graph changes meanwhile, and is restored.
func (w *Workspace[T]) Gradient(dst []float64, graph []T, target Target[T]) (squared float64) {
	births, deaths := w.ranked(graph)
	share := func(edges []int) float64 {
		if target.Balanced {
			return 1 / float64(len(edges))
		}
		return 1
	}
	if len(target.Deaths) == 0 {
		clear(dst)
	} else {
		// Only the matching jumps about in memory. The differences follow in order, with the births' at 0 for now.
		sum, weight := match(dst, deaths, target.Deaths), share(deaths)
		for _, edge := range births {
			dst[edge] = float64(graph[edge])
		}
		for edge, matched := range dst {
			difference := float64(graph[edge]) - matched
			dst[edge], sum = 2*weight*difference, sum+difference*difference
		}
		squared = weight * sum
	}
	if len(target.Births) > 0 {
		sum, weight := match(dst, births, target.Births), share(births)
		for _, edge := range births {
			difference := float64(graph[edge]) - dst[edge]
			dst[edge], sum = 2*weight*difference, sum+difference*difference
		}
		squared += weight * sum
	}
	return squared
}

// ranked returns the positions of the births and of the deaths, heaviest first, by Kruskal's algorithm. Of tied edges
// the earlier is the heavier, as in package homology.
func (w *Workspace[T]) ranked(graph []T) (births, deaths []int) {
	negate(graph)
	order, components, passed := w.sorter.Order(graph), homology.NewComponents(w.nodes), 0
	negate(graph)
	for w.births = w.births[:0]; len(w.births) < w.nodes-1; {
		if edge := order[len(w.births)+passed]; components.Join(ends(len(graph) - 1 - edge)) {
			w.births = append(w.births, edge)
		} else {
			order[passed] = edge
			passed++
		}
	}
	copy(order[len(w.births):], order[:passed])
	return w.births, order[len(w.births):]
}

func negate[T kernel.Float](values []T) {
	for i, v := range values {
		values[i] = -v
	}
}

// ends returns the nodes of an edge, where both nodes and edges count from the last.
func ends(edge int) (i, j int32) {
	row := int(math.Sqrt(float64(8*edge+1))+1) / 2
	return int32(row), int32(edge - row*(row-1)/2)
}

// match sets dst, for each of the descending edges, to the mean of the target's quantile function over that edge's step.
// It returns the sum of the variances within the steps, which no weight can lower.
func match[T kernel.Float](dst []float64, edges []int, target []T) (variance float64) {
	n, m := len(edges), len(target)
	if n == m {
		for i, edge := range edges {
			dst[edge] = float64(target[m-1-i])
		}
		return 0
	}
	for i, edge := range edges {
		start, end := (n-1-i)*m, (n-i)*m // on [0, n m], where the target's steps are n wide
		var mean, square float64
		base := float64(target[start/n])
		for j := start / n; j*n < end; j++ {
			width, rise := float64(min(end, (j+1)*n)-max(start, j*n))/float64(m), float64(target[j])-base
			mean, square = mean+width*rise, square+width*rise*rise
		}
		dst[edge], variance = base+mean, variance+square-mean*mean
	}
	return variance
}
