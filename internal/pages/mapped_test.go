package pages

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/edsrzf/mmap-go"
)

func TestReleaseChangesNoBytes(t *testing.T) {
	want, path := bytes.Repeat([]byte("page"), 1<<18), filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, want, 0o600); err != nil {
		t.Fatal(err)
	}
	f, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = f.Close() }()
	mapped, err := mmap.Map(f, mmap.RDONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = mapped.Unmap() }()
	Track(mapped)
	defer Untrack(mapped)
	for name, memory := range map[string][]byte{"a file": mapped, "the heap": bytes.Clone(want)} {
		if Release(memory[100:]); !bytes.Equal(memory, want) {
			t.Errorf("%s changed", name)
		}
	}
}
