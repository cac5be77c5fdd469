package diagram

import (
	"math"
	"slices"
	"sync"

	"github.com/connectome/connectome/internal/kernel"
)

// The directions are sorted eight at a time, in sheaves. Those that fill the last sheaf are 0, and add nothing.
const (
	directions = 50
	lanes      = len(kernel.Octet{})
	sheaves    = (directions + lanes - 1) / lanes
)

// A sheaf has the cosines, the sines and their sums, each for eight directions.
type sheaf struct{ axes, diagonal []float64 }

// compass returns the directions, at the angles pi/2 + i*pi/50. Turning one round changes no distance, so each is made
// to point up the diagonal.
var compass = sync.OnceValue(func() (all [sheaves]sheaf) {
	for s := range all {
		all[s] = sheaf{make([]float64, 2*lanes), make([]float64, lanes)}
	}
	for i := range directions {
		sin, cos := math.Sincos(math.Pi/2 + float64(i)*math.Pi/directions)
		sign, s, k := math.Copysign(1, cos+sin), all[i/lanes], i%lanes
		s.axes[k], s.axes[lanes+k], s.diagonal[k] = sign*cos, sign*sin, sign*(cos+sin)
	}
	return all
})

// SlicesMemory returns the bytes in the [Slices] of that many bars.
func SlicesMemory(bars int) int64 { return int64(8 * (sheaves*lanes + 1) * bars) }

// Slices is a diagram's projections on 50 directions.
type Slices struct {
	// projections has one row for each bar, and ascending columns.
	projections [sheaves][]kernel.Octet
	// midpoints are the bars' nearest points on the diagonal, descending.
	midpoints []float64
}

var columnPairs = sync.Pool{New: func() any { return new([2]kernel.Columns) }}

// Slice prepares d for [Slices.Distance].
func Slice(d Diagram) (s Slices) {
	bars := d.finite()
	s.midpoints = make([]float64, len(bars))
	for i, b := range bars {
		s.midpoints[i] = b.midpoint()
	}
	kernel.Sort(s.midpoints)
	slices.Reverse(s.midpoints)

	room := columnPairs.Get().(*[2]kernel.Columns)
	defer columnPairs.Put(room)
	columns, points := &room[0], kernel.MatrixOf(bars.Rows(), len(bars), 2)
	columns.Resize(len(bars))
	for i, sheaf := range compass() {
		kernel.Multiply(columns.Top(len(bars)), points, kernel.MatrixOf(sheaf.axes, 2, lanes))
		columns.Sort()
		s.projections[i] = slices.Clone(columns.Rows)
	}
	return s
}

// Distance returns the sliced Wasserstein distance: each diagram is joined with the other's nearest points on the
// diagonal, and the 1-norm between their sorted projections is averaged over the directions.
func (s Slices) Distance(other Slices) float64 {
	room := columnPairs.Get().(*[2]kernel.Columns)
	defer columnPairs.Put(room)
	a, b := &room[0], &room[1]
	a.Resize(len(s.midpoints) + len(other.midpoints))
	b.Resize(len(a.Rows))
	var sum float64
	for i, sheaf := range compass() {
		join(a, s.projections[i], other.midpoints, sheaf)
		join(b, other.projections[i], s.midpoints, sheaf)
		for _, distance := range kernel.ColumnDistances(a.Rows, b.Rows) {
			sum += distance
		}
	}
	return sum / directions
}

func join(c *kernel.Columns, projections []kernel.Octet, midpoints []float64, s sheaf) {
	n := len(midpoints)
	kernel.Multiply(c.Top(n), kernel.MatrixOf(midpoints, n, 1), kernel.MatrixOf(s.diagonal, 1, lanes))
	copy(c.Rows[n:], projections)
	c.Merge()
}
