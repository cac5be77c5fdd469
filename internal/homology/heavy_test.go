package homology

import (
	"math"
	"slices"
	"testing"

	"github.com/connectome/connectome/internal/kernel"
	"github.com/connectome/connectome/internal/seed"
)

func TestHeavyTreeIsPrimsOrDeclines(t *testing.T) {
	testHeavyTree[float32](t)
	testHeavyTree[float64](t)
}

func testHeavyTree[T kernel.Float](t *testing.T) {
	const n, half = 2800, 1400
	rng := seed.Rand(5)
	square, weights := kernel.MatrixOf(make([]T, n*n), n, n), make([]T, 0, n*n/2)
	for _, c := range []struct {
		name             string
		bipartite, spans bool
		faint            func(i, j int) bool
	}{
		{"alike", false, true, func(int, int) bool { return false }},
		{"bipartite", true, true, func(int, int) bool { return false }},
		{"a faint node", false, false, func(i, j int) bool { return i == 9 || j == 9 }},
		{"two modules", false, false, func(i, j int) bool { return (i+j)%2 == 1 }},
	} {
		rows, first := n, func(node int) int { return node + 1 }
		if c.bipartite {
			rows, first = half, func(int) int { return half }
		}
		weights = weights[:0]
		for i := range rows {
			for j := first(i); j < n; j++ {
				w := T(math.Floor(5000 * rng.Float64())) // with many ties
				if c.faint(i, j) {
					w /= 2
				}
				weights = append(weights, w)
			}
		}
		var want []Edge
		if c.bipartite {
			forward, backward := kernel.MatrixOf(weights, half, half), kernel.MatrixOf(square.Data, half, half)
			kernel.Transpose(backward, forward)
			want = BipartiteTree(forward, backward)
		} else if c.spans {
			kernel.Expand(square, weights)
			want = Tree(square.Data, n)
		}
		for level := range kernel.Levels {
			if got := HeavyTree(weights, n, rows, first); !slices.Equal(got, want) {
				t.Errorf("%s, %T, %v: a tree of %d edges is not the %d wanted", c.name, weights, level, len(got), len(want))
			}
		}
	}
}
