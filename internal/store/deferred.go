package store

import (
	"context"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/connectome/connectome/internal/atomicfile"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// Deferred is one task's or job's use of a folder. It syncs blobs in the background, so that no core waits for the disk.
// A blob is durable, and there for others, only when Sync has returned.
type Deferred struct {
	folder  *Folder
	mu      sync.Mutex
	placing *errgroup.Group
	pending map[string]bool
}

// Defer returns a store whose Sync the caller must call.
func (s *Folder) Defer() *Deferred { return &Deferred{folder: s} }

// Put implements [Putter].
func (d *Deferred) Put(ctx context.Context, data []byte) (*pb.Blob, error) {
	return putByWriter(ctx, d, data)
}

// Create implements [Store].
func (d *Deferred) Create(context.Context) (Writer, error) {
	return d.folder.create(func(f *atomicfile.File, blob *pb.Blob) error {
		d.mu.Lock()
		defer d.mu.Unlock()
		if d.placing == nil {
			d.placing, d.pending = &errgroup.Group{}, map[string]bool{}
			d.placing.SetLimit(16) // each holds a file open
		}
		d.pending[blob.GetDigest()] = true
		d.placing.Go(func() error { return d.folder.place(f, blob) })
		return nil
	})
}

// Read implements [Reader].
func (d *Deferred) Read(ctx context.Context, blob *pb.Blob, offset, length int64, buffer []byte) (_ []byte, err error) {
	d.mu.Lock()
	if d.pending[blob.GetDigest()] {
		if err = d.placing.Wait(); err == nil {
			clear(d.pending)
		}
	}
	d.mu.Unlock()
	if err != nil {
		return nil, err
	}
	return d.folder.Read(ctx, blob, offset, length, buffer)
}

// Release keeps the blobs, for reuse.
func (d *Deferred) Release(...*pb.Blob) {}

// Wrote reports whether Sync has anything to wait for.
func (d *Deferred) Wrote() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.placing != nil
}

// Sync makes every committed blob durable.
func (d *Deferred) Sync() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.placing == nil {
		return nil
	}
	if err := d.placing.Wait(); err != nil {
		return err
	}
	if err := d.folder.syncNames(); err != nil {
		return err
	}
	d.placing, d.pending = nil, nil
	return nil
}
