package rips

import (
	"cmp"
	"context"
	"math"
	"slices"
)

// ShortestPaths replaces each of the lengths above the diagonal with that of the shortest path between its ends.
// No length may be negative. It holds a square matrix meanwhile.
//
// It is Floyd and Warshall's algorithm, less the detours that are longer than every distance from their start.
func ShortestPaths(ctx context.Context, lengths []float64, nodes int) error {
	square := make([]float64, nodes*nodes)
	from := func(i int) []float64 { return square[i*nodes:][:nodes] }
	for i := range nodes - 1 {
		for j, d := range row(lengths, nodes, i) {
			square[i*nodes+i+1+j], square[(i+1+j)*nodes+i] = d, d
		}
	}
	reach, nextSurvey := make([]float64, nodes), 0
	var diameter float64
	var legs []leg
	for via := range nodes {
		if err := ctx.Err(); err != nil {
			return err
		}
		if via == nextSurvey { // an old reach is only too long, and it falls ever more slowly
			for i := range reach {
				reach[i] = slices.Max(from(i))
			}
			diameter, nextSurvey = slices.Max(reach), via+via/2+4
		}
		legs = usefulLegs(legs[:0], from(via), via, diameter)
		for _, in := range legs {
			distances := from(in.node)
			for _, out := range legs {
				detour := in.length + out.length
				if detour >= reach[in.node] {
					break
				}
				if detour < distances[out.node] {
					distances[out.node] = detour
				}
			}
		}
	}
	for i := range nodes - 1 {
		copy(row(lengths, nodes, i), from(i)[i+1:])
	}
	return nil
}

// A leg is half of a detour.
type leg struct {
	length float64
	node   int
}

// usefulLegs appends the legs from via that can be part of a detour shorter than limit, in ascending order.
func usefulLegs(legs []leg, distances []float64, via int, limit float64) []leg {
	shortest := math.Inf(1)
	for node, d := range distances {
		if d < shortest && node != via {
			shortest = d
		}
	}
	for node, d := range distances {
		if d+shortest < limit && node != via {
			legs = append(legs, leg{d, node})
		}
	}
	slices.SortFunc(legs, func(a, b leg) int { return cmp.Compare(a.length, b.length) })
	return legs
}
