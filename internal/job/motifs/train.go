package motifs

import (
	"context"
	"errors"
	"slices"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/motif"
	"github.com/connectome/connectome/internal/nn"
	"github.com/connectome/connectome/internal/seed"
	"github.com/connectome/connectome/internal/store"
	"github.com/connectome/connectome/internal/word"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

var trainTask = job.DefineTask(1, train)

var schemes = map[pb.MotifInit]nn.Init{
	pb.MotifInit_MOTIF_INIT_NORMAL: nn.Normal, pb.MotifInit_MOTIF_INIT_ORTHOGONAL: nn.Orthogonal, pb.MotifInit_MOTIF_INIT_GLOROT: nn.Glorot,
}

func architecture(network *pb.MotifNetwork, scheme pb.MotifInit) nn.Architecture {
	a := nn.Architecture{Input: nn.Features(motif.Features), Outputs: motif.Classes, Init: schemes[scheme]}
	for _, width := range network.GetHidden() {
		a.Hidden = append(a.Hidden, int(width))
	}
	return a
}

func drawData(kind pb.MotifData, samples int, base uint64) nn.Data {
	environment := motif.BinaryTree
	if kind == pb.MotifData_MOTIF_DATA_CLUSTERS {
		environment = motif.IndependentClusters
	}
	draw := environment(seed.Rand(base, "data", word.Of(kind)))
	d := nn.Data{Values: make([]float32, samples*motif.Features)}
	for row := range slices.Chunk(d.Values, motif.Features) {
		d.Labels = append(d.Labels, int32(draw(row)))
	}
	return d
}

// The parts of a data set.
const (
	trainingPart = iota
	validationPart
	testPart
	dataParts
)

// split holds out 30% for testing, and 10% of the rest for validation. The rows are in random order already.
func split(d nn.Data) (all [dataParts]nn.Data) {
	n := len(d.Labels)
	bounds := [dataParts + 1]int{0, n * 63 / 100, n * 70 / 100, n}
	for i := range all {
		all[i] = nn.Data{Values: d.Values[bounds[i]*motif.Features : bounds[i+1]*motif.Features], Labels: d.Labels[bounds[i]:bounds[i+1]]}
	}
	return all
}

func appendWeights(weights []float32, n *nn.Network) []float32 {
	for _, tensor := range n.Tensors() {
		if len(tensor.Shape) == 2 {
			weights = append(weights, tensor.Values...)
		}
	}
	return weights
}

func train(ctx context.Context, blobs store.Store, spec *pb.MotifTrainTask) (*pb.MotifSnapshots, error) {
	a, settings := architecture(spec.GetNetwork(), spec.GetInit()), spec.GetTraining()
	var weights []float32
	var accuracy []float64
	for _, kind := range spec.GetData() {
		n, err := nn.New(a, seed.Derive(spec.GetSeed(), "network", word.Of(spec.GetInit())))
		if err != nil {
			return nil, err
		}
		if weights == nil {
			weights = appendWeights(nil, n)
		}
		data := split(drawData(kind, int(spec.GetSamples()), spec.GetSeed()))
		var curves [dataParts][]float64
		record := func(int, float64) error {
			for part, d := range data {
				score, err := n.Evaluate(ctx, d)
				if err != nil {
					return err
				}
				curves[part] = append(curves[part], score.Accuracy)
			}
			return nil
		}
		if err := errors.Join(record(0, 0), n.Train(ctx, data[trainingPart], nn.Training{
			Epochs: int(settings.GetEpochs()), Batch: int(settings.GetBatch()), Seed: seed.Derive(spec.GetSeed(), "training", word.Of(kind)), AfterEpoch: record,
			Optimizer: nn.Nesterov{Rate: settings.GetRate(), Momentum: settings.GetMomentum(), RateDecay: settings.GetDecay()},
		})); err != nil {
			return nil, err
		}
		weights, accuracy = appendWeights(weights, n), append(accuracy, slices.Concat(curves[:]...)...)
	}
	sets := len(spec.GetData())
	s := &pb.MotifSnapshots{Widths: slices.Concat([]int32{motif.Features}, spec.GetNetwork().GetHidden(), []int32{motif.Classes})}
	var errs [2]error
	s.Weights, errs[0] = array.Put(ctx, blobs, weights, 1+sets, len(weights)/(1+sets))
	s.Accuracy, errs[1] = array.Put(ctx, blobs, accuracy, sets, dataParts, 1+int(settings.GetEpochs()))
	return s, errors.Join(errs[:]...)
}
