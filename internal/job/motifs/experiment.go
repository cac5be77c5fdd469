package motifs

import (
	"context"
	"errors"
	"slices"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/seed"
	"github.com/connectome/connectome/internal/word"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

var _ = job.DefineJob(runExperiment)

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
