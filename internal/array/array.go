// Package array moves typed slices in and out of a store without copying them. It assumes a little-endian host.
package array

import (
	"context"
	"fmt"
	"math/bits"

	"github.com/connectome/connectome/internal/pages"
	"github.com/connectome/connectome/internal/raw"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// Element is a type that a stored array can hold.
type Element interface {
	float32 | float64 | uint8 | int32 | int64
}

// TypeOf returns the API's name for T.
func TypeOf[T Element]() pb.ElementType {
	switch any(T(0)).(type) {
	case float32:
		return pb.ElementType_ELEMENT_TYPE_FLOAT32
	case float64:
		return pb.ElementType_ELEMENT_TYPE_FLOAT64
	case uint8:
		return pb.ElementType_ELEMENT_TYPE_UINT8
	case int32:
		return pb.ElementType_ELEMENT_TYPE_INT32
	default:
		return pb.ElementType_ELEMENT_TYPE_INT64
	}
}

// Put stores values, which must not be changed afterwards. With no shape they are a vector.
func Put[T Element](ctx context.Context, s store.Putter, values []T, shape ...int) (*pb.Array, error) {
	blob, err := s.Put(ctx, raw.Bytes(values))
	if err != nil {
		return nil, err
	}
	if len(shape) == 0 {
		shape = []int{len(values)}
	}
	return Of[T](blob, shape...), nil
}

// Of describes a blob as an array of T.
func Of[T Element](blob *pb.Blob, shape ...int) *pb.Array {
	a := &pb.Array{Blob: blob, Type: TypeOf[T]()}
	for _, n := range shape {
		a.Shape = append(a.Shape, int64(n))
	}
	return a
}

// Len returns the number of elements, after checking that a holds T and that its shape fills its blob.
func Len[T Element](a *pb.Array) (int, error) {
	if a.GetType() != TypeOf[T]() {
		return 0, fmt.Errorf("the array holds %v, not %v", a.GetType(), TypeOf[T]())
	}
	size, overflow := uint64(raw.Size[T]()), uint64(0)
	for _, n := range a.GetShape() {
		var high uint64
		high, size = bits.Mul64(size, uint64(n))
		overflow |= high
	}
	if overflow != 0 || a.GetBlob().GetSize() < 0 || size != uint64(a.GetBlob().GetSize()) {
		return 0, fmt.Errorf("an array of shape %v does not fill %d bytes", a.GetShape(), a.GetBlob().GetSize())
	}
	return int(size) / raw.Size[T](), nil
}

// Get returns all of a, which must not be changed.
func Get[T Element](ctx context.Context, s store.Reader, a *pb.Array) ([]T, error) {
	n, err := Len[T](a)
	if err != nil {
		return nil, err
	}
	return Range[T](ctx, s, a, 0, n, nil)
}

// Range returns count elements of a from start, which must not be changed. They may be in buffer, if that is long enough.
func Range[T Element](ctx context.Context, s store.Reader, a *pb.Array, start, count int, buffer []T) ([]T, error) {
	if _, err := Len[T](a); err != nil {
		return nil, err
	}
	size := int64(raw.Size[T]())
	data, err := s.Read(ctx, a.GetBlob(), int64(start)*size, int64(count)*size, raw.Bytes(buffer))
	if err != nil || raw.IsAligned[T](data) {
		return raw.Values[T](data), err
	}
	// np.savez leaves its entries at any offset.
	if len(buffer) < count {
		buffer = pages.PreferHuge(make([]T, count))
	}
	copy(raw.Bytes(buffer), data)
	pages.Release(data)
	return buffer[:count], nil
}
