package store

import (
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/zeebo/blake3"

	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// A stored blob is its data followed by its index: the BLAKE3 sum of each block. The blob's digest covers the format's
// version, the size and the index, so that any range can be verified without reading the rest.
const (
	// BlockSize is the unit of verification.
	BlockSize     = 256 << 10
	sumSize       = 32
	formatVersion = "connectome blob 1"
)

// Hasher names the bytes written to it. Its zero value is ready.
type Hasher struct {
	size  int64
	block *blake3.Hasher // of the unfinished block
	index []byte
}

func (h *Hasher) Write(p []byte) (int, error) {
	if h.block == nil {
		h.block = blake3.New()
	}
	for rest := p; len(rest) > 0; {
		n := min(int64(len(rest)), BlockSize-h.size%BlockSize)
		_, _ = h.block.Write(rest[:n])
		rest, h.size = rest[n:], h.size+n
		if h.size%BlockSize == 0 {
			h.index = h.block.Sum(h.index)
			h.block.Reset()
		}
	}
	return len(p), nil
}

// Finish returns the blob's name and its index. Nothing may be written afterwards.
func (h *Hasher) Finish() (*pb.Blob, []byte) {
	if h.size%BlockSize != 0 {
		h.index = h.block.Sum(h.index)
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
	sum := blake3.Sum256(append(fmt.Appendf(nil, "%s %d\n", formatVersion, size), index...))
	return hex.EncodeToString(sum[:])
}

func indexSize(size int64) int64 { return (size + BlockSize - 1) / BlockSize * sumSize }

// StoredSize returns the bytes that blob takes with its index.
func StoredSize(blob *pb.Blob) int64 { return blob.GetSize() + indexSize(blob.GetSize()) }

// IsDigest reports whether name is a digest, and therefore safe in a path.
func IsDigest(name string) bool {
	return len(name) == 2*sumSize && strings.Trim(name, "0123456789abcdef") == ""
}

// CheckName refuses a blob that no durable store could have named.
func CheckName(blob *pb.Blob) error {
	if !IsDigest(blob.GetDigest()) || blob.GetSize() < 0 {
		return fmt.Errorf("%.80q is not a blob's digest", blob.GetDigest())
	}
	return nil
}
