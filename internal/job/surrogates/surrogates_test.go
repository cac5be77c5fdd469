package surrogates

import (
	"math"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/connectome/connectome/internal/job/jobtest"
	"github.com/connectome/connectome/internal/seed"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

func TestTheBaselinePredictsTheTrainingMean(t *testing.T) {
	shape := Shape{Bins: 1, Inputs: 1, Outputs: 2}
	if got := baselineError(Examples{Shape: shape, Y: []float32{0, 10, 2, 30}}, Examples{Shape: shape, Y: []float32{4, 21}}); math.Abs(got-5) > 1e-12 {
		t.Errorf("got %v, want 5", got)
	}
}

func TestGolden(t *testing.T) {
	splits := func(blobs store.Store) Splits {
		e, random := Examples{Shape{4, 3, 3}, make([]float32, 480), make([]float32, 480)}, seed.Rand(1)
		for i := range e.X {
			e.X[i], e.Y[i] = random.Float32(), random.Float32()
		}
		inputs, targets, err := e.Put(t.Context(), blobs)
		return jobtest.Must(Split(inputs, targets, jobtest.Parse(&pb.SplitSizes{}, "training: 30 validation: 5 test: 5")), err)
	}
	network := &pb.Surrogate{Lstm: true, Width: 20, Depth: 1, Seed: 1}
	jobtest.Golden(t, "307b0655 -> e27f4315", func(blobs store.Store) proto.Message {
		s := splits(blobs)
		return &pb.FitTask{
			Surrogate: network, Schedule: &pb.FitSchedule{Epochs: 2, Batch: 8, Rate: 0.01},
			Training: s.Training, Watched: s.Validation, Scored: s.Test, KeepWeights: true,
		}
	})
	jobtest.Golden(t, "ca03fcb4 -> 76a6f41e", func(blobs store.Store) proto.Message {
		return &pb.ProbeTask{Surrogate: network, Pairs: splits(blobs).Test}
	})
}
