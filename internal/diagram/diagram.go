// Package diagram compares persistence diagrams.
//
// Each method has a form that a diagram is put in once, and a distance between two such forms. Every distance is exactly
// 0 between equal diagrams, and the same to the bit in either order. [Bottleneck] and [Wasserstein] match infinite bars
// with each other, and are infinite if the counts differ. The other methods leave those bars out.
package diagram

import (
	"cmp"
	"math"
	"slices"
)

// Bar is the life of one feature. Birth is finite, and Death is no less.
type Bar struct{ Birth, Death float64 }

// Compare orders bars by birth, then by death.
func (b Bar) Compare(other Bar) int {
	return cmp.Or(cmp.Compare(b.Birth, other.Birth), cmp.Compare(b.Death, other.Death))
}

// Persistence returns the bar's length.
func (b Bar) Persistence() float64 { return b.Death - b.Birth }

func (b Bar) midpoint() float64 { return (b.Birth + b.Death) / 2 }

func (b Bar) infinite() bool { return math.IsInf(b.Death, 1) }

// Diagram is a multiset of bars.
type Diagram []Bar

// FromRows returns the diagram of the given rows of (birth, death).
func FromRows(rows []float64) Diagram {
	d := make(Diagram, len(rows)/2)
	for i := range d {
		d[i] = Bar{rows[2*i], rows[2*i+1]}
	}
	return d
}

// Rows returns the bars as rows of (birth, death).
func (d Diagram) Rows() []float64 {
	rows := make([]float64, 0, 2*len(d))
	for _, b := range d {
		rows = append(rows, b.Birth, b.Death)
	}
	return rows
}

// finite returns a copy of the finite bars.
func (d Diagram) finite() Diagram { return slices.DeleteFunc(slices.Clone(d), Bar.infinite) }

// compare is a total order, which puts the two sides of a sum in a fixed place.
func (d Diagram) compare(other Diagram) int {
	if len(d) != len(other) {
		return cmp.Compare(len(d), len(other))
	}
	return slices.CompareFunc(d, other, Bar.Compare)
}
