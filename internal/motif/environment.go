package motif

import (
	"math"
	"math/bits"
	"math/cmplx"
	"math/rand/v2"
	"slices"
)

// The size of the paper's two data sets.
const (
	Features = 31
	Classes  = 4
)

// Environment draws one example: it fills in the [Features] of row, and returns its class.
type Environment func(row []float32) int

// BinaryTree returns the hierarchical data. The features are the nodes of a tree of five levels, in heap order. The root
// picks a child by its sign. From there +1 passes to the left child with probability 0.7, and otherwise to the right.
// All else is -1. The class is the node that is +1 on the third level.
func BinaryTree(rng *rand.Rand) Environment {
	return func(row []float32) (class int) {
		for i := range row {
			row[i] = -1
		}
		node := 2
		if rng.IntN(2) == 0 {
			row[0], node = 1, 1
		}
		for ; node < Features; node = 2*node + 1 + oneIf(rng.Float64() >= 0.7) {
			if row[node] = 1; node >= 3 && node <= 6 {
				class = node - 3
			}
		}
		return class
	}
}

// clusterStarts bounds the four groups of features.
var clusterStarts = [Classes + 1]int{0, 8, 15, 24, Features}

// IndependentClusters returns data with one row for each class: its group of features has the values of a random graph's
// nodes, and all else is -1.
func IndependentClusters(rng *rand.Rand) Environment {
	var points [Features]complex128
	for class := range Classes {
		for i := clusterStarts[class]; i < clusterStarts[class+1]; i++ {
			centre := complex(float64(1+50*(class/2)), float64(1+50*(class%2)))
			points[i] = centre + complex(rng.NormFloat64(), rng.NormFloat64())*2*math.Sqrt2
		}
	}
	values := nodeValues(points[:])
	return func(row []float32) int {
		class := rng.IntN(Classes)
		for i := range row {
			row[i] = -1
		}
		copy(row[clusterStarts[class]:], values[clusterStarts[class]:clusterStarts[class+1]])
		return class
	}
}

// nodeValues joins each point to all later ones, thins the edges out by length, and counts each point's ancestors, or 1.
func nodeValues(points []complex128) []float32 {
	type edge struct {
		from, to int
		length   float64
	}
	var edges []edge
	shortest, longest := math.Inf(1), 0.0
	for i := range points {
		for j := i + 1; j < len(points); j++ {
			length := cmplx.Abs(points[i] - points[j])
			edges, shortest, longest = append(edges, edge{i, j, length}), min(shortest, length), max(longest, length)
		}
	}
	const passes = 15
	for pass := range passes {
		limit := shortest + (longest-shortest)*float64(pass)/(passes-1)
		// The edge after a dropped one is passed over, as in the authors' code. Otherwise only the shortest would be left.
		for i := 0; i < len(edges); i++ {
			if edges[i].length > limit {
				edges = slices.Delete(edges, i, i+1)
			}
		}
	}
	ancestors, values := make([]uint64, len(points)), make([]float32, len(points))
	for _, e := range edges { // by source, so a source's own ancestors are complete
		ancestors[e.to] |= ancestors[e.from] | 1<<e.from
	}
	for i := range values {
		values[i] = float32(max(1, bits.OnesCount64(ancestors[i])))
	}
	return values
}
