package placecells

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/connectome/connectome/internal/job/settings"
	"github.com/connectome/connectome/internal/job/surrogates"
	"github.com/connectome/connectome/internal/place"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

func defaults() *pb.PlaceCellsExperiment {
	return &pb.PlaceCellsExperiment{
		Seed:          new(uint64(1)),
		Arena:         &pb.ArenaSettings{Width: new(float64(place.PaperSide)), Height: new(float64(place.PaperSide)), Grid: new(int64(200))},
		BoundaryCells: &pb.BoundaryCellSettings{Count: new(int64(100)), RadialWidth: new(366.0), AngularWidth: new(0.2), Rays: new(int64(360))},
		PlaceCells:    &pb.PlaceCellSettings{Count: new(int64(10)), Inputs: new(int64(15)), Gain: new(10_000.0), Threshold: new(0.8)},
		Positions:     &pb.SplitSizes{Training: new(int64(10_000)), Validation: new(int64(1000)), Test: new(int64(1000))},
		Surrogate:     surrogates.Defaults(1000),
		Search:        surrogates.DefaultSearch(),
		Trajectory:    &pb.TrajectorySettings{Motion: pb.Motion_MOTION_DRIFT.Enum(), Duration: new(120.0), Step: new(0.1)},
		HitDistance:   new(320.0),
		Probe:         new(int64(1000)),
	}
}

const (
	mostEnvironments = 100
	mostBarriers     = 1000
	mostSteps        = 200_000
	// mostMapValues bounds the report, which holds every map.
	mostMapValues = 100_000_000
	longest       = 1e6
)

var limits = settings.Limits{
	"arena.width": {100, longest}, "arena.height": {100, longest}, "arena.grid": {2, 2000},
	"boundary_cells.count": {2, 4096}, "boundary_cells.distances": {0, longest}, "boundary_cells.rays": {4, 3600},
	"boundary_cells.radial_width": {1, longest}, "boundary_cells.angular_width": {1e-3, math.Pi},
	"place_cells.count": {1, 1000}, "place_cells.inputs": {1, 4096}, "place_cells.gain": {1, 1e9}, "place_cells.threshold": {0, 0.999},
	"positions.training": {2, surrogates.MostExamples}, "positions.validation": {1, surrogates.MostExamples}, "positions.test": {2, surrogates.MostExamples},
	"trajectory.motion": {1, float64(len(motions))}, "trajectory.duration": {0, 1e6}, "trajectory.step": {1e-4, 10},
	"hit_distance": {0, longest}, "probe": {2, surrogates.MostExamples},
}

var motions = map[pb.Motion]place.Motion{pb.Motion_MOTION_DRIFT: place.Drift, pb.Motion_MOTION_FORAGE: place.Forage}

// complete returns spec with its defaults, or what is wrong with it.
func complete(spec *pb.PlaceCellsExperiment) (*pb.PlaceCellsExperiment, error) {
	e := settings.Complete(spec, defaults())
	if err := limits.Check(e); err != nil {
		return nil, err
	}
	if len(e.Environments) == 0 {
		for _, a := range place.NovelArenas(e.Arena.GetWidth(), e.Arena.GetHeight()) {
			environment := &pb.Environment{}
			for _, b := range a.Barriers {
				environment.Barriers = append(environment.Barriers, &pb.Barrier{From: []float64{b.From.X, b.From.Y}, To: []float64{b.To.X, b.To.Y}})
			}
			e.Environments = append(e.Environments, environment)
		}
	}
	if e.Trajectory.Environment == nil {
		e.Trajectory.Environment = new(int64(len(e.Environments)))
	}
	mapValues := int64(1+len(e.Environments)) * e.Arena.GetGrid() * e.Arena.GetGrid() * e.PlaceCells.GetCount()
	switch walked := e.Trajectory.GetEnvironment(); {
	case len(e.Environments) > mostEnvironments:
		return nil, fmt.Errorf("environments lists %d, and the limit is %d", len(e.Environments), mostEnvironments)
	case walked < 0 || walked > int64(len(e.Environments)):
		return nil, fmt.Errorf("trajectory.environment is %d, and must be from 0 to %d", walked, len(e.Environments))
	case steps(e.Trajectory) > mostSteps:
		return nil, fmt.Errorf("trajectory: its duration takes %d steps, and the limit is %d", steps(e.Trajectory), mostSteps)
	case mapValues > mostMapValues:
		return nil, fmt.Errorf("the maps hold %d values (environments x arena.grid^2 x place_cells.count), and the limit is %d", mapValues, mostMapValues)
	case e.PlaceCells.GetInputs() > e.BoundaryCells.GetCount():
		return nil, fmt.Errorf("place_cells.inputs is %d, but there are only %d boundary vector cells", e.PlaceCells.GetInputs(), e.BoundaryCells.GetCount())
	}
	for i, environment := range e.Environments {
		if err := checkBarriers(arenaOf(e.Arena, nil), environment.GetBarriers()); err != nil {
			return nil, fmt.Errorf("environment %d: %w", i+1, err)
		}
	}
	return e, family(e).Check("surrogate", e.Search, true)
}

func checkBarriers(a place.Arena, barriers []*pb.Barrier) error {
	if len(barriers) == 0 {
		return errors.New("it has no barriers; the empty arena is always there, as environment 0")
	} else if len(barriers) > mostBarriers {
		return fmt.Errorf("it has %d barriers, and the limit is %d", len(barriers), mostBarriers)
	}
	for i, b := range barriers {
		switch {
		case len(b.GetFrom()) != 2 || len(b.GetTo()) != 2:
			return fmt.Errorf("barrier %d must be written {from: [x, y], to: [x, y]}", i+1)
		case !a.Contains(point(b.GetFrom())) || !a.Contains(point(b.GetTo())):
			return fmt.Errorf("barrier %d, from %v to %v, leaves the arena of %g x %g mm", i+1, b.GetFrom(), b.GetTo(), a.Width, a.Height)
		case point(b.GetFrom()) == point(b.GetTo()):
			return fmt.Errorf("barrier %d has no length", i+1)
		}
	}
	return nil
}

func point(xy []float64) r2.Vec { return r2.Vec{X: xy[0], Y: xy[1]} }

func arenaOf(s *pb.ArenaSettings, barriers []*pb.Barrier) place.Arena {
	a := place.Arena{Width: s.GetWidth(), Height: s.GetHeight()}
	for _, b := range barriers {
		a.Barriers = append(a.Barriers, place.Barrier{From: point(b.GetFrom()), To: point(b.GetTo())})
	}
	return a
}

func steps(t *pb.TrajectorySettings) int { return int(math.Round(t.GetDuration() / t.GetStep())) }

func family(e *pb.PlaceCellsExperiment) surrogates.Family {
	return surrogates.Family{SurrogateSettings: e.GetSurrogate()}
}
