package store_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"testing"

	"github.com/connectome/connectome/internal/store"
	"github.com/connectome/connectome/internal/store/storetest"
)

func TestFolder(t *testing.T) {
	dir := t.TempDir()
	s, err := store.OpenFolder(dir)
	if err != nil {
		t.Fatal(err)
	}
	storetest.Check(t, s, storetest.RewriteIn(t, dir))
	for entry, err := range s.List(t.Context()) {
		if err := errors.Join(err, s.Delete(t.Context(), entry)); err != nil || !store.IsDigest(entry.Name) {
			t.Errorf("%v: %v", entry, err)
		}
	}
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("%v are left", left)
	}
}

func TestDeferredBlobsAreThereForTheirTaskAtOnceAndForOthersAfterSync(t *testing.T) {
	ctx := t.Context()
	folder, _ := store.OpenFolder(t.TempDir())
	d := folder.Defer()
	for i := range byte(40) {
		blob, err := d.Put(ctx, []byte{i})
		if err != nil {
			t.Fatal(err)
		}
		if i%30 == 0 {
			if got, err := store.ReadAll(ctx, d, blob); err != nil || got[0] != i {
				t.Fatalf("blob %d was read as %v, %v", i, got, err)
			}
		}
	}
	if err := d.Sync(); err != nil {
		t.Fatal(err)
	}
	for i := range byte(40) {
		if present, err := folder.Has(ctx, store.Name([]byte{i})); !present {
			t.Errorf("blob %d is not there: %v", i, err)
		}
	}
}

// Stored blobs keep their names in every version. b3sum gave this one.
func TestTheFormatIsPinned(t *testing.T) {
	if got := store.Name(bytes.Repeat([]byte("abc"), 100_000)).GetDigest(); got != "9221776979cc739f966f4bbd156be44da70168c3fd1f346c0a602e12a8da35d8" {
		t.Error(got)
	}
}

func TestTransientSpillsAndReleases(t *testing.T) {
	ctx, dir := t.Context(), t.TempDir()
	s := store.NewTransient(dir)
	held, _ := s.Put(ctx, []byte("in memory"))
	spilled, err := store.Fill(ctx, s, func(w io.Writer) error {
		_, err := io.WriteString(w, "on a disk")
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	a, _ := s.Read(ctx, held, 3, 6, nil)
	b, _ := s.Read(ctx, spilled, 5, 4, nil)
	if string(a) != "memory" || string(b) != "disk" {
		t.Errorf("read %q and %q", a, b)
	}
	s.Release(held, spilled)
	if _, err := store.ReadAll(ctx, s, spilled); !errors.Is(err, store.ErrLost) {
		t.Errorf("a released blob gave %v", err)
	}
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("%v are left", left)
	}
}
