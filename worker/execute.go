package worker

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/rpc"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// execute runs a task, and says how it ended.
func (w *worker) execute(ctx context.Context, s *session, a *pb.Assignment) *pb.Outcome {
	outcome := &pb.Outcome{Id: a.GetId()}
	result, err := w.runAndSync(ctx, s, a)
	if err == nil {
		outcome.Blobs = job.Blobs(result)
		outcome.Result, err = job.Encode(result)
	}
	switch {
	case err == nil:
		return outcome
	case ctx.Err() != nil:
		outcome.Failure = pb.Failure_FAILURE_INTERRUPTED
	case errors.Is(err, store.ErrUnreachable):
		outcome.Failure = pb.Failure_FAILURE_INTERRUPTED
		rpc.Pause(ctx, time.Second) // the task comes straight back
	case errors.Is(err, store.ErrLost):
		outcome.Failure = pb.Failure_FAILURE_LOST_INPUT
	case errors.Is(err, store.ErrFull):
		outcome.Failure = pb.Failure_FAILURE_DISK_FULL
	default:
		outcome.Failure = pb.Failure_FAILURE_TASK
	}
	outcome.Error = strings.ToValidUTF8(err.Error(), "?")
	return outcome
}

// runAndSync lets the next task have the slot while this one's blobs reach the disk, unless the disk is far behind.
func (w *worker) runAndSync(ctx context.Context, s *session, a *pb.Assignment) (proto.Message, error) {
	folder, ok := s.blobs.(*store.Folder)
	if !ok {
		return w.run(ctx, s.blobs, a)
	}
	blobs := folder.Defer()
	result, err := w.run(ctx, blobs, a)
	if err == nil && blobs.Wrote() && w.syncing.Acquire(ctx, 1) == nil {
		defer w.syncing.Release(1)
		s.outbox.Put(&pb.WorkResponse{Vacated: []uint64{a.GetId()}})
	}
	return result, cmp.Or(err, blobs.Sync())
}

func (w *worker) run(ctx context.Context, blobs store.Store, a *pb.Assignment) (proto.Message, error) {
	spec, err := a.GetSpec().UnmarshalNew()
	if err != nil {
		return nil, err
	}
	if err := w.slots.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer w.slots.Release(1)
	if err := w.memory.Acquire(ctx, a.GetMemory()); err != nil {
		return nil, err
	}
	defer w.memory.Release(a.GetMemory())
	w.running.Inc()
	defer w.running.Dec()
	defer w.finished.Inc()
	return job.RunTask(ctx, w.cache.Over(blobs), spec)
}
