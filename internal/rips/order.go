package rips

import (
	"math"
	"slices"

	"github.com/connectome/connectome/internal/kernel"
)

// An edge holds its smaller node in the high half.
type edge uint32

func (e edge) ends() (i, j int) { return int(e >> 16), int(e & 0xffff) }

type measuredEdge struct {
	length float64
	edge
}

// row returns the distances from i to the nodes after it.
func row(distances []float64, nodes, i int) []float64 {
	return distances[kernel.CondensedIndex(nodes, i, i+1):][:nodes-1-i]
}

// An edgeOrder holds the edges up to the enclosing radius in buckets of rising length, each sorted only on demand.
type edgeOrder struct {
	distances []float64
	nodes     int
	edges     []edge
	// ends says where each bucket stops in edges.
	ends     []uint32
	measured []measuredEdge
}

func newEdgeOrder(distances []float64, nodes int) *edgeOrder {
	least, radius := lengthRange(distances, nodes)
	last := min(len(distances)/8, 1<<15)
	scale := float64(last) / (radius - least)
	if !(scale <= math.MaxFloat64) {
		scale = 0
	}
	next := make([]uint32, last+1)
	for _, d := range distances {
		if d <= radius {
			next[int((d-least)*scale)]++
		}
	}
	var count uint32
	for b, size := range next {
		next[b], count = count, count+size
	}
	edges := make([]edge, count)
	for i := range nodes - 1 {
		first := edge(i<<16 | (i + 1))
		for j, d := range row(distances, nodes, i) {
			if d <= radius {
				place := &next[int((d-least)*scale)]
				edges[*place] = first + edge(j)
				*place++
			}
		}
	}
	return &edgeOrder{distances: distances, nodes: nodes, edges: edges, ends: next}
}

// lengthRange returns the least distance and the enclosing radius: the least within which one node reaches all.
func lengthRange(distances []float64, nodes int) (least, radius float64) {
	least = math.Inf(1)
	reach := make([]float64, nodes)
	for i := range nodes - 1 {
		own, others := reach[i], reach[i+1:]
		for j, d := range row(distances, nodes, i) { // these branches are rarely taken, and beat min and max
			if d < least {
				least = d
			}
			if d > own {
				own = d
			}
			if d > others[j] {
				others[j] = d
			}
		}
		reach[i] = own
	}
	return least, slices.Min(reach)
}

func (o *edgeOrder) buckets(yield func([]edge) bool) {
	var start uint32
	for _, end := range o.ends {
		if end > start && !yield(o.edges[start:end]) {
			return
		}
		start = end
	}
}

// sorted returns a bucket in order of length, then of nodes. The slice lasts until the next call.
func (o *edgeOrder) sorted(bucket []edge) []measuredEdge {
	o.measured = slices.Grow(o.measured[:0], len(bucket))
	for _, e := range bucket {
		i, j := e.ends()
		o.measured = append(o.measured, measuredEdge{o.distances[kernel.CondensedIndex(o.nodes, i, j)], e})
	}
	slices.SortFunc(o.measured, func(a, b measuredEdge) int {
		if a.length < b.length || a.length == b.length && a.edge < b.edge {
			return -1
		}
		return 1
	})
	return o.measured
}
