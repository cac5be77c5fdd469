package connectomes

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/connectome/connectome/internal/dataset"
	"github.com/connectome/connectome/internal/job/analysis"
	"github.com/connectome/connectome/internal/job/settings"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

const (
	// control is the strategy that Study 1 sets each other one against.
	control = "vanilla"
	// everyStrategy is the group of Study 1 that holds them all.
	everyStrategy = "all"
)

// paperStrategies is in the paper's order.
var paperStrategies = []string{control, "batchnorm", "dropout", "l2"}

func paperStrategy(name string) *pb.Strategy {
	switch name {
	case "batchnorm":
		return &pb.Strategy{Batchnorm: new(true)}
	case "dropout":
		return &pb.Strategy{Rate: []float64{0.1, 0.2, 0.3, 0.4}}
	case "l2":
		return &pb.Strategy{Lambda: []float64{0.0001, 0.001, 0.005, 0.01}}
	}
	return &pb.Strategy{}
}

// paperMethods are the columns of the paper's tables, in order.
var paperMethods = []pb.Method{
	pb.Method_METHOD_BD, pb.Method_METHOD_WD, pb.Method_METHOD_SWK, pb.Method_METHOD_HK, pb.Method_METHOD_PI,
	pb.Method_METHOD_ADJ, pb.Method_METHOD_TOP,
}

func paperSettings(datasetName string) *pb.ConnectomesExperiment {
	spec := &pb.ConnectomesExperiment{
		Seed:     new(uint64(1)),
		Network:  &pb.ClassifierSettings{Hidden: []int32{256, 128}, Slope: []float64{0.01, 0.1}},
		Training: &pb.ClassifierTraining{Epochs: []int32{20, 30, 40}, Batch: []int32{50}, Rate: []float64{0.01}, Momentum: []float64{0.9}, Folds: new(int32(5))},
		Networks: new(int32(20)), Trials: new(int32(20)),
		Studies:    []pb.Study{pb.Study_STUDY_STRATEGIES, pb.Study_STUDY_CLASSES},
		Methods:    append(slices.Clone(paperMethods), pb.Method_METHOD_BALANCED, pb.Method_METHOD_LAYERS),
		Strategies: map[string]*pb.Strategy{},
	}
	for _, name := range paperStrategies {
		spec.Strategies[name] = &pb.Strategy{}
	}
	switch dataset.Canonical(datasetName) {
	case "mnist":
		spec.Network.Hidden = []int32{128, 64}
	case "cifar-10":
		spec.Network.Blocks = []int32{32, 64, 128}
	}
	return spec
}

const (
	maxNeurons  = 16384
	maxMembers  = 20_000
	maxLayers   = 100
	maxSearches = 100_000
)

var limits = settings.Limits{
	"dataset.samples": {1, 1e9}, "network.hidden": {1, maxNeurons}, "network.slope": {0, 1}, "network.blocks": {0, 4096},
	"network.convolutions": {1, 8}, "training.epochs": {0, 1e5}, "training.batch": {1, 1e6}, "training.rate": {1e-12, 1e6},
	"training.momentum": {0, 1}, "training.folds": {2, 100}, "strategies.rate": {0, 0.99}, "strategies.lambda": {0, 1e3},
	"networks": {1, maxMembers}, "trials": {1, analysis.MaxTrials}, "snapshots": {0, 1e5},
	"studies": {1, 2}, "methods": {1, float64(pb.Method_METHOD_PI)}, "export": {1, 2},
}

// complete returns a copy of given with its defaults applied and its lists in order.
func complete(given *pb.ConnectomesExperiment) (*pb.ConnectomesExperiment, error) {
	spec := settings.Complete(given, paperSettings(given.GetDataset().GetName()))
	if err := limits.Check(spec); err != nil {
		return nil, err
	}
	if err := completeStrategies(spec); err != nil {
		return nil, err
	}
	network := spec.GetNetwork()
	if slices.Equal(network.GetBlocks(), []int32{0}) {
		network.Blocks = nil
	}
	if len(network.GetBlocks()) > 0 {
		network.Convolutions = new(cmp.Or(network.GetConvolutions(), 2))
	}
	for _, list := range []*[]int32{&spec.Training.Epochs, &spec.Snapshots} {
		*list = slices.Compact(slices.Sorted(slices.Values(*list)))
	}
	spec.Studies, spec.Methods = slices.Compact(slices.Sorted(slices.Values(spec.GetStudies()))), distinct(spec.GetMethods())

	if len(spec.GetStrategies()) == 1 && len(given.GetStudies()) == 0 {
		spec.Studies = []pb.Study{pb.Study_STUDY_CLASSES}
	}
	switch {
	case len(spec.GetStrategies()) == 1 && slices.Contains(spec.GetStudies(), pb.Study_STUDY_STRATEGIES):
		return nil, errors.New("studies: the study of strategies needs two of them or more")
	case slices.Contains(network.GetBlocks(), 0):
		return nil, errors.New("network.blocks: a block needs a channel or more")
	case len(network.GetBlocks()) == 0 && (network.GetChannelsAsNeurons() || network.Convolutions != nil):
		return nil, errors.New("network.convolutions and network.channels_as_neurons need network.blocks")
	case len(network.GetHidden()) > maxLayers || len(spec.GetSnapshots()) > maxLayers:
		return nil, fmt.Errorf("network.hidden and snapshots hold at most %d values each", maxLayers)
	}
	return spec, nil
}

func completeStrategies(spec *pb.ConnectomesExperiment) error {
	completed := map[string]*pb.Strategy{}
	for _, name := range slices.Sorted(maps.Keys(spec.GetStrategies())) {
		given := spec.GetStrategies()[name]
		if usual := strings.ToLower(strings.NewReplacer("-", "", "_", "", " ", "").Replace(name)); slices.Contains(paperStrategies, usual) {
			name = usual
		} else if len(given.GetRate()) == 0 && len(given.GetLambda()) == 0 && (given == nil || given.Batchnorm == nil) {
			return fmt.Errorf("strategies: %q is not one of %s, so it needs a rate, a lambda or batchnorm", name, strings.Join(paperStrategies, ", "))
		}
		if completed[name] != nil || name == everyStrategy || name == "" {
			return fmt.Errorf("strategies: the name %q is taken", name)
		}
		completed[name] = settings.Complete(given, paperStrategy(name))
	}
	spec.Strategies = completed
	return nil
}

// strategyNames puts the paper's first, and the rest in alphabetical order.
func strategyNames(spec *pb.ConnectomesExperiment) []string {
	names := distinct(append(slices.Clone(paperStrategies), slices.Sorted(maps.Keys(spec.GetStrategies()))...))
	return slices.DeleteFunc(names, func(name string) bool { return spec.GetStrategies()[name] == nil })
}

// distinct keeps the first of each value.
func distinct[T comparable](values []T) []T {
	seen := map[T]bool{}
	return slices.DeleteFunc(slices.Clone(values), func(value T) bool {
		repeated := seen[value]
		seen[value] = true
		return repeated
	})
}
