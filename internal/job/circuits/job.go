// Package circuits runs the experiment that fits surrogates to simulated or recorded circuits.
package circuits

import (
	"context"
	"slices"

	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/job/surrogates"
	"github.com/connectome/connectome/internal/report"
	"github.com/connectome/connectome/internal/seed"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// Results is results.json.
type Results struct {
	surrogates.Results
	Diagnostics []Diagnostics `json:"diagnostics"`
	Sizes       []Size        `json:"sizes,omitempty"`
	Plasticity  []Plasticity  `json:"plasticity,omitempty"`
	Transfer    []Transfer    `json:"transfer,omitempty"`
}

// A subject is one circuit of the experiment.
type subject struct {
	name string
	// simulation is nil for a recording.
	simulation *pb.Simulation
	data       *pb.CircuitData
	// fits has one for each family.
	fits []*surrogates.Fit
}

// A run is an experiment under way.
type run struct {
	*experiment
	runner   job.Runner
	subjects []*subject
	page     *report.Report
	results  Results
}

// Run is the job.
var Run = job.DefineJob(func(ctx context.Context, runner job.Runner, spec *pb.CircuitsExperiment) (*pb.ExperimentResult, error) {
	e, err := newExperiment(spec)
	if err != nil {
		return nil, err
	}
	r := &run{experiment: e, runner: runner, page: report.New(ctx, runner, "Surrogates of brain circuits")}
	steps := []func(context.Context) error{r.simulate, r.fit, r.reportData}
	if e.Recorded != nil {
		steps[0] = r.read
	}
	studies := []func(context.Context) error{
		pb.CircuitStudy_CIRCUIT_STUDY_CONNECTOMES: r.compareConnectomes, pb.CircuitStudy_CIRCUIT_STUDY_SIZES: r.varySize,
		pb.CircuitStudy_CIRCUIT_STUDY_PLASTICITY: r.testPlasticity, pb.CircuitStudy_CIRCUIT_STUDY_TRANSFER: r.testTransfer,
	}
	for study, step := range studies {
		if step != nil && e.runs(pb.CircuitStudy(study)) {
			steps = append(steps, step)
		}
	}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	return r.page.Finish(e.CircuitsExperiment, r.results, r.results.tidy())
})

// simulate gives every circuit the same seed, so that they differ only where their settings do.
func (r *run) simulate(ctx context.Context) error {
	var widths []int64
	for _, c := range r.Circuits {
		widths = append(widths, c.GetInputs())
	}
	widths = ascending(widths)
	var spikeTasks []job.Task[*pb.SpikesTask]
	for _, neurons := range widths {
		spec := &pb.SpikesTask{Seed: seed.Derive(r.GetSeed(), "inputs"), Neurons: neurons, Bins: r.GetBins(), Sequences: r.Sequences}
		memory := 4 * neurons * r.GetBins() * int64(surrogates.Total(r.Sequences))
		spikeTasks = append(spikeTasks, job.Task[*pb.SpikesTask]{Name: "spike counts", Spec: spec, Memory: memory})
	}
	inputs, err := spiking.Run(ctx, r.runner, "drawing spikes", spikeTasks)
	if err != nil {
		return err
	}

	var tasks []job.Task[*pb.SimulateTask]
	for _, name := range r.names {
		c := r.Circuits[name]
		s := &pb.Simulation{Seed: seed.Derive(r.GetSeed(), "circuit"), Circuit: c, Inputs: inputs[slices.Index(widths, c.GetInputs())], Sequences: r.Sequences}
		r.subjects = append(r.subjects, &subject{name: name, simulation: s})
		spec := &pb.SimulateTask{Simulation: s, Noise: r.GetNoise(), Probe: r.probe()}
		tasks = append(tasks, job.Task[*pb.SimulateTask]{Name: "circuits." + name, Spec: spec, Memory: simulationMemory(s, r.probe())})
	}
	data, err := simulating.Run(ctx, r.runner, "simulating", tasks)
	for i := range data {
		r.subjects[i].data = data[i]
	}
	return err
}

func (r *run) read(ctx context.Context) error {
	spec := &pb.RecordingTask{Recording: r.Recorded, Bins: r.GetBins(), Sequences: r.Sequences, Probe: r.probe()}
	shape := r.shape(recordedName)
	memory := 20 * int64(surrogates.Total(r.Sequences)*shape.Bins*(shape.Inputs+shape.Outputs))
	data, err := reading.Run(ctx, r.runner, "reading", []job.Task[*pb.RecordingTask]{{Name: recordedName, Spec: spec, Memory: memory}})
	if err == nil {
		r.subjects = []*subject{{name: recordedName, data: data[0]}}
	}
	return err
}

func (r *run) fit(ctx context.Context) error {
	var fits []*surrogates.Fit
	for _, s := range r.subjects {
		for _, family := range r.families {
			s.fits = append(s.fits, &surrogates.Fit{Circuit: s.name, Family: family, Data: surrogates.Split(s.data.GetInputs(), s.data.GetTargets(), r.Sequences)})
		}
		fits = append(fits, s.fits...)
	}
	if err := surrogates.FitAll(ctx, r.runner, fits, r.Search, r.GetSeed()); err != nil {
		return err
	}
	r.results.ReportFits(ctx, r.runner, r.page, fits)
	return nil
}

func (r *run) compareConnectomes(ctx context.Context) error {
	var comparisons []surrogates.Comparison
	for _, s := range r.subjects {
		c, err := surrogates.Compare(ctx, job.Within(r.runner, s.name), s.data.GetActivations(), s.fits)
		if err != nil {
			return err
		}
		comparisons = append(comparisons, c)
	}
	r.results.ReportComparisons(r.page, comparisons...)
	return nil
}

// focused returns the circuits that the sizes, plasticity and transfer studies take.
func (r *run) focused() []*subject {
	return slices.DeleteFunc(slices.Clone(r.subjects), func(s *subject) bool { return !slices.Contains(r.Focus, s.name) })
}

func (results *Results) tidy() *pb.Table {
	t := results.Tidy()
	for _, s := range results.Sizes {
		s.Add(t, "sizes", s.Sequences, "best_test_mse", s.BestTestMSE)
	}
	for _, p := range results.Plasticity {
		p.Add(t, "plasticity", p.LogSigma, "trained_mse", p.Trained)
		p.Add(t, "plasticity", p.LogSigma, "untrained_mse", p.Untrained)
	}
	for _, p := range results.Transfer {
		p.Add(t, "transfer", p.LogSigma, "pretrained_mse", p.Pretrained[len(p.Pretrained)-1])
		p.Add(t, "transfer", p.LogSigma, "fresh_mse", p.Fresh[len(p.Fresh)-1])
	}
	return t
}
