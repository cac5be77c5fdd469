package store_test

import (
	"bytes"
	"context"
	"testing"

	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// A countingStore reads every byte as its blob's first letter, into the caller's buffer if it can.
type countingStore struct {
	store.Store
	reads string
}

func (s *countingStore) Read(_ context.Context, blob *pb.Blob, _, length int64, buffer []byte) ([]byte, error) {
	s.reads += blob.GetDigest()
	return append(buffer[:0], bytes.Repeat([]byte(blob.GetDigest()), int(length))...), nil
}

func TestTheCacheKeepsWhatIsReadAgain(t *testing.T) {
	const length = 10_000
	source, buffer := &countingStore{}, make([]byte, length)
	s := store.NewCache(2.5 * length).Over(source)
	for _, letter := range "aaa" + "xyz" + "a" + "bb" + "a" + "cc" + "a" + "b" {
		data, err := s.Read(t.Context(), &pb.Blob{Digest: string(letter)}, 0, length, buffer)
		if err != nil || bytes.Count(data, []byte{byte(letter)}) != length {
			t.Fatalf("%c was read as %.10q, %v", letter, data, err)
		}
	}
	if want := "aa" + "xyz" + "bb" + "cc" + "b"; source.reads != want {
		t.Errorf("the store was asked for %s, not %s", source.reads, want)
	}
}
