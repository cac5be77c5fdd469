package motifs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/job/settings"
	"github.com/connectome/connectome/internal/motif"
	"github.com/connectome/connectome/internal/seed"
	"github.com/connectome/connectome/internal/word"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

var (
	_ = job.DefineJob(runExperiment)
	_ = job.DefinePlan(planExperiment)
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

// An experiment has valid and complete settings and, once it has run, a trial for each init and seed.
type experiment struct {
	*pb.MotifsExperiment
	trials [][]*trial
}

// A trial is one initial network and what became of it.
type trial struct {
	name      string
	task      *pb.MotifTrainTask
	stored    *pb.MotifSnapshots
	snapshots snapshots
	// accuracy has a curve for each data set and each of its parts.
	accuracy [][]float64
	// censuses are by size, then snapshot.
	censuses []*pb.MotifCensus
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

func (e *experiment) parameters() int64 {
	return int64(architecture(e.GetNetwork(), e.GetInits()[0]).Cost(1).Parameters)
}

// states names the snapshots of a trial.
func (e *experiment) states() []string {
	names := []string{"initial"}
	for _, kind := range e.GetData() {
		names = append(names, word.Of(kind))
	}
	return names
}

func (e *experiment) profileTasks(t *trial) (tasks []job.Task[*pb.MotifProfileTask]) {
	for _, size := range e.GetSizes() {
		for snapshot, state := range e.states() {
			tasks = append(tasks, job.Task[*pb.MotifProfileTask]{
				Name: t.name + ", " + state, Memory: 32<<20 + 200*e.parameters(),
				Spec: &pb.MotifProfileTask{
					Snapshots: t.stored, Snapshot: int32(snapshot), Size: size, Census: e.GetCensus(),
					Seed: seed.Derive(t.task.GetSeed(), "census", word.Of(t.task.GetInit()), state),
				},
			})
		}
	}
	return tasks
}

func runExperiment(ctx context.Context, r job.Runner, spec *pb.MotifsExperiment) (*pb.ExperimentResult, error) {
	e, err := newExperiment(spec)
	if err != nil {
		return nil, err
	}
	trials := slices.Concat(e.trials...)
	var trainings []job.Task[*pb.MotifTrainTask]
	for _, t := range trials {
		memory := architecture(e.GetNetwork(), t.task.GetInit()).Cost(int(e.GetTraining().GetBatch())).Bytes + 200*int64(e.GetSamples())
		trainings = append(trainings, job.Task[*pb.MotifTrainTask]{Name: t.name, Spec: t.task, Memory: memory})
	}
	trained, err := trainTask.Run(ctx, r, "training", trainings)
	if err != nil {
		return nil, err
	}
	var profiles []job.Task[*pb.MotifProfileTask]
	for i, t := range trials {
		t.stored = trained[i]
		profiles = append(profiles, e.profileTasks(t)...)
	}
	censuses, err := profileTask.Run(ctx, r, "censuses", profiles)
	if err != nil {
		return nil, err
	}
	each := len(censuses) / len(trials)
	for i, t := range trials {
		accuracy, accuracyErr := array.Get[float64](ctx, r, t.stored.GetAccuracy())
		if t.snapshots, err = getSnapshots(ctx, r, t.stored); err != nil || accuracyErr != nil {
			return nil, errors.Join(err, accuracyErr)
		}
		t.accuracy, t.censuses = slices.Collect(slices.Chunk(accuracy, 1+int(e.GetTraining().GetEpochs()))), censuses[i*each:][:each]
	}
	return e.report(ctx, r)
}

// planExperiment times one network's first epochs, and estimates its censuses.
func planExperiment(ctx context.Context, p *job.Planner, spec *pb.MotifsExperiment) error {
	e, err := newExperiment(spec)
	if err != nil {
		return err
	}
	trials := slices.Concat(e.trials...)
	last := trials[len(trials)-1]
	short := proto.CloneOf(last.task)
	short.Training.Epochs = new(min(20, short.GetTraining().GetEpochs()))
	seconds, err := p.Time(func() (err error) {
		last.stored, err = train(ctx, p, short)
		return err
	})
	if err != nil {
		return err
	}
	var fresh int
	for _, t := range trials {
		if p.First(t.task.String()) {
			fresh++
		}
	}
	p.Add("training", fresh, float64(fresh)*seconds*float64(e.GetTraining().GetEpochs())/float64(short.GetTraining().GetEpochs()))

	// Censuses are not timed, since one can take hours: their estimates are in steps.
	for _, task := range e.profileTasks(last) {
		var steps float64
		if _, err := p.Time(func() error {
			census, err := censusOf(ctx, p, p, task.Spec)
			if err != nil {
				return err
			}
			w, err := planWork(ctx, p, census)
			if err == nil {
				steps = w.steps()
			}
			return err
		}); err != nil {
			return err
		}
		p.Add("censuses", len(trials), float64(len(trials))*steps/stepsPerSecond)
	}
	return nil
}
