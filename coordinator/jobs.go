package coordinator

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"

	clientv3 "go.etcd.io/etcd/client/v3"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/connectome/connectome/internal/store"
	"github.com/connectome/connectome/internal/word"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// The limits, which docs/limits.md states.
const (
	maxSpecSize   = 16 << 20
	maxUnfinished = 1000
	maxRunning    = 32
)

// submit makes a job durable and queues it. spec is a whole record of the job's encoded Any.
func (t *term) submit(state *pb.Job, spec *pb.Record) (*pb.Job, error) {
	options := state.GetOptions()
	sum := sha256.Sum256(fmt.Appendf(nil, "%t %d\n%s", options.GetNoCache(), options.GetMaxWorkers(), spec.GetMessage()))
	state.Id, state.Submitted = hex.EncodeToString(sum[:8]), timestamppb.Now()
	if spec.Job = state.GetId(); options.GetNoCache() {
		spec.Salt = rand.Text()
	}

	t.admission.Lock()
	defer t.admission.Unlock()
	if j := t.find(state.GetId()); j != nil {
		return t.describe(j), nil
	}
	if len(t.unfinished) >= maxUnfinished {
		return nil, status.Errorf(codes.ResourceExhausted, "%d jobs are unfinished, which is the limit", maxUnfinished)
	}
	packed, err := t.records.pack(t.ctx, spec, maxInlineJob)
	if err != nil {
		return nil, err
	}
	j, err := t.admit(state, t.records.put(specKeys+state.GetId(), packed))
	if err != nil {
		return nil, err
	}
	t.log.Info("accepted a job", "job", j.id, "kind", state.GetKind())
	return t.describe(j), nil
}

// admit records a job as unfinished, along with other writes, and queues it. The caller holds admission.
// The writes last as long as the term, whatever the caller does, so that memory and etcd agree.
func (t *term) admit(state *pb.Job, writes ...clientv3.Op) (*activeJob, error) {
	id := state.GetId()
	state.State, state.Ended, state.Stages = pb.JobState_JOB_STATE_QUEUED, nil, nil
	if err := t.records.writeJob(t.ctx, id, append(writes, t.records.put(jobKeys+id, state), t.records.delete(resultKeys+id))...); err != nil {
		return nil, err
	}
	j := newActiveJob(state)
	t.setUnfinished(append(t.active(), j))
	return j, nil
}

// resume queues the jobs that earlier leaders left unfinished.
func (t *term) resume(ctx context.Context) error {
	all, err := t.records.jobs(ctx)
	if err != nil {
		return err
	}
	var unfinished []*activeJob
	for _, state := range all {
		if state.GetEnded() == nil {
			t.log.Info("resuming a job", "job", state.GetId())
			state.Resumed = append(state.Resumed[max(0, len(state.Resumed)-suspectResumes+1):], timestamppb.Now())
			if err := t.records.writeJob(ctx, state.GetId(), t.records.put(jobKeys+state.GetId(), state)); err != nil {
				return err
			}
			unfinished = append(unfinished, newActiveJob(state))
		}
	}
	t.admission.Lock()
	defer t.admission.Unlock()
	t.setUnfinished(unfinished)
	return nil
}

// setUnfinished replaces the list of jobs, and starts those whose turn has come. The caller holds admission.
func (t *term) setUnfinished(jobs []*activeJob) {
	t.mu.Lock()
	t.unfinished = jobs
	t.mu.Unlock()
	for _, j := range jobs[:min(len(jobs), maxRunning)] {
		if j.stop == nil {
			var ctx context.Context
			ctx, j.stop = context.WithCancel(t.ctx)
			j.update(func(state *pb.Job) { state.State = pb.JobState_JOB_STATE_RUNNING })
			go t.run(ctx, j)
		}
	}
}

// end records how a job ended, unless it already has. The result is a packed record of the Any that it comes with.
func (t *term) end(j *activeJob, outcome pb.JobState, failure error, result *anypb.Any, record *pb.Record) error {
	t.admission.Lock()
	defer t.admission.Unlock()
	if j.final != nil {
		return nil
	}
	state := j.snapshot()
	state.State, state.Ended, state.Status = outcome, timestamppb.Now(), ""
	if failure != nil {
		state.Error, state.InputLost = printable(failure.Error()), errors.Is(failure, errInputLost)
	}
	writes := []clientv3.Op{t.records.put(jobKeys+j.id, state)}
	if record != nil {
		writes = append(writes, t.records.put(resultKeys+j.id, record))
	}
	if err := t.records.writeJob(t.ctx, j.id, writes...); t.ctx.Err() != nil {
		return context.Cause(t.ctx)
	} else if err != nil { // such as an etcd full of records. The job stays unfinished there, for the next leader.
		state.State, state.Error, result = pb.JobState_JOB_STATE_FAILED, printable("the job's end could not be recorded: "+err.Error()), nil
	}
	if j.stop != nil {
		j.stop()
	}
	j.final = &pb.WatchJobResponse{Job: state, Result: result}
	defer close(j.ended) // last, so that a watcher's next call finds the job ended
	t.setUnfinished(slices.DeleteFunc(t.active(), func(other *activeJob) bool { return other == j }))
	t.metrics.jobEnded(state.GetState())
	t.log.Info("a job has ended", "job", j.id, "state", word.Of(state.GetState()))
	return nil
}

// locate returns an unfinished job, or else how it ended. A job whose result is damaged becomes unfinished again.
func (t *term) locate(ctx context.Context, id string) (*activeJob, *pb.WatchJobResponse, error) {
	t.admission.Lock()
	defer t.admission.Unlock()
	if j := t.find(id); j != nil {
		return j, nil, nil
	}
	state, err := t.records.job(ctx, id)
	if err != nil {
		return nil, nil, err
	}
	final := &pb.WatchJobResponse{Job: state}
	if state.GetState() == pb.JobState_JOB_STATE_SUCCEEDED {
		final.Result, err = t.records.result(ctx, id)
	}
	if errors.Is(err, store.ErrLost) || state.GetEnded() == nil {
		t.log.Warn("a job runs again, since its result is lost", "job", id, "cause", err)
		j, err := t.admit(state)
		return j, nil, err
	}
	return nil, final, err
}

func (t *term) active() []*activeJob {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.unfinished)
}

func (t *term) find(id string) *activeJob {
	t.mu.Lock()
	defer t.mu.Unlock()
	if i := slices.IndexFunc(t.unfinished, func(j *activeJob) bool { return j.id == id }); i >= 0 {
		return t.unfinished[i]
	}
	return nil
}

// describe returns an unfinished job with what holds it up.
func (t *term) describe(j *activeJob) *pb.Job {
	state := j.snapshot()
	if state.GetState() == pb.JobState_JOB_STATE_QUEUED {
		state.Status = fmt.Sprintf("queued behind %d running jobs", maxRunning)
	} else if state.GetStatus() == "" {
		state.Status = t.tasks.obstacle(j.id)
	}
	return state
}
