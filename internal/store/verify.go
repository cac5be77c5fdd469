package store

import (
	"bytes"
	"errors"
	"io"
	"sync"

	"github.com/zeebo/blake3"

	"github.com/connectome/connectome/internal/lru"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// Verifier reads ranges of stored blobs. It remembers recent indexes, which for a large blob outweigh a small range.
type Verifier struct{ indexes *lru.Cache[indexKey, []byte] }

type indexKey struct {
	digest string
	size   int64
}

// NewVerifier returns a verifier that is safe for concurrent use.
func NewVerifier() Verifier { return Verifier{lru.New[indexKey, []byte](16 << 20)} }

// An Opener reads a range of a blob as it is stored, with its index.
type Opener func(offset, length int64) (io.ReadCloser, error)

// Read is [Reader.Read] for a blob whose stored size and range the caller has checked.
func (v Verifier) Read(open Opener, blob *pb.Blob, offset, length int64, buffer []byte) ([]byte, error) {
	index, err := v.index(open, blob)
	if err != nil {
		return nil, err
	}
	out := Sized(buffer, length)
	if length == 0 {
		return out, nil
	}
	first, last := offset/BlockSize*BlockSize, min((offset+length+BlockSize-1)/BlockSize*BlockSize, blob.GetSize())
	stored, err := open(first, last-first)
	if err != nil {
		return nil, err
	}
	defer func() { _ = stored.Close() }()
	edge := edges.Get().(*[BlockSize]byte)
	defer edges.Put(edge)
	for start := first; start < last; start += BlockSize {
		end := min(start+BlockSize, last)
		inside := start >= offset && end <= offset+length
		block := edge[:end-start]
		if inside {
			block = out[start-offset : end-offset]
		}
		if err := readFull(stored, block, blob); err != nil {
			return nil, err
		}
		if sum := blake3.Sum256(block); !bytes.HasPrefix(index[start/BlockSize*sumSize:], sum[:]) {
			return nil, Lost(blob)
		}
		if at := max(start, offset); !inside {
			copy(out[at-offset:], block[at-start:])
		}
	}
	return out, nil
}

// edges hold the blocks that a range only overlaps.
var edges = sync.Pool{New: func() any { return new([BlockSize]byte) }}

func (v Verifier) index(open Opener, blob *pb.Blob) ([]byte, error) {
	key := indexKey{blob.GetDigest(), blob.GetSize()}
	index, ok := v.indexes.Get(key)
	if ok {
		return index, nil
	}
	if index = make([]byte, indexSize(blob.GetSize())); len(index) > 0 {
		stored, err := open(blob.GetSize(), int64(len(index)))
		if err != nil {
			return nil, err
		}
		defer func() { _ = stored.Close() }()
		if err := readFull(stored, index, blob); err != nil {
			return nil, err
		}
	}
	if digestOfIndex(blob.GetSize(), index) != blob.GetDigest() {
		return nil, Lost(blob)
	}
	v.indexes.Add(key, index, int64(len(index)))
	return index, nil
}

// readFull takes an early end for damage, unless the reader blames its link.
func readFull(stored io.Reader, p []byte, blob *pb.Blob) error {
	_, err := io.ReadFull(stored, p)
	if (errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)) && !errors.Is(err, ErrUnreachable) {
		return Lost(blob)
	}
	return err
}
