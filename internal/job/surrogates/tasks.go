package surrogates

import (
	"context"
	"slices"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// Fitting trains surrogates.
var Fitting = job.DefineTask(1, func(ctx context.Context, blobs store.Store, t *pb.FitTask) (*pb.FitResult, error) {
	var training, watched, scored Examples
	for examples, pairs := range map[*Examples]*pb.Pairs{&training: t.GetTraining(), &watched: t.GetWatched(), &scored: t.GetScored()} {
		if pairs == nil {
			continue
		}
		var err error
		if *examples, err = load(ctx, blobs, pairs); err != nil {
			return nil, err
		}
	}
	network, err := Open(ctx, blobs, t.GetSurrogate(), training.Shape)
	if err != nil {
		return nil, err
	}
	trainingErrors, watchedErrors, err := network.Train(ctx, t.GetSchedule(), training, watched)
	if err != nil {
		return nil, err
	}

	result := &pb.FitResult{}
	if t.GetScored() != nil {
		if result.Mse, err = network.Score(ctx, scored); err != nil {
			return nil, err
		}
		result.BaselineMse = baselineError(training, scored)
	}
	if t.GetWatched() != nil {
		if result.Curves, err = array.Put(ctx, blobs, slices.Concat(trainingErrors, watchedErrors), 2, len(watchedErrors)); err != nil {
			return nil, err
		}
	}
	if t.GetKeepWeights() {
		result.Weights, err = array.Put(ctx, blobs, network.net.State())
	}
	return result, err
})

// FitTask names a fit, and gives its memory.
func FitTask(name string, t *pb.FitTask) job.Task[*pb.FitTask] {
	examples := t.GetTraining().GetCount() + t.GetWatched().GetCount() + t.GetScored().GetCount()
	return job.Task[*pb.FitTask]{Name: name, Spec: t, Memory: Memory(t.GetSurrogate(), shapeOf(t.GetTraining()), examples)}
}

var probing = job.DefineTask(1, func(ctx context.Context, blobs store.Store, t *pb.ProbeTask) (*pb.Array, error) {
	probe, err := load(ctx, blobs, t.GetPairs())
	if err != nil {
		return nil, err
	}
	network, err := Open(ctx, blobs, t.GetSurrogate(), probe.Shape)
	if err != nil {
		return nil, err
	}
	hidden, err := network.net.Activations(ctx, probe.data(), false)
	if err != nil {
		return nil, err
	}
	return array.Put(ctx, blobs, hidden.Values, len(hidden.Values)/hidden.Neurons, hidden.Neurons)
})
