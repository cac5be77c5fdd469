package topology

import (
	"context"
	"io"
	"slices"
	"unsafe"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/homology"
	"github.com/connectome/connectome/internal/kernel"
	"github.com/connectome/connectome/internal/raw"
	"github.com/connectome/connectome/internal/scratch"
	"github.com/connectome/connectome/internal/sorted"
	"github.com/connectome/connectome/internal/store"
	"github.com/connectome/connectome/internal/wasserstein"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// putVector stores values: in memory if the store keeps blobs there, unless they are to spill.
func putVector[T kernel.Float](ctx context.Context, s store.Store, values []T, spill bool) (*pb.Array, error) {
	if !spill {
		return array.Put(ctx, s, values)
	}
	blob, err := store.Fill(ctx, s, func(w io.Writer) error {
		_, err := w.Write(raw.Bytes(values))
		return err
	})
	return array.Of[T](blob, len(values)), err
}

// outputBuffer returns the memory for count values that are to be stored, with room for a run's fences.
// The caller must call done, which frees it if the store has no use for it.
func outputBuffer[T kernel.Float](count int, spill bool) (buffer []T, done func()) {
	if !spill {
		return scratch.FromSlab[T](count + sorted.Blocks(count))[:count], func() {}
	}
	buffer = scratch.Borrow[T](count)
	return buffer, func() { scratch.Return(buffer) }
}

// putRun sorts and stores values, which come from [outputBuffer].
func putRun[T kernel.Float](ctx context.Context, s store.Store, values []T, spill bool) (run *pb.Run, err error) {
	kernel.Sort(values)
	run = &pb.Run{Count: int64(len(values)), Packed: spill}
	if spill {
		run.Blob, err = store.Fill(ctx, s, func(w io.Writer) error { return sorted.WritePacked(w, values) })
	} else {
		run.Blob, err = s.Put(ctx, sorted.Plain(values))
	}
	return run, err
}

const edgeSize = int64(unsafe.Sizeof(homology.Edge{}))

func putForest(ctx context.Context, s store.Store, forest []homology.Edge) (*pb.Blob, error) {
	return s.Put(ctx, unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(forest))), int64(len(forest))*edgeSize))
}

// getForest returns edges that must not be changed.
func getForest(ctx context.Context, s store.Reader, blob *pb.Blob) ([]homology.Edge, error) {
	if blob.GetSize() == 0 {
		return nil, nil
	}
	data, err := store.ReadAll(ctx, s, blob)
	words := raw.Values[int64](data)
	return unsafe.Slice((*homology.Edge)(unsafe.Pointer(unsafe.SliceData(words))), len(words)/2), err
}

func shapeOf(q *pb.Sequence) wasserstein.Shape {
	if q.GetZeros() == 0 {
		return wasserstein.Shape{Count: q.GetCount()}
	}
	return wasserstein.Shape{Count: q.GetCount(), ZerosAt: q.GetZerosAt(), Zeros: q.GetZeros()}
}

func runsOf(ctx context.Context, s store.Reader, q *pb.Sequence) (runs []sorted.Run) {
	for _, run := range q.GetRuns() {
		runs = append(runs, sorted.Run{
			Count: run.GetCount(), Packed: run.GetPacked(), Size: run.GetBlob().GetSize(),
			Read: func(offset, length int64, buffer []byte) ([]byte, error) {
				return s.Read(ctx, run.GetBlob(), offset, length, buffer)
			},
		})
	}
	return runs
}

// readerMemory returns the most bytes that reading q holds.
func readerMemory(q *pb.Sequence) int64 {
	var count, size int64
	for _, run := range q.GetRuns() {
		count, size = count+run.GetCount(), size+run.GetBlob().GetSize()
	}
	return sorted.ReaderMemory(len(q.GetRuns()), count, size) + 2*(q.GetForest().GetSize()+q.GetWithout().GetSize())
}

func sequencesOf(ctx context.Context, s store.Reader, descriptions ...*pb.Sequence) (sequences []wasserstein.Sequence) {
	for _, q := range descriptions {
		open := openSequence[float64]
		if q.GetType() == pb.ElementType_ELEMENT_TYPE_FLOAT32 {
			open = openSequence[float32]
		}
		sequences = append(sequences, wasserstein.Sequence{
			Shape: shapeOf(q),
			Open:  func(passed int64) (wasserstein.Source, error) { return open(ctx, s, q, passed) },
		})
	}
	return sequences
}

func openSequence[T kernel.Float](ctx context.Context, s store.Reader, q *pb.Sequence, passed int64) (wasserstein.Source, error) {
	if q.GetForest() != nil {
		forest, err := getForest(ctx, s, q.GetForest())
		if err != nil {
			return nil, err
		}
		source := forestSource(forest[passed:])
		return &source, nil
	}
	tree, err := getForest(ctx, s, q.GetWithout())
	if err != nil {
		return nil, err
	}
	removed := homology.Weights[T](tree)
	if q.GetSparse() {
		removed = slices.DeleteFunc(removed, func(w T) bool { return w == 0 })
	}
	return sorted.NewReader(runsOf(ctx, s, q), removed, passed)
}

type forestSource []homology.Edge

func (f *forestSource) Fill(dst []float64) error {
	for i, e := range (*f)[:len(dst)] {
		dst[i] = e.Weight
	}
	*f = (*f)[len(dst):]
	return nil
}
