package surrogates

import (
	"context"
	"slices"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/circuit"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// PutScaling stores s as two rows.
func PutScaling(ctx context.Context, blobs store.Putter, s circuit.Scaling) (*pb.Array, error) {
	return array.Put(ctx, blobs, slices.Concat(s.Means, s.Deviations), 2, len(s.Means))
}

// GetScaling reads what [PutScaling] stored.
func GetScaling(ctx context.Context, blobs store.Reader, a *pb.Array) (circuit.Scaling, error) {
	rows, err := Rows(ctx, blobs, a)
	if err != nil {
		return circuit.Scaling{}, err
	}
	return circuit.Scaling{Means: rows[0], Deviations: rows[1]}, nil
}

// Rows returns the slices of a float64 array along its first axis.
func Rows(ctx context.Context, blobs store.Reader, a *pb.Array) ([][]float64, error) {
	values, err := array.Get[float64](ctx, blobs, a)
	if err != nil {
		return nil, err
	}
	return slices.Collect(slices.Chunk(values, len(values)/int(a.GetShape()[0]))), nil
}
