package connectomes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/combin"
	"google.golang.org/protobuf/proto"

	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/seed"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// grid crosses every hyperparameter but the epochs: one run passes through all of those.
func (p *protocol) grid(s *pb.Strategy) ([]*pb.ClassifierTask, error) {
	network, t := p.spec.GetNetwork(), p.spec.GetTraining()
	if s.GetBatchnorm() && slices.Contains(t.GetBatch(), 1) {
		return nil, errors.New("batch norm needs a training.batch of 2 or more")
	}
	var batches []float64
	for _, batch := range t.GetBatch() {
		batches = append(batches, float64(batch))
	}
	axes := [][]float64{network.GetSlope(), batches, t.GetRate(), t.GetMomentum(), s.GetRate(), s.GetLambda()}
	sizes, fits := make([]int, len(axes)), int(t.GetFolds())
	for i, axis := range axes {
		if axes[i] = distinct(axis); len(axis) == 0 {
			axes[i] = []float64{0}
		}
		sizes[i] = len(axes[i])
		if fits *= sizes[i]; fits > maxSearches {
			return nil, fmt.Errorf("the grid would take more than %d fits", maxSearches)
		}
	}
	var candidates []*pb.ClassifierTask
	for _, at := range combin.Cartesian(sizes) {
		c := &pb.ClassifierTask{
			Classifier: &pb.Classifier{
				Input: p.data.shape, Blocks: network.GetBlocks(), Convolutions: network.GetConvolutions(), Hidden: network.GetHidden(),
				Classes: int32(len(p.data.classes)), Batchnorm: s.GetBatchnorm(), Slope: axes[0][at[0]], Dropout: axes[4][at[4]],
			},
			Batch: int32(axes[1][at[1]]), Rate: axes[2][at[2]], Momentum: axes[3][at[3]], Decay: axes[5][at[5]], Epochs: t.GetEpochs(),
		}
		if err := cmp.Or(architecture(c.GetClassifier()).Validate(), training(c).Validate()); err != nil {
			return nil, err
		}
		candidates = append(candidates, c)
	}
	return candidates, nil
}

// hyperparameters are one point of a grid, as results.json has it.
type hyperparameters struct {
	Epochs   int32   `json:"epochs"`
	Slope    float64 `json:"slope"`
	Batch    int32   `json:"batch"`
	Rate     float64 `json:"rate"`
	Momentum float64 `json:"momentum"`
	Dropout  float64 `json:"dropout"`
	Lambda   float64 `json:"lambda"`
}

func hyperparametersOf(c *pb.ClassifierTask, epochs int32) hyperparameters {
	return hyperparameters{epochs, c.GetClassifier().GetSlope(), c.GetBatch(), c.GetRate(), c.GetMomentum(), c.GetClassifier().GetDropout(), c.GetDecay()}
}

// A score is the accuracy of one point of a grid over the folds.
type score struct {
	candidate *pb.ClassifierTask
	epochs    int32
	mean, std float64
	diverged  bool
}

func (s *strategy) hasChoice() bool {
	return len(s.candidates) > 1 || len(s.candidates[0].GetEpochs()) > 1
}

// searchTasks returns each candidate's folds, or nothing if there is no choice to make.
func (p *protocol) searchTasks(s *strategy) (tasks []job.Task[*pb.ClassifierTask]) {
	if !s.hasChoice() {
		return nil
	}
	for i, candidate := range s.candidates {
		for f, fold := range p.data.folds {
			// Candidates share a fold's seed, so that chance moves their scores together.
			t := proto.CloneOf(candidate)
			t.Train, t.Test, t.Seed, t.Search = fold.train, fold.held, seed.Derive(p.spec.GetSeed(), "search", f), true
			tasks = append(tasks, job.Task[*pb.ClassifierTask]{Name: fmt.Sprintf("%s candidate %d, fold %d", s.name, i+1, f+1), Spec: t, Memory: trainingMemory(t)})
		}
	}
	return tasks
}

// search chooses each strategy's hyperparameters: the first of those with the best mean accuracy over the folds.
func (p *protocol) search(ctx context.Context, r job.Runner) error {
	var tasks []job.Task[*pb.ClassifierTask]
	var searched []*strategy
	for _, s := range p.strategies {
		s.chosen, s.epochs = s.candidates[0], s.candidates[0].GetEpochs()[0]
		if own := p.searchTasks(s); len(own) > 0 {
			tasks, searched = append(tasks, own...), append(searched, s)
		}
	}
	results, err := trainTask.Run(ctx, r, "search", tasks)
	if err != nil {
		return err
	}
	for _, s := range searched {
		for _, candidate := range s.candidates {
			s.scores, results = append(s.scores, scores(candidate, results[:len(p.data.folds)])...), results[len(p.data.folds):]
		}
		best := slices.MaxFunc(s.scores, func(a, b score) int { return cmp.Compare(a.mean, b.mean) })
		if best.diverged {
			return fmt.Errorf("%s: every candidate of the search diverged; try a lower training.rate", s.name)
		}
		s.chosen, s.epochs = best.candidate, best.epochs
	}
	return nil
}

// scores gives a point that diverged in any fold less than any other.
func scores(candidate *pb.ClassifierTask, folds []*pb.ClassifierCheckpoints) []score {
	list := make([]score, len(candidate.GetEpochs()))
	for e, epochs := range candidate.GetEpochs() {
		s, accuracies := score{candidate: candidate, epochs: epochs}, make([]float64, len(folds))
		for f, fold := range folds {
			accuracies[f], s.diverged = fold.GetCheckpoints()[e].GetAccuracy(), s.diverged || fold.GetCheckpoints()[e].GetDiverged()
		}
		if s.mean, s.std = stat.PopMeanStdDev(accuracies, nil); s.diverged {
			s.mean = -1
		}
		list[e] = s
	}
	return list
}
