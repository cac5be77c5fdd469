package coordinator

import (
	"context"
	"slices"
	"strings"
	"sync"

	"google.golang.org/protobuf/proto"

	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// maxStages is how many of a job's stages are shown. Past it, the oldest finished one makes way.
const maxStages = 64

// An activeJob is an unfinished job.
type activeJob struct {
	id         string
	maxWorkers int
	// stop ends the job's function. It is nil while the job is queued, and guarded by the term's admission.
	stop context.CancelFunc
	// ended is closed once final is set, and durable.
	ended chan struct{}
	final *pb.WatchJobResponse

	mu    sync.Mutex
	state *pb.Job
	// pinned has the digests of the tasks and blobs that the job has used, which must not be collected.
	pinned map[string]struct{}
}

func newActiveJob(state *pb.Job) *activeJob {
	return &activeJob{
		id: state.GetId(), maxWorkers: int(state.GetOptions().GetMaxWorkers()),
		ended: make(chan struct{}), state: state, pinned: map[string]struct{}{},
	}
}

func (j *activeJob) update(change func(*pb.Job)) {
	j.mu.Lock()
	defer j.mu.Unlock()
	change(j.state)
}

func (j *activeJob) snapshot() *pb.Job {
	j.mu.Lock()
	defer j.mu.Unlock()
	return proto.CloneOf(j.state)
}

// announce adds tasks to the stage of that name.
func (j *activeJob) announce(name string, tasks int) {
	if tasks > 0 {
		j.update(func(state *pb.Job) { stageOf(state, name).Total += int64(tasks) })
	}
}

// advance counts a task as done.
func (j *activeJob) advance(name string, reused bool) {
	j.update(func(state *pb.Job) {
		stage := stageOf(state, name)
		if stage.Done++; reused {
			stage.Reused++
		}
	})
}

func stageOf(state *pb.Job, name string) *pb.Progress {
	name = printable(name)
	if i := slices.IndexFunc(state.Stages, func(p *pb.Progress) bool { return p.GetStage() == name }); i >= 0 {
		return state.Stages[i]
	}
	if i := slices.IndexFunc(state.Stages, func(p *pb.Progress) bool { return p.GetDone() >= p.GetTotal() }); i >= 0 && len(state.Stages) >= maxStages {
		state.Stages = slices.Delete(state.Stages, i, i+1)
	}
	stage := &pb.Progress{Stage: name}
	state.Stages = append(state.Stages, stage)
	return stage
}

func (j *activeJob) pin(digests ...string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, digest := range digests {
		j.pinned[digest] = struct{}{}
	}
}

func (j *activeJob) pins(digest string) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	_, ok := j.pinned[digest]
	return ok
}

// printable makes text fit for a message: valid UTF-8, and of bounded length.
func printable(text string) string { return strings.ToValidUTF8(text[:min(len(text), 16<<10)], "?") }
