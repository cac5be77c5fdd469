package coordinator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"google.golang.org/protobuf/types/known/anypb"

	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/rpc"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// maxSameLoss is how often one loss may come back before the job fails: something then destroys the blob as fast as it is made.
const maxSameLoss = 5

// A job that has been resumed this often within an hour may be what kills the coordinators. It waits a minute before it
// starts, so that somebody can cancel it.
const suspectResumes = 5

var errInputLost = errors.New("an input is gone from the store; submit the job again, which uploads it")

// run takes a job to its end, unless ctx ends first. After a lost blob or an outage of the store the job's function
// starts over, and finds all its tasks done but those whose blobs are gone.
func (t *term) run(ctx context.Context, j *activeJob) {
	if resumed := j.snapshot().GetResumed(); len(resumed) == suspectResumes && time.Since(resumed[0].AsTime()) < time.Hour {
		j.update(func(state *pb.Job) {
			state.Status = fmt.Sprintf("starts after a minute: %d coordinators have stopped under it, so cancel it if it is the cause", suspectResumes)
		})
		rpc.Pause(ctx, time.Minute)
	}
	losses := map[string]int{}
	for {
		result, record, err := t.attempt(ctx, j)
		switch {
		case ctx.Err() != nil:
			return
		case err == nil:
			_ = t.end(j, pb.JobState_JOB_STATE_SUCCEEDED, nil, result, record) // fails only when the term is over
			return
		case errors.Is(err, store.ErrUnreachable):
			j.update(func(state *pb.Job) { state.Status = printable("waiting: " + err.Error()) })
			rpc.Pause(ctx, 2*time.Second)
		case errors.Is(err, store.ErrLost) && losses[err.Error()] < maxSameLoss:
			losses[err.Error()]++
		default:
			if errors.Is(err, store.ErrFull) {
				err = fmt.Errorf("%w; finished tasks are kept, so make room (`connectome jobs collect`) and submit the job again", err)
			}
			_ = t.end(j, pb.JobState_JOB_STATE_FAILED, err, nil, nil)
			return
		}
		t.log.Warn("a job starts over", "job", j.id, "cause", err)
	}
}

// attempt runs the job's function once, and returns its result with the packed record of it.
func (t *term) attempt(ctx context.Context, j *activeJob) (*anypb.Any, *pb.Record, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	spec, salt, err := t.records.spec(ctx, j.id)
	if err != nil {
		return nil, nil, err
	}
	j.update(func(state *pb.Job) { state.Stages, state.Status = nil, "" })
	r := t.newRunner(ctx, j, salt)
	message, err := job.RunJob(ctx, r, spec)
	if err := cmp.Or(err, r.sync()); err != nil {
		return nil, nil, err
	}
	result, record, err := recordOf(message)
	if err == nil {
		err = t.records.require(ctx, record.GetBlobs())
	}
	if err != nil {
		return nil, nil, err
	}
	record.Job = j.id
	record, err = t.records.pack(ctx, record, maxInlineJob)
	return result, record, err
}
