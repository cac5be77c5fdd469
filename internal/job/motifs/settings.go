package motifs

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/connectome/connectome/internal/job/settings"
	"github.com/connectome/connectome/internal/motif"
	"github.com/connectome/connectome/internal/seed"
	"github.com/connectome/connectome/internal/word"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

func defaults() *pb.MotifsExperiment {
	return &pb.MotifsExperiment{
		Seed: new(uint64(1)), Seeds: new(int32(20)), Samples: new(int32(2000)), Sizes: []int32{4, 5},
		Data:     []pb.MotifData{pb.MotifData_MOTIF_DATA_TREE, pb.MotifData_MOTIF_DATA_CLUSTERS},
		Inits:    []pb.MotifInit{pb.MotifInit_MOTIF_INIT_NORMAL, pb.MotifInit_MOTIF_INIT_ORTHOGONAL, pb.MotifInit_MOTIF_INIT_GLOROT},
		Network:  &pb.MotifNetwork{Hidden: []int32{20, 10}},
		Training: &pb.MotifTraining{Epochs: new(int32(20)), Batch: new(int32(20)), Rate: new(0.01), Momentum: new(0.6), Decay: new(1e-6)},
		Census:   &pb.MotifCensusSettings{Random: new(int32(100)), Sweeps: new(int32(motif.DefaultSweeps))},
	}
}

const (
	mostHidden = 16
	// mostWeights bounds the weights of all snapshots, which the report holds at once.
	mostWeights = 100_000_000
)

var limits = settings.Limits{
	"seeds": {1, 1000}, "samples": {20, 1e6}, "data": {1, 2}, "inits": {1, 3}, "sizes": {motif.MinSize, motif.MaxSize}, "network.hidden": {1, 4096},
	"training.epochs": {1, 10_000}, "training.batch": {1, 1e6}, "training.rate": {1e-9, 100}, "training.momentum": {0, 0.9999}, "training.decay": {0, 100},
	"census.random": {2, maxRandom}, "census.sweeps": {1, maxSweeps}, "census.sample": {1e-12, 1}, "census.density": {1e-6, 1},
}

func repeats[T cmp.Ordered](list []T) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(list)))) < len(list)
}

func newExperiment(spec *pb.MotifsExperiment) (*experiment, error) {
	e := &experiment{MotifsExperiment: settings.Complete(spec, defaults())}
	if err := limits.Check(e.MotifsExperiment); err != nil {
		return nil, err
	}
	if repeats(e.GetData()) || repeats(e.GetInits()) || repeats(e.GetSizes()) {
		return nil, errors.New("data, inits and sizes may list each value only once")
	}
	if layers := len(e.GetNetwork().GetHidden()); layers > mostHidden {
		return nil, fmt.Errorf("network.hidden has %d layers, and the limit is %d", layers, mostHidden)
	}
	if weights := e.parameters() * int64(e.GetSeeds()) * int64(len(e.GetInits())*len(e.states())); weights > mostWeights {
		return nil, fmt.Errorf("the snapshots hold %d weights in all, and the limit is %d: lower seeds or network.hidden", weights, mostWeights)
	}
	for _, scheme := range e.GetInits() {
		var trials []*trial
		for i := range e.GetSeeds() {
			trials = append(trials, &trial{name: fmt.Sprintf("%s, seed %d", word.Of(scheme), i+1), task: &pb.MotifTrainTask{
				Seed: seed.Derive(e.GetSeed(), "repeat", i), Data: e.GetData(), Samples: e.GetSamples(), Init: scheme, Network: e.GetNetwork(), Training: e.GetTraining(),
			}})
		}
		e.trials = append(e.trials, trials)
	}
	return e, nil
}
