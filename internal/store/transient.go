package store

import (
	"context"
	"os"
	"strconv"
	"sync"

	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// Transient holds the blobs of one local job. It neither hashes nor copies: its digests are serial numbers.
type Transient struct {
	scratch string
	mu      sync.Mutex
	serial  int
	blobs   map[string]transientBlob
}

// A transientBlob is in memory or in a file.
type transientBlob struct {
	data []byte
	file *os.File
}

// NewTransient returns a store that spills into the folder scratch, or the system's temporary one if that is empty.
func NewTransient(scratch string) *Transient {
	return &Transient{scratch: scratch, blobs: map[string]transientBlob{}}
}

// Put keeps data itself.
func (s *Transient) Put(_ context.Context, data []byte) (*pb.Blob, error) {
	return s.add(transientBlob{data: data}, int64(len(data))), nil
}

func (s *Transient) add(b transientBlob, size int64) *pb.Blob {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.serial++
	digest := strconv.Itoa(s.serial)
	s.blobs[digest] = b
	return &pb.Blob{Digest: digest, Size: size}
}

// Read implements [Reader].
func (s *Transient) Read(_ context.Context, blob *pb.Blob, offset, length int64, buffer []byte) ([]byte, error) {
	if err := CheckRange(blob, offset, length); err != nil {
		return nil, err
	}
	s.mu.Lock()
	b, ok := s.blobs[blob.GetDigest()]
	s.mu.Unlock()
	switch {
	case !ok:
		return nil, Lost(blob)
	case b.file == nil:
		return b.data[offset : offset+length : offset+length], nil
	}
	buffer = Sized(buffer, length)
	_, err := b.file.ReadAt(buffer, offset)
	return buffer, err
}

// Create spills to a file that has no name, so that not even a kill leaves it behind.
func (s *Transient) Create(context.Context) (Writer, error) {
	f, err := os.CreateTemp(s.scratch, "connectome-spill-")
	if err != nil {
		return nil, explain(err)
	}
	_ = os.Remove(f.Name()) // Windows refuses while the file is open, so discard tries again
	return &spill{store: s, file: f}, nil
}

// Release frees the blobs.
func (s *Transient) Release(blobs ...*pb.Blob) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, blob := range blobs {
		discard(s.blobs[blob.GetDigest()].file)
		delete(s.blobs, blob.GetDigest())
	}
}

// Close frees every blob.
func (s *Transient) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, b := range s.blobs {
		discard(b.file)
	}
	clear(s.blobs)
	return nil
}

func discard(f *os.File) {
	if f != nil {
		_ = f.Close()
		_ = os.Remove(f.Name())
	}
}

type spill struct {
	store *Transient
	file  *os.File
	size  int64
}

func (w *spill) Write(p []byte) (int, error) {
	n, err := w.file.Write(p)
	w.size += int64(n)
	return n, explain(err)
}

func (w *spill) Commit() (*pb.Blob, error) {
	blob := w.store.add(transientBlob{file: w.file}, w.size)
	w.file = nil
	return blob, nil
}

func (w *spill) Abort() { discard(w.file) }
