package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"path/filepath"
	"sync"
	"time"

	"go.etcd.io/bbolt"
	berrors "go.etcd.io/bbolt/errors"
	"golang.org/x/sync/semaphore"
	"google.golang.org/protobuf/proto"

	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/kernel"
	"github.com/connectome/connectome/internal/store"
)

// resultsBucket maps a task's digest to its encoded result. Its name carries the format's version.
var resultsBucket = []byte("results 1")

const (
	// mostKeptBytes holds a data set such as MNIST, which every task would otherwise read and verify anew.
	mostKeptBytes = 128 << 20
	// mostSyncing is how many finished tasks may wait for the disk before the cores wait too.
	mostSyncing = 64
)

// A cache keeps finished tasks in a folder.
type cache struct {
	blobs   *store.Folder
	reads   *store.Cache
	syncing *semaphore.Weighted
	results *bbolt.DB
	// running maps the digest of each started task to a channel that closes when it ends.
	running sync.Map
}

func openCache(dir string, memory int64) (*cache, error) {
	blobs, err := store.OpenFolder(filepath.Join(dir, "blobs"))
	if err != nil {
		return nil, err
	}
	path := filepath.Join(dir, "results.db")
	results, err := bbolt.Open(path, 0o600, &bbolt.Options{Timeout: time.Second})
	if errors.Is(err, berrors.ErrTimeout) {
		return nil, fmt.Errorf("%s: another run is using this folder", dir)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w; delete it to compute everything again", path, err)
	}
	blobs.DiscardUnfinished() // the database's lock keeps other runs out
	results.MaxBatchDelay = time.Millisecond
	return &cache{blobs: blobs, reads: store.NewCache(min(memory/8, mostKeptBytes)), syncing: semaphore.NewWeighted(mostSyncing), results: results}, nil
}

func (c *cache) close() error { return c.results.Close() }

// turns yields the index of each task to start, and the function to call when it ends. A task equal to one that is
// running, as in two points of a sweep, comes last and waits for it, and so finds its result. c may be nil.
func (c *cache) turns(ctx context.Context, tasks []job.Task[proto.Message]) iter.Seq2[int, func()] {
	return func(yield func(int, func()) bool) {
		type twin struct {
			task  int
			ended chan struct{}
		}
		var twins []twin
		for i, t := range tasks {
			finish := func() {}
			if c != nil {
				digest, _ := job.Digest(t.Spec, kernel.Class()) // run reports the error
				ended := make(chan struct{})
				if other, found := c.running.LoadOrStore(digest, ended); found {
					twins = append(twins, twin{i, other.(chan struct{})})
					continue
				}
				finish = func() {
					c.running.Delete(digest)
					close(ended)
				}
			}
			if !yield(i, finish) {
				return
			}
		}
		for _, t := range twins {
			select {
			case <-t.ended:
			case <-ctx.Done():
			}
			if !yield(t.task, func() {}) {
				return
			}
		}
	}
}

// run returns the task's kept result, or runs it and keeps that. It calls vacate once it needs only the disk.
func (c *cache) run(ctx context.Context, spec proto.Message, vacate func()) (result proto.Message, reused bool, err error) {
	digest, err := job.Digest(spec, kernel.Class())
	if err != nil {
		return nil, false, err
	}
	if result := c.find(ctx, digest, spec); result != nil {
		return result, true, nil
	}
	blobs := c.blobs.Defer()
	if result, err = job.RunTask(ctx, c.reads.Over(blobs), spec); err == nil && c.syncing.Acquire(ctx, 1) == nil {
		defer c.syncing.Release(1)
		vacate()
	}
	if err := cmp.Or(err, blobs.Sync()); err != nil {
		return nil, false, err
	}
	encoded, err := job.Encode(result)
	if err != nil {
		return nil, false, err
	}
	return result, false, c.results.Batch(func(tx *bbolt.Tx) error {
		bucket, err := tx.CreateBucketIfNotExists(resultsBucket)
		if err != nil {
			return err
		}
		return bucket.Put([]byte(digest), encoded)
	})
}

// find returns nil unless the result is there with all its blobs.
func (c *cache) find(ctx context.Context, digest string, spec proto.Message) (result proto.Message) {
	err := c.results.View(func(tx *bbolt.Tx) (err error) {
		if bucket := tx.Bucket(resultsBucket); bucket != nil {
			if encoded := bucket.Get([]byte(digest)); encoded != nil {
				result, err = job.DecodeResult(spec, encoded)
			}
		}
		return err
	})
	if err != nil || result == nil {
		return nil
	}
	for _, blob := range job.Blobs(result) {
		if present, _ := c.blobs.Has(ctx, blob); !present {
			return nil
		}
	}
	return result
}
