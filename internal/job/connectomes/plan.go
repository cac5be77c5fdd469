package connectomes

import (
	"context"
	"fmt"
	"slices"

	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/job/analysis"
	"github.com/connectome/connectome/internal/job/local"
	"github.com/connectome/connectome/internal/nn"
	"github.com/connectome/connectome/internal/seed"
	"github.com/connectome/connectome/internal/store"
	"github.com/connectome/connectome/internal/word"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

var _ = job.DefinePlan(plan)

// plan assumes that the search picks the most epochs.
func plan(ctx context.Context, planner *job.Planner, given *pb.ConnectomesExperiment) error {
	p, err := newProtocol(ctx, planner, given)
	if err != nil {
		return err
	}
	// A fit's rows follow from these, whereas their blob's name may be new at each point of a sweep.
	samples := fmt.Sprint(p.spec.GetSeed(), p.data.train.GetInputs().GetBlob().GetDigest(), count(p.data.train), p.spec.GetTraining().GetFolds())
	key := func(t *pb.ClassifierTask) string {
		return fmt.Sprint(samples, architecture(t.GetClassifier()), training(t), t.GetEpochs())
	}
	addFit := func(stage string, t *pb.ClassifierTask) error {
		perSample, err := secondsPerSample(ctx, planner, t)
		if planner.First(key(t)) {
			planner.Add(stage, 1, perSample*float64(count(t.GetTrain())*training(t).Epochs))
		}
		return err
	}
	for _, s := range p.strategies {
		for _, t := range p.searchTasks(s) {
			if err := addFit("search", t.Spec); err != nil {
				return err
			}
		}
	}
	for _, s := range p.strategies {
		s.chosen, s.epochs = s.candidates[0], slices.Max(p.spec.GetTraining().GetEpochs())
		s.networks = p.networksOf(s)
		for _, n := range s.networks {
			if err := addFit("training", n.task); err != nil {
				return err
			}
		}
	}
	p.layOutStudies()
	for _, s := range slices.Concat(p.studies, p.snapshots) {
		if err := p.planStudy(ctx, planner, s, key); err != nil {
			return err
		}
	}
	return nil
}

func (p *protocol) planStudy(ctx context.Context, planner *job.Planner, s *study, key func(*pb.ClassifierTask) string) error {
	members := s.String()
	for _, from := range s.sources {
		source := fmt.Sprint(s, key(from.network.task), from.classes, p.neurons())
		perSample, err := secondsPerSample(ctx, planner, from.network.task)
		if members = fmt.Sprint(seed.Derive(0, members, source)); planner.First(source) {
			share := float64(len(from.classes)) / float64(len(p.data.classes))
			if len(from.classes) == 0 {
				share = 1
			}
			// Showing a sample and correlating it take about as long as training on it.
			planner.Add("connectomes", 1, perSample*share*float64(count(p.data.functional)))
		}
		if err != nil {
			return err
		}
	}
	for _, method := range p.spec.GetMethods() {
		if !planner.First(fmt.Sprint(members, method)) {
			continue
		}
		seconds, err := p.secondsToCompare(ctx, planner, method, len(s.members))
		if err != nil {
			return err
		}
		planner.Add("clustering by "+word.Of(method), len(s.members), seconds)
	}
	return nil
}

// trialWork is the multiply-adds of a trial's forward passes: about a tenth of a second's training.
const trialWork = 3e9

func secondsPerSample(ctx context.Context, planner *job.Planner, t *pb.ClassifierTask) (float64, error) {
	a, run := architecture(t.GetClassifier()), training(t)
	a.Slope, a.Dropout = 0, min(a.Dropout, 0.01) // their values cost nothing
	return planner.Measure(fmt.Sprint(a, run.Batch), func() (float64, error) {
		data, err := load(ctx, planner, t.GetTrain())
		if err != nil {
			return 0, err
		}
		network, err := nn.New(a, 0)
		if err != nil {
			return 0, err
		}
		data.Samples = data.Samples[:min(len(data.Samples), max(2*run.Batch, int(trialWork/a.Cost(1).MultiplyAdds)))]
		run.Epochs, run.Optimizer = 1, nn.SGD{Rate: 1e-9, Momentum: t.GetMomentum()}
		var seconds float64
		for range 2 { // the first warms up
			if seconds, err = planner.Time(func() error { return network.Train(ctx, data, run) }); err != nil {
				return 0, err
			}
		}
		return seconds / float64(len(data.Samples)), nil
	})
}

// The trial of a method compares a few connectomes of a small untrained perceptron.
const (
	trialMembers = 16
	trialNeurons = 384
	trialSamples = 500
)

// secondsToCompare fits a cost for each member and one for each pair to two trials, and scales them by the edges.
func (p *protocol) secondsToCompare(ctx context.Context, planner *job.Planner, method pb.Method, members int) (float64, error) {
	size := min(p.neurons(), trialNeurons)
	trial := func(members int) (float64, error) {
		return planner.Measure(fmt.Sprint(method, size, members), func() (float64, error) {
			r, err := local.New(local.Options{Threads: 1})
			if err != nil {
				return 0, err
			}
			defer r.Close() //nolint:errcheck // it kept nothing
			graphs, err := p.trialConnectomes(ctx, planner, r, size, members)
			if err != nil {
				return 0, err
			}
			return planner.Time(func() error {
				_, err := analysis.Space(ctx, r, graphs, method, nil)
				return err
			})
		})
	}
	few, err := trial(2)
	if err != nil {
		return 0, err
	}
	many, err := trial(trialMembers)
	perPair := max(0, many/trialMembers-few/2) / ((trialMembers - 2) / 2)
	perMember := max(0, many/trialMembers-perPair*(trialMembers-1)/2)
	scale, n := float64(p.neurons())/float64(size), float64(members)
	return scale * scale * n * (perMember + perPair*(n-1)/2), err
}

func (p *protocol) trialConnectomes(ctx context.Context, from store.Reader, to store.Putter, size, count int) ([]*pb.Member, error) {
	shown, err := load(ctx, from, p.data.functional)
	if err != nil {
		return nil, err
	}
	shown.Samples = shown.Samples[:min(len(shown.Samples), trialSamples)]
	a := architecture(&pb.Classifier{Input: p.data.shape, Hidden: []int32{int32(size - size/3), int32(size / 3)}, Classes: 2, Slope: 0.1})
	members := make([]*pb.Member, count)
	for i := range members {
		network, err := nn.New(a, uint64(i))
		if err != nil {
			return nil, err
		}
		members[i] = &pb.Member{Name: "trial"}
		if members[i].Graph, err = connectome(ctx, to, network, shown, false); err != nil {
			return nil, err
		}
	}
	return members, nil
}
