package surrogates

import (
	"context"
	"math"
	"slices"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// Scaling standardises the columns of a matrix.
type Scaling struct{ Means, Deviations []float64 }

// ScalingOf returns the columns' means and n-1 deviations. A constant column has the deviation 1, so it is only shifted.
func ScalingOf[T array.Element](values []T, columns int) Scaling {
	sums, squares := make([]float64, columns), make([]float64, columns)
	for row := range slices.Chunk(values, columns) {
		for j, v := range row {
			offset := float64(v) - float64(values[j]) // from the first row, so that nothing cancels
			sums[j], squares[j] = sums[j]+offset, squares[j]+offset*offset
		}
	}
	s, n := Scaling{make([]float64, columns), slices.Repeat([]float64{1}, columns)}, float64(len(values)/columns)
	for j, sum := range sums {
		s.Means[j] = float64(values[j]) + sum/n
		if spread := squares[j] - sum*sum/n; spread > 0 {
			s.Deviations[j] = math.Sqrt(spread / (n - 1))
		}
	}
	return s
}

// Standardise returns values less their columns' means, over their deviations.
func Standardise[T array.Element](values []T, s Scaling) []float32 {
	scores := make([]float32, 0, len(values))
	for row := range slices.Chunk(values, len(s.Means)) {
		for j, v := range row {
			scores = append(scores, float32((float64(v)-s.Means[j])/s.Deviations[j]))
		}
	}
	return scores
}

// Put stores s as two rows.
func (s Scaling) Put(ctx context.Context, blobs store.Putter) (*pb.Array, error) {
	return array.Put(ctx, blobs, slices.Concat(s.Means, s.Deviations), 2, len(s.Means))
}

// GetScaling reads what [Scaling.Put] stored.
func GetScaling(ctx context.Context, blobs store.Reader, a *pb.Array) (Scaling, error) {
	rows, err := Rows(ctx, blobs, a)
	if err != nil {
		return Scaling{}, err
	}
	return Scaling{rows[0], rows[1]}, nil
}

// Rows returns the slices of a float64 array along its first axis.
func Rows(ctx context.Context, blobs store.Reader, a *pb.Array) ([][]float64, error) {
	values, err := array.Get[float64](ctx, blobs, a)
	if err != nil {
		return nil, err
	}
	return slices.Collect(slices.Chunk(values, len(values)/int(a.GetShape()[0]))), nil
}
