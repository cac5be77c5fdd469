package connectomes

import (
	"context"
	"errors"
	"slices"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/nn"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

var trainTask = job.DefineTask(1, train)

func architecture(c *pb.Classifier) nn.Architecture {
	a := nn.Architecture{Outputs: int(c.GetClasses()), Slope: c.GetSlope(), BatchNorm: c.GetBatchnorm(), Dropout: c.GetDropout()}
	if in := c.GetInput(); len(in) == 3 {
		a.Input = nn.Shape{Channels: int(in[0]), Height: int(in[1]), Width: int(in[2])}
	} else if len(in) == 1 {
		a.Input = nn.Features(int(in[0]))
	}
	for _, channels := range c.GetBlocks() {
		a.Blocks = append(a.Blocks, slices.Repeat([]int{int(channels)}, int(c.GetConvolutions())))
	}
	for _, width := range c.GetHidden() {
		a.Hidden = append(a.Hidden, int(width))
	}
	return a
}

func training(t *pb.ClassifierTask) nn.Training {
	return nn.Training{
		Epochs: int(slices.Max(t.GetEpochs())), Batch: int(t.GetBatch()), Seed: t.GetSeed(),
		Optimizer: nn.SGD{Rate: t.GetRate(), Momentum: t.GetMomentum(), WeightDecay: t.GetDecay()},
	}
}

func trainingMemory(t *pb.ClassifierTask) int64 {
	return architecture(t.GetClassifier()).Cost(int(t.GetBatch())).Bytes + inputBytes(t.GetTrain()) + inputBytes(t.GetTest())
}

func inputBytes(s *pb.LabelledSamples) int64 { return s.GetInputs().GetBlob().GetSize() }

func load(ctx context.Context, blobs store.Reader, s *pb.LabelledSamples) (d nn.Data, err error) {
	if s.GetInputs().GetType() == pb.ElementType_ELEMENT_TYPE_UINT8 {
		d.Pixels, err = array.Get[uint8](ctx, blobs, s.GetInputs())
	} else {
		d.Values, err = array.Get[float32](ctx, blobs, s.GetInputs())
	}
	if err != nil {
		return d, err
	}
	if d.Labels, err = array.Get[int32](ctx, blobs, s.GetLabels()); err != nil {
		return d, err
	}
	d.Samples, err = array.Get[int32](ctx, blobs, s.GetRows())
	return d, err
}

func train(ctx context.Context, blobs store.Store, t *pb.ClassifierTask) (*pb.ClassifierCheckpoints, error) {
	trainData, err := load(ctx, blobs, t.GetTrain())
	if err != nil {
		return nil, err
	}
	testData := trainData
	if t.GetSearch() {
		testData.Samples, err = array.Get[int32](ctx, blobs, t.GetTest().GetRows())
	} else {
		testData, err = load(ctx, blobs, t.GetTest())
	}
	if err != nil {
		return nil, err
	}
	network, err := nn.New(architecture(t.GetClassifier()), t.GetSeed())
	if err != nil {
		return nil, err
	}

	result, run := &pb.ClassifierCheckpoints{}, training(t)
	run.AfterEpoch = func(epochs int, _ float64) error {
		if !slices.Contains(t.GetEpochs(), int32(epochs)) {
			return nil
		}
		c, err := checkpoint(ctx, blobs, network, testData, !t.GetSearch())
		result.Checkpoints = append(result.Checkpoints, c)
		return err
	}
	if err := run.AfterEpoch(0, 0); err != nil {
		return nil, err
	}
	err = network.Train(ctx, trainData, run)
	if errors.Is(err, nn.ErrDiverged) && t.GetSearch() { // finding the rates that diverge is part of a search
		for err = nil; len(result.Checkpoints) < len(t.GetEpochs()); {
			result.Checkpoints = append(result.Checkpoints, &pb.ClassifierCheckpoint{Diverged: true})
		}
	}
	return result, err
}

func checkpoint(ctx context.Context, blobs store.Putter, network *nn.Network, test nn.Data, keep bool) (*pb.ClassifierCheckpoint, error) {
	score, err := network.Evaluate(ctx, test)
	c := &pb.ClassifierCheckpoint{Accuracy: score.Accuracy}
	if err != nil || !keep {
		return c, err
	}
	if c.Predictions, err = array.Put(ctx, blobs, score.Predictions); err != nil {
		return nil, err
	}
	c.State, err = array.Put(ctx, blobs, network.State())
	return c, err
}

func restore(ctx context.Context, blobs store.Reader, classifier *pb.Classifier, state *pb.Array) (*nn.Network, error) {
	values, err := array.Get[float32](ctx, blobs, state)
	if err != nil {
		return nil, err
	}
	return nn.Restore(architecture(classifier), values)
}
