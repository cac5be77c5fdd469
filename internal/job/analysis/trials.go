package analysis

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/clustering"
	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/seed"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// MaxTrials is the most trials for one k.
const MaxTrials = 10_000

// Trials clusters a space count times, each from k members that the seed picks: by k-means if the space is Euclidean,
// and by k-medoids otherwise. More trials leave the earlier ones as they were.
func Trials(ctx context.Context, r job.Runner, space clustering.Space, k, count int, base uint64) ([]clustering.Trial, error) {
	if err := checkTrials(count); err != nil {
		return nil, err
	}
	if _, err := space.Start(k, seed.Rand(base)); err != nil {
		return nil, err
	}
	costs, err := array.Put(ctx, r, space.Costs, space.N, space.N)
	if err != nil {
		return nil, err
	}
	defer r.Release(costs.GetBlob())
	// A trial passes over the costs a few times, so small spaces take many trials to fill a task.
	var tasks []job.Task[*pb.TrialsTask]
	for seeds := range slices.Chunk(trialSeeds(base, k, count), max(5, 400_000/len(space.Costs))) {
		spec := &pb.TrialsTask{Costs: costs, Euclidean: space.Euclidean, K: int64(k), Seeds: seeds}
		tasks = append(tasks, job.Task[*pb.TrialsTask]{Name: "clustering", Spec: spec})
	}
	results, err := trialsTask.Run(ctx, r, "clustering", tasks)
	if err != nil {
		return nil, err
	}
	return readTrials(ctx, r, results)
}

func checkTrials(count int) error {
	if count < 1 || count > MaxTrials {
		return fmt.Errorf("the number of trials must be from 1 to %d, not %d", MaxTrials, count)
	}
	return nil
}

func trialSeeds(base uint64, k, count int) []uint64 {
	seeds := make([]uint64, count)
	for i := range seeds {
		seeds[i] = seed.Derive(base, "trial", k, i)
	}
	return seeds
}

var trialsTask = job.DefineTask(1, func(ctx context.Context, blobs store.Store, spec *pb.TrialsTask) (*pb.Trials, error) {
	costs, n, err := readSquare(ctx, blobs, spec.GetCosts())
	if err != nil {
		return nil, err
	}
	space := clustering.Space{N: n, Euclidean: spec.GetEuclidean(), Costs: costs}
	trials := make([]clustering.Trial, len(spec.GetSeeds()))
	for i, base := range spec.GetSeeds() {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if trials[i], err = space.Cluster(int(spec.GetK()), seed.Rand(base)); err != nil {
			return nil, err
		}
	}
	return putTrials(ctx, blobs, trials, n)
})

func readSquare(ctx context.Context, blobs store.Reader, a *pb.Array) (values []float64, n int, err error) {
	if shape := a.GetShape(); len(shape) != 2 || shape[0] != shape[1] {
		return nil, 0, errors.New("the matrix is not square")
	}
	values, err = array.Get[float64](ctx, blobs, a)
	return values, int(a.GetShape()[0]), err
}

func putTrials(ctx context.Context, blobs store.Putter, trials []clustering.Trial, members int) (result *pb.Trials, err error) {
	result = &pb.Trials{}
	assignments := make([]int32, 0, len(trials)*members)
	for _, t := range trials {
		result.Inertias = append(result.Inertias, t.Inertia)
		assignments = append(assignments, converted[int32](t.Assignments)...)
	}
	result.Assignments, err = array.Put(ctx, blobs, assignments, len(trials), members)
	return result, err
}

func readTrials(ctx context.Context, blobs store.Reader, results []*pb.Trials) ([]clustering.Trial, error) {
	var trials []clustering.Trial
	for _, result := range results {
		assignments, err := array.Get[int32](ctx, blobs, result.GetAssignments())
		if err != nil {
			return nil, err
		}
		n := len(assignments) / len(result.GetInertias())
		for i, inertia := range result.GetInertias() {
			trials = append(trials, clustering.Trial{Assignments: converted[int](assignments[i*n : (i+1)*n]), Inertia: inertia})
		}
	}
	return trials, nil
}

func converted[To, From int | int32 | int64 | float32 | float64](values []From) []To {
	out := make([]To, len(values))
	for i, v := range values {
		out[i] = To(v)
	}
	return out
}
