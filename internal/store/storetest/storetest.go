// Package storetest holds what must be true of every durable store.
package storetest

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// Check tests s. rewrite replaces a blob as it is stored, behind the store's back, by what change returns for it.
func Check(t *testing.T, s store.Durable, rewrite func(digest string, change func([]byte) []byte)) {
	t.Helper()
	ctx, source := t.Context(), rand.NewChaCha8([32]byte{})
	random := rand.New(source)
	put := func(size int64) ([]byte, *pb.Blob) {
		data := make([]byte, size)
		_, _ = source.Read(data)
		blob, err := s.Put(ctx, data)
		if err != nil || !proto.Equal(blob, store.Name(data)) {
			t.Fatalf("putting %d bytes gave %v, %v", size, blob, err)
		}
		return data, blob
	}
	has := func(blob *pb.Blob) bool {
		present, err := s.Has(ctx, blob)
		if err != nil {
			t.Fatal(err)
		}
		return present
	}

	for _, size := range []int64{0, 1, store.BlockSize - 1, store.BlockSize, store.BlockSize + 1, 35*store.BlockSize + 7} {
		data, blob := put(size)
		ranges := [][2]int64{{0, size}, {size, 0}}
		for range 4 {
			offset := random.Int64N(size + 1)
			ranges = append(ranges, [2]int64{offset, random.Int64N(size - offset + 1)})
		}
		for _, r := range ranges {
			if got, err := s.Read(ctx, blob, r[0], r[1], make([]byte, 100)); err != nil || !bytes.Equal(got, data[r[0]:][:r[1]]) {
				t.Errorf("reading %v of %d bytes: %v", r, size, err)
			}
		}
		if _, err := s.Read(ctx, blob, 1, size, nil); err == nil || errors.Is(err, store.ErrLost) {
			t.Errorf("reading past the end of %d bytes gave %v", size, err)
		}
		// A name with the wrong size is another blob's, and must not get this one removed as damaged.
		if _, err := store.ReadAll(ctx, s, &pb.Blob{Digest: blob.GetDigest(), Size: size + 1}); !errors.Is(err, store.ErrLost) || !has(blob) {
			t.Errorf("reading %d bytes under another size gave %v", size, err)
		}
	}

	data := bytes.Repeat([]byte("streamed"), 100_000)
	write := func(w io.Writer) (err error) {
		for piece := range slices.Chunk(data, 99_991) {
			_, failure := w.Write(piece)
			err = errors.Join(err, failure)
		}
		return err
	}
	if _, err := store.Fill(ctx, s, func(w io.Writer) error { return errors.Join(write(w), io.ErrClosedPipe) }); err == nil || has(store.Name(data)) {
		t.Error("an abandoned blob was stored")
	}
	blob, err := store.Fill(ctx, s, write)
	if err != nil || !proto.Equal(blob, store.Name(data)) {
		t.Fatalf("streaming gave %v, %v", blob, err)
	}
	if got, err := store.ReadAll(ctx, s, blob); err != nil || !bytes.Equal(got, data) {
		t.Errorf("reading what was streamed: %v", err)
	}

	for name, change := range map[string]func([]byte) []byte{
		"data":   func(b []byte) []byte { b[store.BlockSize] ^= 1; return b },
		"index":  func(b []byte) []byte { b[len(b)-1] ^= 1; return b },
		"length": func(b []byte) []byte { return b[:len(b)-1] },
	} {
		data, blob := put(2*store.BlockSize + 5)
		rewrite(blob.GetDigest(), change)
		if _, err := s.Read(ctx, blob, store.BlockSize+9, 1, nil); !errors.Is(err, store.ErrLost) || has(blob) {
			t.Errorf("damaged %s gave %v", name, err)
		}
		if _, err := s.Put(ctx, data); err != nil {
			t.Fatal(err)
		}
		if got, err := store.ReadAll(ctx, s, blob); err != nil || !bytes.Equal(got, data) {
			t.Errorf("putting again did not mend the %s: %v", name, err)
		}
	}

	for _, digest := range []string{"", "../x", "/" + blob.GetDigest()[1:]} {
		if _, err := s.Has(ctx, &pb.Blob{Digest: digest}); err == nil {
			t.Errorf("%q is taken for a digest", digest)
		}
	}
}

// RewriteIn is the rewrite of [Check] for a folder.
func RewriteIn(t *testing.T, dir string) func(string, func([]byte) []byte) {
	return func(digest string, change func([]byte) []byte) {
		path := filepath.Join(dir, digest)
		stored, err := os.ReadFile(path)
		if err := errors.Join(err, os.WriteFile(path, change(stored), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
}
