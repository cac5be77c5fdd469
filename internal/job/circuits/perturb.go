package circuits

import (
	"context"
	"fmt"
	"math"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/circuit"
	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/job/surrogates"
	"github.com/connectome/connectome/internal/report"
	"github.com/connectome/connectome/internal/seed"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// A band is a learner's test error by epoch, from 0, over the repeats.
type band struct{ mean, std []float64 }

// A contest sets a trained surrogate against an untrained one of its shape, at one strength of noise.
type contest struct {
	logSigma           float64
	trained, untrained band
}

var perturbing = job.DefineTask(1, func(ctx context.Context, blobs store.Store, t *pb.PlasticityTask) (*pb.PlasticityResult, error) {
	s := t.GetSimulation()
	changed := circuit.New(design(s.GetCircuit()), s.GetSeed()).Perturb(math.Exp(t.GetLogSigma()), seed.Rand(t.GetSeed()))
	examples, _, err := respond(ctx, blobs, s, changed, 0)
	if err != nil {
		return nil, err
	}
	tests := int(s.GetSequences().GetTest())
	training, test := examples.Slice(0, int(t.GetSequences())), examples.Slice(surrogates.Total(s.GetSequences())-tests, tests)
	var curves []float64
	for _, learner := range t.GetLearners() {
		network, err := surrogates.Open(ctx, blobs, learner.GetSurrogate(), examples.Shape)
		if err != nil {
			return nil, err
		}
		first, err := network.Score(ctx, test)
		if err != nil {
			return nil, err
		}
		if curves = append(curves, first); learner.GetSchedule().GetEpochs() == 0 {
			continue
		}
		_, later, err := network.Train(ctx, learner.GetSchedule(), training, test)
		if err != nil {
			return nil, err
		}
		curves = append(curves, later...)
	}
	stored, err := array.Put(ctx, blobs, curves, len(t.GetLearners()), len(curves)/len(t.GetLearners()))
	return &pb.PlasticityResult{Curves: stored}, err
})

// perturb returns each focused fit's contests, in the order of the deviations.
func (r *run) perturb(ctx context.Context, stage string, study *pb.TransferStudy) (map[*surrogates.Fit][]contest, error) {
	var tasks []job.Task[*pb.PlasticityTask]
	for _, s := range r.focused() {
		for _, logSigma := range study.GetLogSigmas() {
			for repeat := range study.GetRepeats() {
				tasks = append(tasks, r.perturbation(s, study, logSigma, repeat))
			}
		}
	}
	results, err := perturbing.Run(ctx, r.runner, stage, tasks)
	if err != nil {
		return nil, err
	}
	contests := map[*surrogates.Fit][]contest{}
	repeats := make([][][]float64, study.GetRepeats())
	for _, s := range r.focused() {
		for _, logSigma := range study.GetLogSigmas() {
			for i := range repeats {
				if repeats[i], err = surrogates.Rows(ctx, r.runner, results[i].GetCurves()); err != nil {
					return nil, err
				}
			}
			results = results[len(repeats):]
			for i, f := range s.fits {
				contests[f] = append(contests[f], contest{logSigma, bandOf(repeats, 2*i), bandOf(repeats, 2*i+1)})
			}
		}
	}
	return contests, nil
}

func (r *run) perturbation(s *subject, study *pb.TransferStudy, logSigma float64, repeat int64) job.Task[*pb.PlasticityTask] {
	spec := &pb.PlasticityTask{
		Simulation: s.simulation, LogSigma: logSigma, Seed: seed.Derive(r.GetSeed(), "plasticity", logSigma, repeat), Sequences: study.GetSequences(),
	}
	var learning int64
	for _, f := range s.fits {
		for _, network := range []*pb.Surrogate{f.Trained, surrogates.Untrained(f.Trained, r.GetSeed(), "fresh", repeat)} {
			spec.Learners = append(spec.Learners, &pb.Learner{Surrogate: network, Schedule: f.Family.Schedule(study.GetEpochs())})
		}
		learning = max(learning, surrogates.Memory(f.Trained, r.shape(s.name), study.GetSequences()+r.Sequences.GetTest()))
	}
	name := fmt.Sprintf("circuits.%s at log sigma %g, repeat %d", s.name, logSigma, repeat+1)
	return job.Task[*pb.PlasticityTask]{Name: name, Spec: spec, Memory: simulationMemory(s.simulation, 0) + learning}
}

// bandOf takes repeats x learners x epochs.
func bandOf(repeats [][][]float64, learner int) (b band) {
	errors := make([]float64, len(repeats))
	for epoch := range repeats[0][learner] {
		for i := range errors {
			errors[i] = repeats[i][learner][epoch]
		}
		mean, std := report.MeanStd(errors)
		b.mean, b.std = append(b.mean, mean), append(b.std, std)
	}
	return b
}
