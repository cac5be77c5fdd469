// Package example is the job kind that docs/architecture.md quotes: the strength of each node, the sum of its edges' weights.
package example

import (
	"context"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/job/graphs"
	"github.com/connectome/connectome/internal/store"
	examplepb "github.com/connectome/connectome/proto/connectome/example/v1"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

var strengthTask = job.DefineTask(1, func(ctx context.Context, blobs store.Store, t *examplepb.StrengthTask) (*pb.Array, error) {
	weights, _, err := graphs.Condensed[float64](ctx, blobs, t.GetGraph())
	if err != nil {
		return nil, err
	}
	strengths := make([]float64, t.GetGraph().GetNodes())
	for i := range strengths {
		for j := i + 1; j < len(strengths); j, weights = j+1, weights[1:] {
			strengths[i] += weights[0]
			strengths[j] += weights[0]
		}
	}
	return array.Put(ctx, blobs, strengths)
})

// Strength is the job: one task for each member.
var Strength = job.DefineJob(func(ctx context.Context, r job.Runner, spec *examplepb.StrengthJob) (*examplepb.StrengthResult, error) {
	var tasks []job.Task[*examplepb.StrengthTask]
	for _, m := range spec.GetMembers() {
		tasks = append(tasks, job.Task[*examplepb.StrengthTask]{
			Name: m.GetName(), Spec: &examplepb.StrengthTask{Graph: m.GetGraph()},
			Memory: 3 * graphs.Memory(m.GetGraph()), // float32 weights, and their copy in float64
		})
	}
	strengths, err := strengthTask.Run(ctx, r, "summing", tasks)
	return &examplepb.StrengthResult{Strengths: strengths}, err
})
