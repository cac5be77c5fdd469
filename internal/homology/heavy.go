package homology

import (
	"math"

	"github.com/connectome/connectome/internal/kernel"
)

// minHeavyNodes is the size from which one pass and a sort cost less than Prim's algorithm.
const minHeavyNodes = 2000

// HeavyTree returns the maximum spanning tree of n nodes if their heaviest few edges span them, as they do where all
// nodes are alike. Otherwise it returns nil, and mostly within the first rows.
//
// weights holds the edges from each of the first rows nodes in turn, to all the nodes from first(node) on.
func HeavyTree[T kernel.Float](weights []T, n, rows int, first func(node int) int) []Edge {
	if n < minHeavyNodes {
		return nil
	}
	// A random graph is connected from n ln(n) / 2 edges on.
	wanted := int(float64(n) * (math.Log(float64(n))/2 + 2.5))
	if len(weights) < 100*wanted {
		return nil
	}
	limit := weightBelow(weights, wanted)
	edges, reached := make([]Edge, 0, 2*wanted), make([]bool, n)
	for i := range rows {
		start := first(i)
		row := weights[:n-start]
		weights = weights[len(row):]
		for j := kernel.FirstAbove(row, limit); j < len(row); j += 1 + kernel.FirstAbove(row[j+1:], limit) {
			if len(edges) == cap(edges) {
				return nil
			}
			edges = append(edges, Edge{float64(row[j]), int32(i), int32(start + j)})
			reached[i], reached[start+j] = true, true
		}
		if !reached[i] {
			return nil
		}
	}
	if tree := Forest(n, edges); len(tree) == n-1 {
		return append([]Edge(nil), tree...) // without the room of the other edges
	}
	return nil
}

// weightBelow estimates the weight that count others exceed.
func weightBelow[T kernel.Float](weights []T, count int) T {
	const above, piece = 96, 16 // pieces spare the sample most of its cache misses
	step := count * piece / above
	sample := make([]T, 0, len(weights)/step*piece)
	for ; len(weights) >= step; weights = weights[step:] {
		sample = append(sample, weights[:piece]...)
	}
	kernel.Sort(sample)
	return sample[len(sample)-above]
}
