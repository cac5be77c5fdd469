// Package series reads a [pb.Series] in bounded memory.
package series

import (
	"context"
	"io"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/raw"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// blockLength is the most values that are read at once.
const blockLength = 1 << 19

// Len returns the number of values, the zeros that are left out included.
func Len(s *pb.Series) int64 {
	n := s.GetZeros()
	for _, chunk := range s.GetChunks() {
		n += chunk.GetShape()[0]
	}
	return n
}

// IsFloat32 reports whether the series has values, and all are float32.
func IsFloat32(s *pb.Series) bool {
	for _, chunk := range s.GetChunks() {
		if chunk.GetType() != array.TypeOf[float32]() {
			return false
		}
	}
	return len(s.GetChunks()) > 0
}

// Walk visits the values in blocks, in order, with the index of each block's first. It passes over the zeros that are
// left out. A block must not be changed or kept.
func Walk[T float32 | float64](ctx context.Context, r store.Reader, s *pb.Series, visit func(start int64, block []T) error) error {
	var passed int64 // of the stored values
	buffer := make([]T, min(blockLength, Len(s)-s.GetZeros()))
	for _, chunk := range s.GetChunks() {
		for at, length := int64(0), chunk.GetShape()[0]; at < length; {
			start, count := passed+s.GetZeros(), min(blockLength, length-at)
			if passed < s.GetZerosAt() {
				start, count = passed, min(count, s.GetZerosAt()-passed)
			}
			block, err := Range(ctx, r, chunk, int(at), buffer[:count])
			if err == nil {
				err = visit(start, block)
			}
			if err != nil {
				return err
			}
			at, passed = at+count, passed+count
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// Range returns len(buffer) elements of a from start, widened if need be. They may be in buffer, and must not be changed.
func Range[T float32 | float64](ctx context.Context, r store.Reader, a *pb.Array, start int, buffer []T) ([]T, error) {
	if a.GetType() == array.TypeOf[T]() {
		return array.Range(ctx, r, a, start, len(buffer), buffer)
	}
	narrow, err := array.Range[float32](ctx, r, a, start, len(buffer), nil)
	for i, v := range narrow {
		buffer[i] = T(v)
	}
	return buffer, err
}

// Values returns a copy of all the values.
func Values(ctx context.Context, r store.Reader, s *pb.Series) ([]float64, error) {
	values := make([]float64, Len(s))
	return values, Walk(ctx, r, s, func(start int64, block []float64) error {
		copy(values[start:], block)
		return nil
	})
}

// Write writes the bytes of all the values.
func Write[T float32 | float64](ctx context.Context, w io.Writer, r store.Reader, s *pb.Series) error {
	var written int64
	zeros := make([]T, min(blockLength, s.GetZeros()))
	put := func(start int64, block []T) error {
		for ; written < start; written += min(start-written, blockLength) {
			if err := ctx.Err(); err != nil {
				return err
			}
			if _, err := w.Write(raw.Bytes(zeros[:min(start-written, blockLength)])); err != nil {
				return err
			}
		}
		written += int64(len(block))
		_, err := w.Write(raw.Bytes(block))
		return err
	}
	if err := Walk(ctx, r, s, put); err != nil {
		return err
	}
	return put(Len(s), nil)
}
