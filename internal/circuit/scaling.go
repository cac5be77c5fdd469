package circuit

import (
	"math"
	"slices"

	"github.com/connectome/connectome/internal/kernel"
)

// moments sums values as offsets from one of them, so that nothing cancels, and a constant's spread is exactly 0.
type moments struct{ origin, sum, squares float64 }

func (m moments) with(value float64) moments {
	offset := value - m.origin
	return moments{m.origin, m.sum + offset, m.squares + offset*offset}
}

// of returns the mean of the n values, and the sum of their squared deviations from it.
func (m moments) of(n int) (mean, spread float64) {
	return m.origin + m.sum/float64(n), m.squares - m.sum*m.sum/float64(n)
}

// Scaling standardises the columns of a matrix.
type Scaling struct{ Means, Deviations []float64 }

// ScalingOf returns the columns' means and n-1 deviations. A constant column has the deviation 1, so it is only shifted.
func ScalingOf[T kernel.Float](values []T, columns int) Scaling {
	all := make([]moments, columns)
	for j := range all {
		all[j].origin = float64(values[j])
	}
	for row := range slices.Chunk(values, columns) {
		for j, v := range row {
			all[j] = all[j].with(float64(v))
		}
	}
	s, n := Scaling{make([]float64, columns), slices.Repeat([]float64{1}, columns)}, len(values)/columns
	for j, m := range all {
		var spread float64
		if s.Means[j], spread = m.of(n); spread > 0 {
			s.Deviations[j] = math.Sqrt(spread / float64(n-1))
		}
	}
	return s
}

// Standardise returns values less their columns' means, over their deviations.
func Standardise[T kernel.Float](values []T, s Scaling) []float32 {
	scores := make([]float32, 0, len(values))
	for row := range slices.Chunk(values, len(s.Means)) {
		for j, v := range row {
			scores = append(scores, float32((float64(v)-s.Means[j])/s.Deviations[j]))
		}
	}
	return scores
}
