package placecells

import (
	"context"
	"fmt"

	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/job/surrogates"
	"github.com/connectome/connectome/internal/place"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

var _ = job.DefinePlan(func(ctx context.Context, p *job.Planner, spec *pb.PlaceCellsExperiment) error {
	e, err := complete(spec)
	if err != nil {
		return err
	}
	const side = 32
	c, f, estimator := circuitOf(e), family(e), surrogates.NewEstimator(ctx, p)
	shape, arena := shapeOf(c), arenaOf(e.Arena, e.Environments[0].GetBarriers())
	perPosition := estimator.Seconds(func() error {
		boundaryCells(c).Rates(arena, arena.Grid(side))
		return nil
	}) / (side * side)
	perGuess := estimator.Seconds(func() error {
		rates := make([]float32, side*side*shape.Outputs)
		place.Poisson.Decode(rates, rates, shape.Outputs)
		return nil
	}) / (side * side * side * side)

	points, scenes := float64(e.Arena.GetGrid()*e.Arena.GetGrid()), 1+len(e.Environments)
	if p.First(fmt.Sprint(c, e.Positions, e.Surrogate, e.Search)) {
		p.Add("sampling", 1, (points+float64(surrogates.Total(e.Positions)))*perPosition)
		estimator.AddFit(f, shape, e.Positions, e.Search)
	}
	p.Add("mapping", scenes, float64(scenes)*points*(perPosition+surrogates.ScoringCost*estimator.PerExample(f, f.Largest(), shape)))
	p.Add("decoding", 1, float64(len(decoders)*steps(e.Trajectory))*points*perGuess)
	estimator.AddProbes(f, shape, surrogates.ProbeExamples(e.GetProbe(), 1, e.Positions))
	return estimator.Err
})
