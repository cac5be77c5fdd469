package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/shirou/gopsutil/v4/disk"

	"github.com/connectome/connectome/internal/atomicfile"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// A folder leaves this much of its disk free, or a twentieth of a small one, so that blobs cannot stop the
// database beside them from recording what is done.
const reserve = 256 << 20

// Folder is a [Managed] store in a folder, which several processes and hosts may share.
type Folder struct {
	dir      string
	verifier Verifier

	// One sync of the folder serves all who asked before it began.
	asked   atomic.Int64
	syncing sync.Mutex
	synced  int64
}

// OpenFolder makes dir if need be.
func OpenFolder(dir string) (*Folder, error) {
	return &Folder{dir: dir, verifier: NewVerifier()}, os.MkdirAll(dir, 0o700)
}

func (s *Folder) path(blob *pb.Blob) string { return filepath.Join(s.dir, blob.GetDigest()) }

// Put implements [Putter].
func (s *Folder) Put(ctx context.Context, data []byte) (*pb.Blob, error) {
	return putByWriter(ctx, s, data)
}

func putByWriter(ctx context.Context, s Store, data []byte) (*pb.Blob, error) {
	return Fill(ctx, s, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// Has implements [Durable].
func (s *Folder) Has(_ context.Context, blob *pb.Blob) (bool, error) {
	if err := CheckName(blob); err != nil {
		return false, err
	}
	info, err := os.Stat(s.path(blob))
	if errors.Is(err, fs.ErrNotExist) {
		// NFS remembers that a name was missing until its folder is opened again, and another host may have written it.
		if dir, err := os.Open(s.dir); err == nil {
			_ = dir.Close()
		}
		if info, err = os.Stat(s.path(blob)); errors.Is(err, fs.ErrNotExist) {
			return false, nil
		}
	}
	return err == nil && info.Size() == StoredSize(blob), explain(err)
}

// Read implements [Reader].
func (s *Folder) Read(ctx context.Context, blob *pb.Blob, offset, length int64, buffer []byte) ([]byte, error) {
	if err := CheckRange(blob, offset, length); err != nil {
		return nil, err
	}
	if present, err := s.Has(ctx, blob); err != nil {
		return nil, err
	} else if !present {
		return nil, Lost(blob)
	}
	f, err := os.Open(s.path(blob))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, Lost(blob)
	} else if err != nil {
		return nil, explain(err)
	}
	data, err := s.verifier.Read(func(offset, length int64) (io.ReadCloser, error) {
		return io.NopCloser(io.NewSectionReader(f, offset, length)), nil
	}, blob, offset, length, buffer)
	_ = f.Close()
	if errors.Is(err, ErrLost) {
		_ = os.Remove(s.path(blob))
	}
	return data, explain(err)
}

// Create implements [Store]. Commit returns once the blob is synced.
func (s *Folder) Create(context.Context) (Writer, error) {
	return s.create(func(f *atomicfile.File, blob *pb.Blob) error {
		if err := s.place(f, blob); err != nil {
			return err
		}
		return s.syncNames()
	})
}

func (s *Folder) place(f *atomicfile.File, blob *pb.Blob) error {
	err := f.Place(s.path(blob))
	if err != nil {
		f.Abort()
	}
	return explain(err)
}

func (s *Folder) syncNames() error {
	ticket := s.asked.Add(1)
	s.syncing.Lock()
	defer s.syncing.Unlock()
	if ticket <= s.synced {
		return nil
	}
	served := s.asked.Load()
	if err := atomicfile.SyncFolder(s.dir); err != nil {
		return explain(err)
	}
	s.synced = served
	return nil
}

// create returns a writer that hands its finished file over to finish.
func (s *Folder) create(finish func(*atomicfile.File, *pb.Blob) error) (Writer, error) {
	f, err := atomicfile.Create(s.dir, 0o666)
	if err != nil {
		return nil, explain(err)
	}
	return &folderWriter{store: s, file: f, finish: finish}, nil
}

// Release keeps the blobs, for reuse.
func (s *Folder) Release(...*pb.Blob) {}

// Free implements [Managed]. A disk that does not tell counts as boundless, and the write that fails says why.
func (s *Folder) Free() int64 {
	usage, err := disk.Usage(s.dir)
	if err != nil || usage.Total == 0 {
		return math.MaxInt64
	}
	return max(0, int64(usage.Free)-int64(min(reserve, usage.Total/20)))
}

// List implements [Managed].
func (s *Folder) List(context.Context) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		files, err := os.ReadDir(s.dir)
		if err != nil {
			yield(Entry{}, err)
			return
		}
		for _, file := range files {
			if !IsDigest(file.Name()) && !strings.HasPrefix(file.Name(), atomicfile.Prefix) {
				continue
			}
			if info, err := file.Info(); err == nil && !yield(Entry{file.Name(), info.Size(), info.ModTime()}, nil) {
				return
			}
		}
	}
}

// Delete implements [Managed].
func (s *Folder) Delete(_ context.Context, entry Entry) error {
	if err := os.Remove(filepath.Join(s.dir, entry.Name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// DiscardUnfinished removes what killed writers left. Nobody may be writing to the folder.
func (s *Folder) DiscardUnfinished() {
	names, _ := fs.Glob(os.DirFS(s.dir), atomicfile.Prefix+"*")
	for _, name := range names {
		_ = os.Remove(filepath.Join(s.dir, name))
	}
}

// Enrol implements [Managed].
func (s *Folder) Enrol(_ context.Context, cluster, note string) error {
	dir := filepath.Join(s.dir, ClustersFolder)
	if err := os.Mkdir(dir, 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
		return explain(err)
	}
	return explain(atomicfile.Write(filepath.Join(dir, cluster), 0o666, func(w io.Writer) error {
		_, err := io.WriteString(w, note)
		return err
	}))
}

// Clusters implements [Managed].
func (s *Folder) Clusters(context.Context) (ids []string, err error) {
	files, err := os.ReadDir(filepath.Join(s.dir, ClustersFolder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, file := range files {
		if !strings.HasPrefix(file.Name(), ".") {
			ids = append(ids, file.Name())
		}
	}
	return ids, explain(err)
}

// Close does nothing.
func (s *Folder) Close() error { return nil }

func explain(err error) error {
	switch {
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return fmt.Errorf("%w: %w", ErrFull, err)
	case errors.Is(err, syscall.ESTALE): // on NFS, another host has written the same blob again
		return fmt.Errorf("%w: %w", ErrUnreachable, err)
	}
	return err
}
