// Package store keeps the arrays and results that jobs and tasks hand to each other.
//
// A durable store names a blob by its contents and verifies what it reads. [Transient] serves one local job, and does neither.
package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"time"

	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// The causes that a store's errors may wrap.
var (
	// ErrLost is for a blob that is missing or damaged. Whatever made the blob can make it again.
	ErrLost = errors.New("missing or damaged")
	// ErrUnreachable is for a failure that waiting may cure.
	ErrUnreachable = errors.New("the store is out of reach")
	// ErrFull is for a write that the disk has no room for.
	ErrFull = errors.New("the disk is full")
)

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

// Durable is a store that names blobs by their contents, and outlives its process.
type Durable interface {
	Store
	// Has reports whether the blob is present at its full length. Only Read finds subtler damage, and then it removes
	// the blob, so that Has tells the truth from there on.
	Has(ctx context.Context, blob *pb.Blob) (bool, error)
}

// Managed is a durable store as its owner sees it.
type Managed interface {
	Durable
	// Free returns how many more bytes fit.
	Free() int64
	// List yields the blobs and the remains of unfinished ones, and nothing else that may lie among them.
	List(ctx context.Context) iter.Seq2[Entry, error]
	// Delete removes what List yielded.
	Delete(ctx context.Context, entry Entry) error
	// Enrol records that a cluster keeps blobs here, under its id and with a note for people.
	Enrol(ctx context.Context, cluster, note string) error
	// Clusters returns the ids that are enrolled.
	Clusters(ctx context.Context) ([]string, error)
	Close() error
}

// ClustersFolder has a file for each cluster that is enrolled in a store.
const ClustersFolder = "clusters"

// Entry is a file or an object in a store. A blob's name is its digest.
type Entry struct {
	Name    string
	Size    int64
	Written time.Time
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

// CheckRange refuses a range that is not within blob.
func CheckRange(blob *pb.Blob, offset, length int64) error {
	if offset < 0 || length < 0 || length > blob.GetSize()-offset {
		return fmt.Errorf("blob %s has %d bytes, not %d from %d", blob.GetDigest(), blob.GetSize(), length, offset)
	}
	return nil
}

// Lost returns the error for a blob that is missing or damaged.
func Lost(blob *pb.Blob) error { return fmt.Errorf("blob %s is %w", blob.GetDigest(), ErrLost) }

// Sized returns length bytes, in buffer if it has the capacity.
func Sized(buffer []byte, length int64) []byte {
	if int64(cap(buffer)) < length {
		return make([]byte, length)
	}
	return buffer[:length]
}
