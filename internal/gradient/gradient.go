// Package gradient differentiates the squared 2-distance between two graphs by the weights of one of them.
//
// Graphs are condensed: the weights above the diagonal, row by row.
package gradient

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/connectome/connectome/internal/homology"
	"github.com/connectome/connectome/internal/kernel"
	"github.com/connectome/connectome/internal/rank"
)

// Target is what a graph is compared with.
type Target struct {
	// Births and Deaths are ascending. One that is empty is left out of the distance.
	// Unless Balanced, they are as many as the graph's.
	Births, Deaths []float64
	// Balanced compares quantile functions.
	Balanced bool
}

// Workspace serves graphs of one size, one at a time.
type Workspace struct {
	nodes  int
	square []float64
	inTree []bool
	births []int
	sorter rank.Sorter[float64]
}

// Memory is the bytes that a workspace holds.
func Memory(nodes int64) int64 { return 17 * nodes * nodes }

// NewWorkspace returns a workspace for graphs of that many nodes.
func NewWorkspace(nodes int) *Workspace {
	return &Workspace{nodes: nodes, square: make([]float64, nodes*nodes), inTree: make([]bool, nodes*(nodes-1)/2)}
}

// Gradient returns the squared distance from the graph to the target, and sets dst to its derivative by each weight.
func (w *Workspace) Gradient(dst, graph []float64, target Target) float64 {
	births, deaths := w.ranked(graph)
	clear(dst)
	return match(dst, graph, births, target.Births, target.Balanced) + match(dst, graph, deaths, target.Deaths, target.Balanced)
}

// Square returns the symmetric matrix of a graph, which lasts until the workspace's next use.
func (w *Workspace) Square(graph []float64) []float64 {
	kernel.Expand(kernel.MatrixOf(w.square, w.nodes, w.nodes), graph)
	return w.square
}

// ranked returns the positions of the births and of the deaths, by ascending weight. Of tied edges the earlier is the
// heavier, as in the tree.
func (w *Workspace) ranked(graph []float64) (births, deaths []int) {
	clear(w.inTree)
	for _, edge := range homology.Tree(w.Square(graph), w.nodes) {
		w.inTree[kernel.CondensedIndex(w.nodes, int(edge.I), int(edge.J))] = true
	}
	w.births = w.births[:0]
	order := w.sorter.Order(floats.ScaleTo(w.square[:len(graph)], -1, graph))
	slices.Reverse(order)
	deaths = slices.DeleteFunc(order, func(edge int) bool {
		if w.inTree[edge] {
			w.births = append(w.births, edge)
		}
		return w.inTree[edge]
	})
	return w.births, deaths
}

// match compares two step functions on [0, n m], the edges' weights and the target's values, wherever both are level.
func match(dst, graph []float64, edges []int, target []float64, balanced bool) (squared float64) {
	n, m := len(edges), len(target)
	unit := float64(m)
	if balanced {
		unit *= float64(n)
	}
	for i, j, at := 0, 0, 0; i < n && j < m; {
		end := min((i+1)*m, (j+1)*n)
		width, difference := float64(end-at)/unit, graph[edges[i]]-target[j]
		dst[edges[i]] += 2 * width * difference
		squared += width * difference * difference
		if at = end; at == (i+1)*m {
			i++
		}
		if at == (j+1)*n {
			j++
		}
	}
	return squared
}
