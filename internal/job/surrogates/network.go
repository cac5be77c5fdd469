package surrogates

import (
	"context"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/nn"
	"github.com/connectome/connectome/internal/nn/torchfile"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// architecture is a ReLU layer, the LSTM if any, depth more ReLU layers, and a linear output.
func architecture(s *pb.Surrogate, shape Shape) nn.Architecture {
	return nn.Architecture{
		Input: nn.Features(shape.Inputs), Steps: shape.Bins, Outputs: shape.Outputs,
		Hidden: slices.Repeat([]int{int(s.GetWidth())}, 1+int(s.GetDepth())), LSTM: s.GetLstm(),
	}
}

func hiddenNeurons(s *pb.Surrogate) int64 {
	if s.GetLstm() {
		return s.GetWidth() * (s.GetDepth() + 2)
	}
	return s.GetWidth() * (s.GetDepth() + 1)
}

// Memory bounds the bytes that a network takes to train, with so many examples at hand.
func Memory(s *pb.Surrogate, shape Shape, examples int64) int64 {
	return architecture(s, shape).Cost(1).Bytes + 4*examples*int64(shape.Bins*(shape.Inputs+shape.Outputs))
}

// Network is a surrogate in memory.
type Network struct {
	net  *nn.Network
	seed uint64
}

// Open builds a surrogate for examples of that shape.
func Open(ctx context.Context, blobs store.Reader, s *pb.Surrogate, shape Shape) (Network, error) {
	if s.GetWeights() == nil {
		net, err := nn.New(architecture(s, shape), s.GetSeed())
		return Network{net, s.GetSeed()}, err
	}
	state, err := array.Get[float32](ctx, blobs, s.GetWeights())
	if err != nil {
		return Network{}, err
	}
	net, err := nn.Restore(architecture(s, shape), state)
	return Network{net, s.GetSeed()}, err
}

func (e Examples) data() nn.Data { return nn.Data{Values: e.X, Targets: e.Y} }

// Train runs a fresh Adam. It returns each epoch's mean squared error in training, and on the watched examples if any.
func (n Network) Train(ctx context.Context, s *pb.FitSchedule, training, watched Examples) (trainingErrors, watchedErrors []float64, err error) {
	err = n.net.Train(ctx, training.data(), nn.Training{
		Epochs: int(s.GetEpochs()), Batch: int(s.GetBatch()), Optimizer: nn.Adam{Rate: s.GetRate()}, Seed: n.seed,
		AfterEpoch: func(_ int, loss float64) error {
			if trainingErrors = append(trainingErrors, loss); watched.X == nil {
				return nil
			}
			mse, err := n.Score(ctx, watched)
			watchedErrors = append(watchedErrors, mse)
			return err
		},
	})
	return trainingErrors, watchedErrors, err
}

// Score returns the mean squared error.
func (n Network) Score(ctx context.Context, e Examples) (float64, error) {
	score, err := n.net.Evaluate(ctx, e.data())
	if err == nil && !(score.Loss <= math.MaxFloat64) {
		err = errors.New("the error on held-out examples overflows: they lie far outside the training ones")
	}
	return score.Loss, err
}

// Predict returns the outputs for each bin of each example.
func (n Network) Predict(ctx context.Context, inputs []float32) ([]float32, error) {
	return n.net.Outputs(ctx, nn.Data{Values: inputs})
}

// save writes a trained surrogate for PyTorch.
func save(ctx context.Context, w io.Writer, blobs store.Reader, s *pb.Surrogate, shape Shape) error {
	n, err := Open(ctx, blobs, s, shape)
	if err != nil {
		return err
	}
	return torchfile.Write(w, architecture(s, shape), n.net)
}
