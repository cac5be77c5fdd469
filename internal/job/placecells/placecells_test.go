package placecells

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/connectome/connectome/internal/experiment"
	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/job/jobtest"
	"github.com/connectome/connectome/internal/job/local"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

func parse(text string) *pb.PlaceCellsExperiment {
	return jobtest.Parse(&pb.PlaceCellsExperiment{}, text)
}

// The first barrier lies along a wall, so it changes nothing. The low threshold lets cells fire everywhere.
const small = `
	arena {width: 2000 height: 1000 grid: 24}
	environments {barriers {from: [0, 0] to: [2000, 0]}}
	environments {name: "<split>" barriers {from: [1000, 0] to: [1000, 800]}}
	boundary_cells {count: 20 rays: 90} place_cells {count: 6 inputs: 4 threshold: 0.1}
	positions {training: 600 validation: 50 test: 50}
	surrogate {width: 32 depth: 1 epochs: 60 batch: 20 rate: 0.003}
	trajectory {environment: 0 motion: MOTION_FORAGE duration: 30}`

func TestMapsAndDecoding(t *testing.T) {
	results, text := jobtest.Results[Results](t, jobtest.Runner(t, local.Options{Threads: 3}), parse(small))
	if _, again := jobtest.Results[Results](t, jobtest.Runner(t, local.Options{Threads: 1, Cache: t.TempDir()}), parse(small)); again != text {
		t.Error("the results depend on the threads or the cache")
	}
	if len(results.Maps) != 18 || len(results.Decoding) != 6 || len(results.Connectomes) != 2 {
		t.Fatal(text)
	}
	for cell := range 6 {
		empty, same, split := results.Maps[cell], results.Maps[6+cell], results.Maps[12+cell]
		if empty.Environment != 0 || split.Environment != 2 || split.Cell != cell+1 ||
			!(empty.SSIM > 0.95) || math.Abs(same.MSE/empty.MSE-1) > 1e-3 || split.MSE <= empty.MSE {
			t.Errorf("%+v, %+v, %+v", empty, same, split)
		}
	}
	for _, d := range results.Decoding {
		if d.Hits < 0.9 || d.MedianError > 100 {
			t.Errorf("%+v", d)
		}
	}
}

func TestBadExperiments(t *testing.T) {
	r := jobtest.Runner(t, local.Options{})
	for text, want := range map[string]string{
		`environments {name: "a"}`:                             "environment 1: it has no barriers",
		`environments {barriers {from: [1] to: [2, 3]}}`:       "barrier 1 must be written",
		`environments {barriers {from: [1, 1] to: [2, 3300]}}`: "leaves the arena of 3200 x 3200 mm",
		`environments {barriers {from: [1, nan] to: [2, 3]}}`:  "leaves the arena",
		`environments {barriers {from: [1, 1] to: [1, 1]}}`:    "has no length",
		`arena {width: 3.2}`:                                   "arena.width is 3.2, and must be from 100",
		`trajectory {environment: 11}`:                         "must be from 0 to 10",
		`trajectory {duration: 1e6}`:                           "10000000 steps",
		`boundary_cells {count: 10}`:                           "place_cells.inputs is 15, but there are only 10",
		`arena {grid: 2000}`:                                   "the maps hold 440000000 values",
		`surrogate {rate: 0}`:                                  "surrogate.rate is 0",
	} {
		if err := job.Validate(t.Context(), r, parse(text)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTheFullExampleSpellsTheDefaults(t *testing.T) {
	example := jobtest.Must(complete(jobtest.Must(experiment.Read("../../../examples/place-cells.yaml")).(*pb.PlaceCellsExperiment)))
	if want := jobtest.Must(complete(nil)); !proto.Equal(example, want) {
		t.Errorf("got %v, want %v", example, want)
	}
}

func TestTheQuickExampleShrinksOnlyTheSurrogates(t *testing.T) {
	example := jobtest.Must(complete(jobtest.Must(experiment.Read("../../../examples/place-cells-quick.yaml")).(*pb.PlaceCellsExperiment)))
	want := jobtest.Must(complete(nil))
	want.Surrogate.Width, want.Surrogate.Depth = example.Surrogate.GetWidth(), example.Surrogate.GetDepth()
	if !proto.Equal(example, want) {
		t.Errorf("got %v, want %v", example, want)
	}
}

func TestGolden(t *testing.T) {
	e := jobtest.Must(complete(parse(small)))
	sample := &pb.PlaceDataTask{Circuit: circuitOf(e), Positions: e.Positions, Probe: 5}
	scene := func(blobs store.Store) *pb.PlaceScene {
		data := jobtest.Must(job.RunTask(t.Context(), blobs, sample)).(*pb.PlaceData)
		return &pb.PlaceScene{
			Circuit: circuitOf(e), Wiring: data.GetWiring(), Barriers: e.Environments[1].GetBarriers(),
			Surrogate: &pb.Surrogate{Width: 20, Depth: 1}, InputScaling: data.GetInputScaling(),
		}
	}
	jobtest.Golden(t, "d2bf3cb3 -> f49a177e", func(store.Store) proto.Message { return sample })
	jobtest.Golden(t, "b6fe4e0f -> 74a5c14f", func(blobs store.Store) proto.Message { return &pb.RateMapsTask{Scene: scene(blobs)} })
	jobtest.Golden(t, "bcfea892 -> ffc521ed", func(blobs store.Store) proto.Message {
		maps := jobtest.Must(job.RunTask(t.Context(), blobs, &pb.RateMapsTask{Scene: scene(blobs)})).(*pb.RateMaps)
		return &pb.DecodeTask{Scene: scene(blobs), Maps: maps.GetRates(), Trajectory: e.Trajectory}
	})
}
