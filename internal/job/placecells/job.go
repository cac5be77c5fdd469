// Package placecells runs the experiment that fits a surrogate to place cells in an empty arena, and tries it among barriers.
package placecells

import (
	"context"
	"fmt"

	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/job/surrogates"
	"github.com/connectome/connectome/internal/report"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// Results is results.json.
type Results struct {
	Maps     []MapScore `json:"maps"`
	Decoding []Decoding `json:"decoding"`
	surrogates.Results
}

// A run is an experiment under way.
type run struct {
	*pb.PlaceCellsExperiment
	runner job.Runner
	data   *pb.PlaceData
	fit    *surrogates.Fit
	// scenes and maps start with the empty arena's.
	scenes  []*pb.PlaceScene
	maps    []*pb.RateMaps
	page    *report.Report
	results Results
}

// Run is the job.
var Run = job.DefineJob(func(ctx context.Context, runner job.Runner, spec *pb.PlaceCellsExperiment) (*pb.ExperimentResult, error) {
	e, err := complete(spec)
	if err != nil {
		return nil, err
	}
	r := &run{PlaceCellsExperiment: e, runner: runner, page: report.New(ctx, runner, "A surrogate of place cells")}
	for _, step := range []func(context.Context) error{r.train, r.mapScenes, r.reportMaps, r.decode, r.compareConnectomes} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	return r.page.Finish(e, r.results, r.tidy())
})

func (r *run) train(ctx context.Context) error {
	spec := &pb.PlaceDataTask{Circuit: circuitOf(r.PlaceCellsExperiment), Positions: r.Positions, Probe: surrogates.ProbeExamples(r.GetProbe(), 1, r.Positions)}
	task := job.Task[*pb.PlaceDataTask]{Name: "the empty arena", Spec: spec, Memory: memoryFor(spec.GetCircuit(), surrogates.Total(r.Positions))}
	data, err := sampling.Run(ctx, r.runner, "sampling", []job.Task[*pb.PlaceDataTask]{task})
	if err != nil {
		return err
	}
	r.data = data[0]
	r.fit = &surrogates.Fit{Circuit: "place-cells", Family: family(r.PlaceCellsExperiment), Data: surrogates.Split(r.data.GetInputs(), r.data.GetTargets(), r.Positions)}
	if err := surrogates.FitAll(ctx, r.runner, []*surrogates.Fit{r.fit}, r.Search, r.GetSeed()); err != nil {
		return err
	}
	r.results.ReportFits(ctx, r.runner, r.page, []*surrogates.Fit{r.fit})
	return surrogates.ReportScaling(ctx, r.runner, r.page, "input", r.data.GetInputScaling())
}

func (r *run) mapScenes(ctx context.Context) (err error) {
	var tasks []job.Task[*pb.RateMapsTask]
	for i, environment := range append([]*pb.Environment{nil}, r.Environments...) {
		scene := &pb.PlaceScene{
			Circuit: circuitOf(r.PlaceCellsExperiment), Wiring: r.data.GetWiring(), Barriers: environment.GetBarriers(),
			Surrogate: r.fit.Trained, InputScaling: r.data.GetInputScaling(),
		}
		r.scenes = append(r.scenes, scene)
		tasks = append(tasks, job.Task[*pb.RateMapsTask]{Name: r.title(i), Spec: &pb.RateMapsTask{Scene: scene}, Memory: sceneMemory(scene, 0)})
	}
	r.maps, err = mapping.Run(ctx, r.runner, "mapping", tasks)
	return err
}

func (r *run) title(environment int) string {
	if environment == 0 {
		return "environment 0 (empty)"
	} else if name := r.Environments[environment-1].GetName(); name != "" {
		return fmt.Sprintf("environment %d (%s)", environment, name)
	}
	return fmt.Sprint("environment ", environment)
}

func (r *run) compareConnectomes(ctx context.Context) error {
	comparison, err := surrogates.Compare(ctx, r.runner, r.data.GetActivations(), []*surrogates.Fit{r.fit})
	if err == nil {
		r.results.ReportComparisons(r.page, comparison)
	}
	return err
}

func (r *run) tidy() *pb.Table {
	t, subject := r.results.Tidy(), r.fit.Subject()
	for _, m := range r.results.Maps {
		condition := fmt.Sprintf("environment %d cell %d", m.Environment, m.Cell)
		subject.Add(t, "maps", condition, "mse", m.MSE)
		subject.Add(t, "maps", condition, "ssim", m.SSIM)
	}
	for _, d := range r.results.Decoding {
		subject.Add(t, "decoding", fmt.Sprintf("%s %s maps %s rates", d.Likelihood, d.Maps, d.Rates), "hits", d.Hits)
	}
	return t
}
