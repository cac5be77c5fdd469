// Package atomicfile writes files that appear whole or not at all, even across a power cut.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
)

// Prefix starts the name of a file until it is committed.
const Prefix = ".partial-"

// File is a hidden file that Commit gives its name.
type File struct {
	file *os.File
	// The disk has been told to write the first flushed of the written bytes.
	written, flushed int64
}

// Create starts a file in dir. The caller must Abort it, which does nothing after Commit.
func Create(dir string, perm fs.FileMode) (*File, error) {
	f, err := os.OpenFile(filepath.Join(dir, Prefix+rand.Text()), os.O_RDWR|os.O_CREATE|os.O_EXCL, perm)
	return &File{file: f}, err
}

// Write sets the disk to work as it goes, so that the sync at the end has little to wait for.
func (f *File) Write(p []byte) (int, error) {
	const interval = 4 << 20
	start := f.written
	for piece := range slices.Chunk(p, interval) {
		n, err := f.file.Write(piece)
		if f.written += int64(n); err != nil {
			return int(f.written - start), err
		}
		if f.written-f.flushed >= interval {
			startWriteback(f.file, f.flushed, interval)
			f.flushed += interval
		}
	}
	return len(p), nil
}

// Commit syncs the file and moves it to path, which must be on the same file system.
func (f *File) Commit(path string) error {
	if err := f.Place(path); err != nil {
		return err
	}
	return SyncFolder(filepath.Dir(path))
}

// Place is Commit for a caller that syncs the folder itself, once for many files.
func (f *File) Place(path string) error {
	if err := errors.Join(f.file.Sync(), f.file.Close()); err != nil {
		return err
	}
	return os.Rename(f.file.Name(), path)
}

// SyncFolder makes the names in a folder durable.
func SyncFolder(path string) error {
	if runtime.GOOS == "windows" { // folders cannot be synced there
		return nil
	}
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// Abort discards the file.
func (f *File) Abort() {
	_ = f.file.Close()
	_ = os.Remove(f.file.Name())
}

// Write replaces path with what fill writes, or leaves it as it was.
func Write(path string, perm fs.FileMode, fill func(io.Writer) error) error {
	f, err := Create(filepath.Dir(path), perm)
	if err != nil {
		return fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	}
	defer f.Abort()
	w := bufio.NewWriterSize(f, 1<<16)
	if err = fill(w); err == nil {
		err = w.Flush()
	}
	if err == nil {
		err = f.Commit(path)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
