// Package homology splits a graph's edges into births, the maximum spanning tree, and deaths, the rest.
//
// Of two equally heavy edges, that with the lesser (I, J) counts as the heavier. So the tree is unique, and is also the
// tree of the union of the forests of any parts that cover the graph. Trees and forests are listed lightest edge first.
package homology

import (
	"math"
	"slices"

	"github.com/connectome/connectome/internal/kernel"
	"github.com/connectome/connectome/internal/rank"
)

// Edge joins the nodes I < J, which are below 1<<30.
type Edge struct {
	Weight float64
	I, J   int32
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
// numbered after the rows. backward holds the transpose, row by row.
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
	return sortedEdges(tree)
}

// sortedEdges returns a copy of edges, lightest first.
func sortedEdges(edges []Edge) []Edge {
	// A pair behind this bit reads as a positive float64, and those sort as their bits do.
	const exponent, nodeMask = 1 << 61, 1<<30 - 1
	var pairs []float64
	ordered := make([]Edge, 0, len(edges))
	for _, tied := range new(rank.Sorter[float64]).Ties(Weights[float64](edges)) {
		if len(tied) == 1 {
			ordered = append(ordered, edges[tied[0]])
			continue
		}
		pairs = slices.Grow(pairs[:0], len(tied))
		for _, k := range tied {
			pairs = append(pairs, math.Float64frombits(exponent|uint64(edges[k].I)<<30|uint64(edges[k].J)))
		}
		kernel.Sort(pairs)
		for _, pair := range slices.Backward(pairs) {
			bits := math.Float64bits(pair)
			ordered = append(ordered, Edge{edges[tied[0]].Weight, int32(bits >> 30 & nodeMask), int32(bits & nodeMask)})
		}
	}
	return ordered
}

// Weights returns the weights of edges.
func Weights[T kernel.Float](edges []Edge) []T {
	weights := make([]T, len(edges))
	for i, e := range edges {
		weights[i] = T(e.Weight)
	}
	return weights
}
