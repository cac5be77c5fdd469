// Package store keeps the arrays and results that jobs and tasks hand to each other.
//
// A durable store names a blob by its contents and verifies what it reads. [Transient] serves one local job, and does neither.
package store

import (
	"context"
	"errors"
	"fmt"
	"io"

	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// ErrLost is wrapped by the errors for a blob that is missing or damaged. Whatever made the blob can make it again.
var ErrLost = errors.New("missing or damaged")

// Putter stores blobs.
type Putter interface {
	// Put stores data, which the caller must not change afterwards: the store may keep the slice itself.
	Put(ctx context.Context, data []byte) (*pb.Blob, error)
}

// Reader reads blobs.
type Reader interface {
	// Read returns length bytes of blob from offset. They must not be changed: they are either the store's own or in
	// buffer, which may be nil and is used if it has the capacity.
	Read(ctx context.Context, blob *pb.Blob, offset, length int64, buffer []byte) ([]byte, error)
}

// Store is safe for concurrent use.
type Store interface {
	Putter
	Reader
	// Create starts a blob that is never held in memory.
	Create(ctx context.Context) (Writer, error)
	// Release says that this job will not read the blobs again. A store that keeps results for reuse ignores it.
	Release(blobs ...*pb.Blob)
}

// Writer is a blob in the making. The caller must Abort it, which does nothing after Commit.
type Writer interface {
	io.Writer
	Commit() (*pb.Blob, error)
	Abort()
}

// ReadAll returns the whole of blob, which must not be changed.
func ReadAll(ctx context.Context, r Reader, blob *pb.Blob) ([]byte, error) {
	return r.Read(ctx, blob, 0, blob.GetSize(), nil)
}

// Copy writes blob to w in bounded memory.
func Copy(ctx context.Context, w io.Writer, r Reader, blob *pb.Blob) error {
	buffer := make([]byte, min(blob.GetSize(), 16*BlockSize))
	for offset := int64(0); offset < blob.GetSize(); offset += int64(len(buffer)) {
		data, err := r.Read(ctx, blob, offset, min(int64(len(buffer)), blob.GetSize()-offset), buffer)
		if err != nil {
			return err
		}
		if _, err := w.Write(data); err != nil {
			return err
		}
	}
	return nil
}

// Fill stores what fill writes, without holding it in memory.
func Fill(ctx context.Context, s Store, fill func(io.Writer) error) (*pb.Blob, error) {
	w, err := s.Create(ctx)
	if err != nil {
		return nil, err
	}
	defer w.Abort()
	if err := fill(w); err != nil {
		return nil, err
	}
	return w.Commit()
}

func checkRange(blob *pb.Blob, offset, length int64) error {
	if offset < 0 || length < 0 || length > blob.GetSize()-offset {
		return fmt.Errorf("blob %s has %d bytes, not %d from %d", blob.GetDigest(), blob.GetSize(), length, offset)
	}
	return nil
}

func lost(blob *pb.Blob) error { return fmt.Errorf("blob %s is %w", blob.GetDigest(), ErrLost) }

func sized(buffer []byte, length int64) []byte {
	if int64(cap(buffer)) < length {
		return make([]byte, length)
	}
	return buffer[:length]
}
