package store

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"strings"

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

// StoredSize returns the bytes that blob takes with its index.
func StoredSize(blob *pb.Blob) int64 { return blob.GetSize() + indexSize(blob.GetSize()) }

// IsDigest reports whether name is a digest, and therefore safe in a path.
func IsDigest(name string) bool {
	return len(name) == 2*sha256.Size && strings.Trim(name, "0123456789abcdef") == ""
}

// CheckName refuses a blob that no durable store could have named.
func CheckName(blob *pb.Blob) error {
	if !IsDigest(blob.GetDigest()) || blob.GetSize() < 0 {
		return fmt.Errorf("%.80q is not a blob's digest", blob.GetDigest())
	}
	return nil
}
