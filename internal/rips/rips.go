// Package rips computes Vietoris-Rips persistence over Z/2, in dimensions 0 and 1.
//
// It is the persistent cohomology algorithm of de Silva, Morozov and Vejdemo-Johansson. Edges enter in order of length,
// and each carries the values that the living cocycles take on it. No triangle is stored: those that enter with an edge
// are its lune, the nodes already joined to both its ends, which is one AND of two rows of bits. Nearly all are skipped:
//
//   - Clearing: an edge that joins two components ends a bar of dimension 0, and starts no cocycle.
//   - Apparent pairs: an edge whose lune is not empty is paired at once with its first triangle.
//   - Two triangles on adjacent nodes of a lune differ by the boundary of a tetrahedron and by earlier triangles, so one
//     for each component of the lune is enough (Koyama, Mémoli, Robins and Turner).
//   - Past the enclosing radius the complex is a cone, so longer edges never enter.
//   - Triangles on whose edges every cocycle is 0 change nothing. While no cocycle lives, their edges are not even sorted.
package rips

import (
	"context"
	"errors"
	"math"
	"math/bits"
	"slices"

	"github.com/connectome/connectome/internal/diagram"
	"github.com/connectome/connectome/internal/homology"
	"github.com/connectome/connectome/internal/kernel"
)

// MaxNodes is the size of the largest graph.
const MaxNodes = 1 << 16

// ErrOutgrown says that the cocycles need more memory than they were given.
var ErrOutgrown = errors.New("the loops outgrew their memory")

// Memory estimates the bytes that [Persistence] holds, beside its input. It suffices for connectomes, which have about
// one loop for each node, and for independent random weights up to about 1,500 nodes.
func Memory(nodes int) int64 { return 24*int64(nodes)*int64(nodes) + 1<<20 }

// Persistence returns the diagrams of the given finite distances: those above the diagonal, row by row.
// Bars are ascending, and those of no length are left out. One bar of h0 is infinite, and none of h1.
// It returns [ErrOutgrown] rather than hold more than about memory bytes.
func Persistence(ctx context.Context, distances []float64, nodes int, memory int64) (h0, h1 diagram.Diagram, err error) {
	if nodes == 0 {
		return nil, nil, nil
	}
	order := newEdgeOrder(distances, nodes)
	f := filtration{
		graph: newGraph(nodes), labelled: newGraph(nodes), cocycles: newCocycles(),
		labels: make([]label, len(distances)), components: homology.NewComponents(nodes),
	}
	spare := memory - 9*int64(len(distances)) // an edge's place in the order, its label and its bits
	for bucket := range order.buckets {
		if f.cocycles.living == 0 && !slices.ContainsFunc(bucket, f.graph.emptyLune) {
			for _, e := range bucket {
				f.graph.join(e.ends())
			}
			continue
		}
		for _, e := range order.sorted(bucket) {
			if err := ctx.Err(); err != nil {
				return nil, nil, err
			}
			if f.add(e); f.cocycles.bytes > spare {
				return nil, nil, ErrOutgrown
			}
		}
	}
	slices.SortFunc(f.h1, diagram.Bar.Compare)
	return append(f.h0, diagram.Bar{Death: math.Inf(1)}), f.h1, nil
}

// A filtration is the complex on the edges added so far, and the bars that have ended.
type filtration struct {
	graph    *graph
	cocycles *cocycles
	// labels has one for each edge, in the order of the distances.
	labels []label
	// labelled has the edges whose labels are not known to be empty.
	labelled   *graph
	components homology.Components
	h0, h1     diagram.Diagram
}

func (f *filtration) add(e measuredEdge) {
	switch i, j := e.ends(); {
	case !f.graph.emptyLune(e.edge):
		if f.meetsCocycle(i, j) {
			f.fill(i, j, e.length)
		}
	case !f.components.Join(int32(i), int32(j)):
		f.setLabel(i, j, f.cocycles.start(e.length))
	case e.length > 0:
		f.h0 = append(f.h0, diagram.Bar{Death: e.length})
	}
	f.graph.join(e.ends())
}

// meetsCocycle reports whether a living cocycle is 1 on an edge from i or j to their lune.
func (f *filtration) meetsCocycle(i, j int) bool {
	for _, ends := range [2][2]int{{i, j}, {j, i}} {
		lune := f.graph.neighbours(ends[1])
		for w, word := range f.labelled.neighbours(ends[0]) {
			for word &= lune[w]; word != 0; word &= word - 1 {
				k := w<<6 + bits.TrailingZeros64(word)
				if f.cocycles.current(*f.label(ends[0], k)) != 0 {
					return true
				}
				f.labelled.part(ends[0], k)
			}
		}
	}
	return false
}

// fill adds the triangles on a new edge. The first extends each cocycle to the edge, and any other may end one.
func (f *filtration) fill(i, j int, length float64) {
	lune := f.graph.luneComponents(i, j)
	own := f.cocycles.sum(*f.label(i, lune[0]), *f.label(j, lune[0]))
	f.setLabel(i, j, own)
	for _, k := range lune[1:] {
		if birth, ended := f.cocycles.bound(own, *f.label(i, k), *f.label(j, k)); ended && birth < length {
			f.h1 = append(f.h1, diagram.Bar{Birth: birth, Death: length})
		}
	}
}

func (f *filtration) setLabel(i, j int, l label) {
	if l != 0 {
		*f.label(i, j) = l
		f.labelled.join(i, j)
	}
}

func (f *filtration) label(i, j int) *label {
	return &f.labels[kernel.CondensedIndex(len(f.components), min(i, j), max(i, j))]
}
