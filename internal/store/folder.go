package store

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/connectome/connectome/internal/atomicfile"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// Folder is a durable store in a folder, which several processes and hosts may share.
type Folder struct{ dir string }

// OpenFolder makes dir if need be.
func OpenFolder(dir string) (*Folder, error) {
	return &Folder{dir}, os.MkdirAll(dir, 0o700)
}

func (s *Folder) path(blob *pb.Blob) string { return filepath.Join(s.dir, blob.GetDigest()) }

// Put implements [Putter].
func (s *Folder) Put(ctx context.Context, data []byte) (*pb.Blob, error) {
	return Fill(ctx, s, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// Has reports whether the blob is present at its full length. Only Read finds subtler damage.
func (s *Folder) Has(_ context.Context, blob *pb.Blob) (bool, error) {
	if err := checkName(blob); err != nil {
		return false, err
	}
	info, err := os.Stat(s.path(blob))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil && info.Size() == blob.GetSize()+indexSize(blob.GetSize()), err
}

// Read implements [Reader]. It removes a blob that it finds damaged, so that Has tells the truth from then on.
func (s *Folder) Read(ctx context.Context, blob *pb.Blob, offset, length int64, buffer []byte) ([]byte, error) {
	if err := checkRange(blob, offset, length); err != nil {
		return nil, err
	}
	if present, err := s.Has(ctx, blob); err != nil {
		return nil, err
	} else if !present {
		return nil, lost(blob)
	}
	f, err := os.Open(s.path(blob))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, lost(blob)
	} else if err != nil {
		return nil, err
	}
	data, err := readVerified(f, blob, offset, length, buffer)
	_ = f.Close()
	if errors.Is(err, ErrLost) {
		_ = os.Remove(s.path(blob))
	}
	return data, err
}

// Create implements [Store]. Commit returns once the blob is synced.
func (s *Folder) Create(context.Context) (Writer, error) {
	f, err := atomicfile.Create(s.dir, 0o666)
	if err != nil {
		return nil, err
	}
	return &folderWriter{store: s, file: f}, nil
}

// Release keeps the blobs, for reuse.
func (s *Folder) Release(...*pb.Blob) {}

type folderWriter struct {
	store  *Folder
	file   atomicfile.File
	hasher Hasher
}

func (w *folderWriter) Write(p []byte) (int, error) {
	return io.MultiWriter(w.file, &w.hasher).Write(p)
}

func (w *folderWriter) Commit() (*pb.Blob, error) {
	blob, index := w.hasher.Finish()
	if _, err := w.file.Write(index); err != nil {
		return nil, err
	}
	return blob, w.file.Commit(w.store.path(blob))
}

func (w *folderWriter) Abort() { w.file.Abort() }
