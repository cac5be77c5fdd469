package sweep

import (
	"context"
	"slices"
	"sync"

	"google.golang.org/protobuf/proto"

	"github.com/connectome/connectome/internal/job"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// runPoint runs an experiment, and releases all that it made but its result. Where blobs are held in memory, a sweep
// would otherwise end up with every network of every point.
func runPoint(ctx context.Context, r job.Runner, spec proto.Message) (*pb.ExperimentResult, error) {
	noting := &notingRunner{Runner: r}
	message, err := job.RunJob(ctx, noting, spec)
	result, _ := message.(*pb.ExperimentResult)
	needed := map[string]bool{}
	for _, blob := range slices.Concat(job.Blobs(spec), job.Blobs(result)) {
		needed[blob.GetDigest()] = true
	}
	r.Release(slices.DeleteFunc(noting.made, func(blob *pb.Blob) bool { return needed[blob.GetDigest()] })...)
	return result, err
}

// A notingRunner lists the blobs that a job puts, and those that its tasks return.
type notingRunner struct {
	job.Runner
	mu   sync.Mutex
	made []*pb.Blob
}

func (r *notingRunner) note(blobs ...*pb.Blob) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.made = append(r.made, blobs...)
}

func (r *notingRunner) Put(ctx context.Context, data []byte) (*pb.Blob, error) {
	blob, err := r.Runner.Put(ctx, data)
	r.note(blob)
	return blob, err
}

func (r *notingRunner) Run(ctx context.Context, stage string, tasks []job.Task[proto.Message]) ([]proto.Message, error) {
	results, err := r.Runner.Run(ctx, stage, tasks)
	for _, result := range results {
		r.note(job.Blobs(result)...)
	}
	return results, err
}
