package motifs

import (
	"context"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/connectome/connectome/internal/job"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

var _ = job.DefinePlan(planExperiment)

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
