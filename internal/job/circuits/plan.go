package circuits

import (
	"context"
	"fmt"
	"slices"

	"github.com/connectome/connectome/internal/circuit"
	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/job/surrogates"
	"github.com/connectome/connectome/internal/seed"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

var _ = job.DefinePlan(func(ctx context.Context, p *job.Planner, spec *pb.CircuitsExperiment) error {
	e, err := newExperiment(spec)
	if err != nil {
		return err
	}
	estimator := surrogates.NewEstimator(ctx, p)
	for _, name := range e.names {
		data := fmt.Sprint(e.GetSeed(), e.Circuits[name], e.Recorded, e.GetBins(), e.Sequences, e.GetNoise())
		var simulation float64
		if e.Recorded == nil {
			if simulation = e.simulationSeconds(ctx, estimator, name); p.First(data) {
				p.Add("simulating", 1, simulation)
			}
		}
		for _, f := range e.families {
			if p.First(fmt.Sprint(data, f.Name(), f.SurrogateSettings, e.Search)) {
				estimator.AddFit(f, e.shape(name), e.Sequences, e.Search)
			}
			if e.probe() > 0 {
				estimator.AddProbes(f, e.shape(name), e.probe())
			}
		}
		if slices.Contains(e.Focus, name) {
			e.planStudies(estimator, name, simulation)
		}
	}
	return estimator.Err
})

func (e *experiment) simulationSeconds(ctx context.Context, estimator *surrogates.Estimator, name string) float64 {
	const sequences, bins = 1000, 4
	var c *circuit.Circuit
	stimulus := circuit.Stimulus{Bins: bins, Training: sequences}
	drawing := estimator.Seconds(func() error {
		c = circuit.New(design(e.Circuits[name]), 0)
		stimulus.Counts = circuit.SpikeCounts(circuit.DrawRates(c.Inputs, seed.Rand(0)), sequences*bins, seed.Rand(0))
		return nil
	})
	running := estimator.Seconds(func() error {
		_, err := c.Run(ctx, stimulus)
		return err
	})
	return drawing + running/(sequences*bins)*float64(surrogates.Total(e.Sequences))*float64(e.GetBins())
}

func (e *experiment) planStudies(estimator *surrogates.Estimator, name string, simulation float64) {
	var perSequence float64 // to train every family on it
	for _, f := range e.families {
		perSequence += estimator.PerExample(f, f.Largest(), e.shape(name))
	}
	testing := surrogates.ScoringCost * float64(e.Sequences.GetTest())
	if e.runs(pb.CircuitStudy_CIRCUIT_STUDY_SIZES) {
		for _, n := range e.Sizes.GetSequences() {
			estimator.Add("sizes", len(e.families), float64(e.Sizes.GetEpochs())*(float64(n)+testing)*perSequence)
		}
	}
	perturb := func(study pb.CircuitStudy, stage string, s *pb.TransferStudy) {
		if e.runs(study) {
			tasks := len(s.GetLogSigmas()) * int(s.GetRepeats())
			learning := testing + float64(s.GetEpochs())*(float64(s.GetSequences())+testing)
			estimator.Add(stage, tasks, float64(tasks)*(simulation+2*learning*perSequence))
		}
	}
	perturb(pb.CircuitStudy_CIRCUIT_STUDY_PLASTICITY, "plasticity", e.plasticity())
	perturb(pb.CircuitStudy_CIRCUIT_STUDY_TRANSFER, "transfer", e.Transfer)
}
