// Package homology splits a graph's edges into births, the maximum spanning tree, and deaths, the rest.
//
// Of two equally heavy edges, that with the lesser (I, J) counts as the heavier. So the tree is unique, and is also the
// tree of the union of the forests of any parts that cover the graph. Trees and forests are listed lightest edge first.
package homology

import (
	"cmp"
	"math"
	"slices"

	"github.com/connectome/connectome/internal/kernel"
)

// Edge joins the nodes I < J.
type Edge struct {
	Weight float64
	I, J   int32
}

func compareEdges(a, b Edge) int {
	switch {
	case a.Weight < b.Weight:
		return -1
	case a.Weight > b.Weight:
		return 1
	}
	return cmp.Or(cmp.Compare(b.I, a.I), cmp.Compare(b.J, a.J))
}

// Tree returns the maximum spanning tree of a symmetric n x n matrix of finite weights, whose diagonal it ignores.
func Tree[T kernel.Float](square []T, n int) []Edge {
	return TreeOfRows(n, func(node int) []T { return square[node*n:][:n] })
}

// TreeOfRows is [Tree] for a matrix whose rows are made on demand. It asks for each at most once.
func TreeOfRows[T kernel.Float](n int, row func(node int) []T) []Edge {
	return prim(n, func(f kernel.Frontier[T], node int) T { return f.Relax(node, 0, row(node)) })
}

// BipartiteTree returns the maximum spanning tree of the edges between the rows of forward and its columns, which are
// numbered after the rows. backward is a copy of the transpose.
func BipartiteTree[T kernel.Float](forward, backward kernel.Matrix[T]) []Edge {
	rows, cols := forward.Rows, forward.Cols
	none := slices.Repeat([]T{T(math.Inf(-1))}, max(rows, cols))
	return prim(rows+cols, func(f kernel.Frontier[T], node int) T {
		if node < rows {
			return max(f.Relax(node, rows, forward.Row(node)), f.Relax(node, 0, none[:rows]))
		}
		return max(f.Relax(node, 0, backward.Row(node-rows)), f.Relax(node, rows, none[:cols]))
	})
}

// prim grows the tree from node 0. relax offers a new node's edges, and returns the greatest weight on the frontier.
func prim[T kernel.Float](n int, relax func(f kernel.Frontier[T], node int) T) []Edge {
	if n < 2 {
		return nil
	}
	frontier, tree, node := kernel.NewFrontier[T](n), make([]Edge, n-1), 0
	for step := range tree {
		peak := relax(frontier, node)
		var i, j int
		i, j, node = frontier.Take(peak)
		if peak == 0 {
			peak = 0 // never minus zero
		}
		tree[step] = Edge{float64(peak), int32(i), int32(j)}
	}
	sortEdges(tree)
	return tree
}

func sortEdges(edges []Edge) { slices.SortFunc(edges, compareEdges) }

// Weights returns the weights of edges.
func Weights[T kernel.Float](edges []Edge) []T {
	weights := make([]T, len(edges))
	for i, e := range edges {
		weights[i] = T(e.Weight)
	}
	return weights
}

// Decompose returns the ascending births and deaths of a matrix as for [Tree], and the tree in the births' order.
func Decompose[T kernel.Float](square []T, n int) (births, deaths []T, tree []Edge) {
	tree = Tree(square, n)
	deaths = make([]T, 0, n*(n-1)/2)
	for i := range n {
		deaths = append(deaths, square[i*n+i+1:(i+1)*n]...)
	}
	for _, e := range tree {
		deaths[kernel.CondensedIndex(n, int(e.I), int(e.J))] = T(math.Inf(1))
	}
	kernel.Sort(deaths)
	return Weights[T](tree), deaths[:len(deaths)-len(tree)], tree
}
