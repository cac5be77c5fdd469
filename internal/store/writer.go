package store

import (
	"fmt"
	"slices"

	"github.com/connectome/connectome/internal/atomicfile"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// A writer asks for the free space once in this many bytes.
const spaceCheckInterval = 16 << 20

type folderWriter struct {
	store   *Folder
	file    *atomicfile.File
	finish  func(*atomicfile.File, *pb.Blob) error // nil once it has the file
	hasher  Hasher
	allowed int64 // bytes that may be written before the free space is asked for again
}

func (w *folderWriter) Write(p []byte) (int, error) {
	if size := int64(len(p)); size > w.allowed {
		free := w.store.Free()
		if size > free {
			return 0, fmt.Errorf("%s: %w", w.store.dir, ErrFull)
		}
		w.allowed = min(free, size+spaceCheckInterval)
	}
	w.allowed -= int64(len(p))
	for piece := range slices.Chunk(p, 2*BlockSize) { // hashed while it is in the processor's cache
		if _, err := w.file.Write(piece); err != nil {
			return 0, explain(err)
		}
		_, _ = w.hasher.Write(piece)
	}
	return len(p), nil
}

func (w *folderWriter) Commit() (*pb.Blob, error) {
	blob, index := w.hasher.Finish()
	if _, err := w.file.Write(index); err != nil {
		return nil, explain(err)
	}
	finish := w.finish
	w.finish = nil
	return blob, finish(w.file, blob)
}

func (w *folderWriter) Abort() {
	if w.finish != nil {
		w.file.Abort()
	}
}
