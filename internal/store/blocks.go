package store

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"

	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// A stored blob is its data followed by its index: the SHA-256 of each block. The blob's digest covers the format's
// version, the size and the index, so that any range can be verified without reading the rest.
const (
	// BlockSize is the unit of verification.
	BlockSize     = 256 << 10
	formatVersion = "connectome blob 1"
)

// Hasher names the bytes written to it. Its zero value is ready.
type Hasher struct {
	size  int64
	block hash.Hash
	index []byte
}

func (h *Hasher) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		if h.block == nil {
			h.block = sha256.New()
		}
		n := min(int64(len(rest)), BlockSize-h.size%BlockSize)
		h.block.Write(rest[:n])
		rest, h.size = rest[n:], h.size+n
		if h.size%BlockSize == 0 {
			h.index, h.block = h.block.Sum(h.index), nil
		}
	}
	return len(p), nil
}

// Finish returns the blob's name and its index. Nothing may be written afterwards.
func (h *Hasher) Finish() (*pb.Blob, []byte) {
	if h.block != nil {
		h.index, h.block = h.block.Sum(h.index), nil
	}
	return &pb.Blob{Digest: digestOfIndex(h.size, h.index), Size: h.size}, h.index
}

// Name returns the name that a durable store gives data.
func Name(data []byte) *pb.Blob {
	var h Hasher
	_, _ = h.Write(data)
	blob, _ := h.Finish()
	return blob
}

func digestOfIndex(size int64, index []byte) string {
	sum := sha256.Sum256(append(fmt.Appendf(nil, "%s %d\n", formatVersion, size), index...))
	return hex.EncodeToString(sum[:])
}

func indexSize(size int64) int64 { return (size + BlockSize - 1) / BlockSize * sha256.Size }

// checkName refuses anything but a digest, which therefore is safe in a path.
func checkName(blob *pb.Blob) error {
	if raw, err := hex.DecodeString(blob.GetDigest()); err != nil || len(raw) != sha256.Size || blob.GetSize() < 0 {
		return fmt.Errorf("%.80q is not a blob's digest", blob.GetDigest())
	}
	return nil
}

// readVerified reads a range of the stored blob, whose size the caller has checked.
func readVerified(stored io.ReaderAt, blob *pb.Blob, offset, length int64, buffer []byte) ([]byte, error) {
	readAt := func(p []byte, at int64) error {
		if n, err := stored.ReadAt(p, at); n < len(p) {
			if errors.Is(err, io.EOF) {
				return lost(blob)
			}
			return err
		}
		return nil
	}
	index := make([]byte, indexSize(blob.GetSize()))
	if err := readAt(index, blob.GetSize()); err != nil {
		return nil, err
	}
	if digestOfIndex(blob.GetSize(), index) != blob.GetDigest() {
		return nil, lost(blob)
	}
	out := sized(buffer, length)
	var edge []byte // holds a block that the range only overlaps
	for at := offset; at < offset+length; {
		start := at / BlockSize * BlockSize
		end := min(start+BlockSize, blob.GetSize())
		inside := start >= offset && end <= offset+length
		var block []byte
		if inside {
			block = out[start-offset : end-offset]
		} else {
			edge = sized(edge, end-start)
			block = edge
		}
		if err := readAt(block, start); err != nil {
			return nil, err
		}
		if sum := sha256.Sum256(block); !bytes.HasPrefix(index[start/BlockSize*sha256.Size:], sum[:]) {
			return nil, lost(blob)
		}
		if !inside {
			copy(out[at-offset:], block[at-start:])
		}
		at = end
	}
	return out, nil
}
