package coordinator

import (
	"context"
	"fmt"
	"sync"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"

	"github.com/connectome/connectome/coordinator/internal/schedule"
	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/kernel"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// requestSize is how many tasks are looked up before the first of them starts.
const requestSize = 1024

// A runner is the [job.Runner] of one run of a job's function.
type runner struct {
	store.Store
	// sync makes what the job has put durable, and there for workers.
	sync     func() error
	tasks    *dispatcher
	job      *activeJob
	class    string // the numeric class, and the job's salt
	capacity func() job.Capacity
}

func (t *term) newRunner(ctx context.Context, j *activeJob, salt string) *runner {
	blobs, syncBlobs := store.Store(t.records.blobs), func() error { return nil }
	if folder, ok := blobs.(*store.Folder); ok {
		deferred := folder.Defer()
		blobs, syncBlobs = deferred, deferred.Sync
	}
	return &runner{
		Store: pinningStore{blobs, j}, sync: syncBlobs, tasks: t.tasks, job: j, class: kernel.Class() + salt,
		capacity: sync.OnceValue(func() job.Capacity {
			c := t.tasks.capacity(ctx, j.maxWorkers)
			c.Disk = t.records.blobs.Free()
			if err := t.records.keepSizing(ctx, j.snapshot(), &c); err != nil && ctx.Err() == nil {
				t.log.Warn("a job may cut its tasks anew if it is resumed", "job", j.id, "error", err)
			}
			return c
		}),
	}
}

// Capacity waits for a worker. It tells of the workers at its first call, so that a job sees one cluster throughout.
func (r *runner) Capacity() job.Capacity { return r.capacity() }

// Run implements [job.Runner]. Like the local runner, it reports of several failures the first in the tasks' order.
func (r *runner) Run(ctx context.Context, stage string, tasks []job.Task[proto.Message]) ([]proto.Message, error) {
	if err := r.sync(); err != nil {
		return nil, err
	}
	r.job.announce(stage, len(tasks))
	answers, digests := make(chan answer, len(tasks)), make([]string, 0, len(tasks))
	results := make([]proto.Message, len(tasks))
	var failure error
	needed, answered := len(tasks), 0 // the answers before needed matter, and those before answered are in
	defer func() {
		if answered < len(tasks) {
			r.tasks.withdraw(answers, digests, 0)
		}
	}()
	for answered < needed {
		if start := len(digests); start < needed && len(answers) == 0 && ctx.Err() == nil {
			flights, err := r.flights(stage, tasks, start, answers)
			if err != nil {
				return nil, err
			}
			for _, f := range flights {
				digests = append(digests, f.digest)
			}
			r.job.pin(digests[start:]...)
			r.tasks.request(flights)
			continue
		}
		var a answer
		select {
		case a = <-answers:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
		if a.err == nil {
			results[a.index], a.err = job.DecodeResult(tasks[a.index].Spec, a.result)
		}
		switch {
		case a.err == nil:
			r.job.advance(stage, a.reused)
		case a.urgent:
			return nil, fmt.Errorf("%s: %w", tasks[a.index].Name, a.err)
		case a.index < needed:
			needed, failure = a.index, fmt.Errorf("%s: %w", tasks[a.index].Name, a.err)
			r.tasks.withdraw(answers, digests, needed)
		}
		for answered < needed && results[answered] != nil {
			answered++
		}
	}
	if failure != nil {
		return nil, failure
	}
	return results, nil
}

// flights describes the next tasks from start.
func (r *runner) flights(stage string, tasks []job.Task[proto.Message], start int, answers chan<- answer) ([]*flight, error) {
	var flights []*flight
	for i := start; i < min(start+requestSize, len(tasks)); i++ {
		t := tasks[i]
		f := &flight{
			task:    schedule.Task{Job: r.job.id, MaxWorkers: r.job.maxWorkers, Stage: stage, Memory: max(t.Memory, 0)},
			waiters: []waiter{{i, answers}},
		}
		var err error
		if f.spec, err = anypb.New(t.Spec); err == nil {
			f.digest, err = job.Digest(t.Spec, r.class)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", t.Name, err)
		}
		for _, blob := range job.Blobs(t.Spec) {
			f.task.Inputs = append(f.task.Inputs, schedule.Input{Digest: blob.GetDigest(), Size: blob.GetSize()})
			r.job.pin(blob.GetDigest())
		}
		flights = append(flights, f)
	}
	return flights, nil
}

// A pinningStore keeps what a job's function puts from being collected while the job runs.
type pinningStore struct {
	store.Store
	job *activeJob
}

func (s pinningStore) Put(ctx context.Context, data []byte) (*pb.Blob, error) {
	blob, err := s.Store.Put(ctx, data)
	s.job.pin(blob.GetDigest())
	return blob, err
}
