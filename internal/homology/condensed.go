package homology

import (
	"math"

	"github.com/connectome/connectome/internal/kernel"
	"github.com/connectome/connectome/internal/scratch"
)

// BirthsAndDeaths replaces the weights above the diagonal of n x n, row by row, with the ascending births and then the
// ascending deaths, and returns the two.
func BirthsAndDeaths[T kernel.Float](weights []T, n int) (births, deaths []T) {
	tree := HeavyTree(weights, n, n, func(node int) int { return node + 1 })
	if tree == nil {
		square := scratch.Borrow[T](n * n)
		kernel.Expand(kernel.MatrixOf(square, n, n), weights)
		tree = Tree(square, n)
		scratch.Return(square)
	}
	// The deaths at the front move to the places that the births leave.
	births, deaths = weights[:len(tree)], weights[len(tree):]
	gone := T(math.Inf(1))
	for _, e := range tree {
		weights[kernel.CondensedIndex(n, int(e.I), int(e.J))] = gone
	}
	next := 0
	for _, e := range tree {
		if at := kernel.CondensedIndex(n, int(e.I), int(e.J)); at >= len(births) {
			for births[next] == gone {
				next++
			}
			weights[at] = births[next]
			next++
		}
	}
	copy(births, Weights[T](tree))
	kernel.Sort(deaths)
	return births, deaths
}
