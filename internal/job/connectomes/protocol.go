package connectomes

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

var _ = job.DefineJob(run)

// A protocol is an experiment in progress. Each step of run fills in more of it.
type protocol struct {
	spec       *pb.ConnectomesExperiment
	data       *split
	strategies []*strategy
	// studies holds Study 1 and each strategy's part of Study 2, and snapshots holds Study 1 at each chosen epoch.
	studies, snapshots []*study
}

type strategy struct {
	name string
	// candidates is the grid, without its epochs. They lack data and a seed.
	candidates []*pb.ClassifierTask
	// scores has a row for each point of the grid, if there was a search.
	scores   []score
	chosen   *pb.ClassifierTask
	epochs   int32
	networks []*network
}

func run(ctx context.Context, r job.Runner, given *pb.ConnectomesExperiment) (*pb.ExperimentResult, error) {
	p, err := newProtocol(ctx, r, given)
	if err != nil {
		return nil, err
	}
	for _, step := range []func(context.Context, job.Runner) error{p.search, p.train, p.takeConnectomes, p.cluster} {
		if err := step(ctx, r); err != nil {
			return nil, err
		}
	}
	return p.report(ctx, r)
}

// newProtocol refuses whatever would stop the experiment later, short of a run that diverges.
func newProtocol(ctx context.Context, blobs store.Store, given *pb.ConnectomesExperiment) (*protocol, error) {
	spec, err := complete(given)
	if err != nil {
		return nil, err
	}
	p := &protocol{spec: spec}
	if p.data, err = splitSamples(ctx, blobs, spec); err != nil {
		return nil, err
	}
	if len(spec.GetNetwork().GetBlocks()) > 0 && len(p.data.shape) != 3 {
		return nil, errors.New("network.blocks needs images, and the samples are rows of features")
	}
	for _, name := range strategyNames(spec) {
		s := &strategy{name: name}
		if s.candidates, err = p.grid(spec.GetStrategies()[name]); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		p.strategies = append(p.strategies, s)
	}
	members := len(p.strategies)
	if p.has(pb.Study_STUDY_CLASSES) {
		members = max(members, len(p.data.classes))
	}
	if members *= int(spec.GetNetworks()); members > maxMembers {
		return nil, fmt.Errorf("networks: a study would cluster %d connectomes, and the most is %d", members, maxMembers)
	}
	if n := p.neurons(); n < 3 || n > maxNeurons {
		return nil, fmt.Errorf("network: a connectome would have %d neurons, and needs from 3 to %d", n, maxNeurons)
	}
	if slices.ContainsFunc(p.strategies, (*strategy).hasChoice) {
		return p, p.data.dealFolds(ctx, blobs, spec)
	}
	return p, nil
}

func (p *protocol) has(study pb.Study) bool { return slices.Contains(p.spec.GetStudies(), study) }

func (p *protocol) neurons() int {
	return neurons(p.strategies[0].candidates[0].GetClassifier(), p.spec.GetNetwork().GetChannelsAsNeurons())
}
