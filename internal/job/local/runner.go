// Package local runs a job's tasks on goroutines of this process.
package local

import (
	"context"
	"fmt"
	"sync"

	"github.com/dustin/go-humanize"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
	"google.golang.org/protobuf/proto"

	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/machine"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// Options bound a runner. The zero value uses the whole machine and keeps nothing.
type Options struct {
	Threads int
	Memory  int64
	// Scratch is the folder for spill files.
	Scratch string
	// Cache is the folder in which results are kept, for a later run to reuse.
	Cache string
	// Progress is called by one goroutine at a time.
	Progress func(*pb.Progress)
}

// Runner is a [job.Runner] for one job.
type Runner struct {
	store.Store
	options       Options
	slots, memory *semaphore.Weighted
	cache         *cache // nil if nothing is kept
	close         func() error
	reporting     sync.Mutex
}

// New returns a runner, which the caller must close.
func New(o Options) (*Runner, error) {
	o.Threads, o.Memory = machine.Threads(o.Threads), machine.Memory(o.Memory)
	r := &Runner{options: o, slots: semaphore.NewWeighted(int64(o.Threads)), memory: semaphore.NewWeighted(o.Memory)}
	if o.Cache == "" {
		blobs := store.NewTransient(o.Scratch)
		r.Store, r.close = blobs, blobs.Close
		return r, nil
	}
	c, err := openCache(o.Cache, o.Memory)
	if err != nil {
		return nil, err
	}
	r.Store, r.cache, r.close = c.blobs, c, c.close
	return r, nil
}

// Close frees the runner's memory and files.
func (r *Runner) Close() error { return r.close() }

// Capacity implements [job.Runner].
func (r *Runner) Capacity() job.Capacity {
	o, folder := r.options, r.options.Scratch
	if r.cache != nil {
		folder = o.Cache
	}
	return job.Capacity{
		Slots: o.Threads, Memory: o.Memory, SlotMemory: o.Memory / int64(o.Threads),
		Disk: machine.FreeDisk(folder), Resident: r.cache == nil,
	}
}

// Run implements [job.Runner]. Of several failures it reports the first in the tasks' order, whatever the threads.
func (r *Runner) Run(ctx context.Context, stage string, tasks []job.Task[proto.Message]) ([]proto.Message, error) {
	for _, t := range tasks {
		if t.Memory > r.options.Memory {
			return nil, fmt.Errorf("%s: needs %s of memory, and the budget (--memory) is %s",
				t.Name, humanize.IBytes(uint64(t.Memory)), humanize.IBytes(uint64(r.options.Memory)))
		}
	}
	results, failures := make([]proto.Message, len(tasks)), make([]error, len(tasks))
	report := r.startStage(stage, len(tasks))
	group, starting := errgroup.WithContext(ctx)
	for i, finish := range r.cache.turns(starting, tasks) {
		t := tasks[i]
		if r.acquire(starting, t.Memory) != nil {
			finish()
			break
		}
		run := func() error {
			defer finish()
			vacate := sync.OnceFunc(func() {
				r.memory.Release(t.Memory)
				r.slots.Release(1)
			})
			defer vacate()
			var reused bool
			if results[i], reused, failures[i] = r.runTask(ctx, t.Spec, vacate); failures[i] == nil {
				report(reused)
			}
			return failures[i]
		}
		if len(tasks) == 1 {
			_ = run() // waking another thread would take a good part of a small job
		} else {
			group.Go(run)
		}
	}
	_ = group.Wait() // failures has them all
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	for i, err := range failures {
		if err != nil {
			return nil, fmt.Errorf("%s: %w", tasks[i].Name, err)
		}
	}
	return results, nil
}

func (r *Runner) acquire(ctx context.Context, memory int64) error {
	if err := r.slots.Acquire(ctx, 1); err != nil {
		return err
	}
	err := r.memory.Acquire(ctx, memory)
	if err != nil {
		r.slots.Release(1)
	}
	return err
}

func (r *Runner) runTask(ctx context.Context, spec proto.Message, vacate func()) (result proto.Message, reused bool, err error) {
	if r.cache != nil {
		return r.cache.run(ctx, spec, vacate)
	}
	result, err = job.RunTask(ctx, r.Store, spec)
	return result, false, err
}

// startStage announces a stage, and returns the function that counts one of its tasks as done.
func (r *Runner) startStage(stage string, total int) func(reused bool) {
	if r.options.Progress == nil || total == 0 {
		return func(bool) {}
	}
	state := &pb.Progress{Stage: stage, Total: int64(total)}
	r.reporting.Lock()
	defer r.reporting.Unlock()
	r.options.Progress(proto.CloneOf(state))
	return func(reused bool) {
		r.reporting.Lock()
		defer r.reporting.Unlock()
		state.Done++
		if reused {
			state.Reused++
		}
		r.options.Progress(proto.CloneOf(state))
	}
}
