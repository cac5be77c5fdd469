package placecells

import (
	"context"
	"math"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/circuit"
	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/job/surrogates"
	"github.com/connectome/connectome/internal/place"
	"github.com/connectome/connectome/internal/seed"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

func circuitOf(e *pb.PlaceCellsExperiment) *pb.PlaceCircuit {
	return &pb.PlaceCircuit{Seed: seed.Derive(e.GetSeed(), "circuit"), Arena: e.GetArena(), BoundaryCells: e.GetBoundaryCells(), PlaceCells: e.GetPlaceCells()}
}

func shapeOf(c *pb.PlaceCircuit) surrogates.Shape {
	return surrogates.Shape{Bins: 1, Inputs: int(c.GetBoundaryCells().GetCount()), Outputs: int(c.GetPlaceCells().GetCount())}
}

func gridOf(c *pb.PlaceCircuit) []r2.Vec {
	return arenaOf(c.GetArena(), nil).Grid(int(c.GetArena().GetGrid()))
}

// memoryFor bounds the bytes that the rates at so many positions take, beside a map of them.
func memoryFor(c *pb.PlaceCircuit, positions int) int64 {
	shape, grid := shapeOf(c), c.GetArena().GetGrid()
	return (grid*grid + int64(positions)) * int64(8*shape.Inputs+20*shape.Outputs+128)
}

func boundaryCells(c *pb.PlaceCircuit) place.BoundaryCells {
	s, random := c.GetBoundaryCells(), seed.Rand(c.GetSeed(), "tunings")
	cells := place.BoundaryCells{RadialWidth: s.GetRadialWidth(), AngularWidth: s.GetAngularWidth(), Rays: int(s.GetRays())}
	for range s.GetCount() {
		t := place.Tuning{Distance: random.Float64() * max(c.GetArena().GetWidth(), c.GetArena().GetHeight()), Bearing: 2 * math.Pi * random.Float64()}
		if listed := s.GetDistances(); len(listed) > 0 {
			t.Distance = listed[random.IntN(len(listed))]
		}
		cells.Tunings = append(cells.Tunings, t)
	}
	return cells
}

func drawPlaceCells(c *pb.PlaceCircuit, boundary place.BoundaryCells) (cells []place.Cell, err error) {
	s, emptyMap := c.GetPlaceCells(), boundary.Rates(arenaOf(c.GetArena(), nil), gridOf(c))
	wiring := place.Wiring{Inputs: int(s.GetInputs()), Gain: s.GetGain(), Threshold: s.GetThreshold()}
	cells = make([]place.Cell, s.GetCount())
	for i := 0; i < len(cells) && err == nil; i++ {
		cells[i], err = wiring.Draw(emptyMap, len(boundary.Tunings), seed.Rand(c.GetSeed(), "place cell", i))
	}
	return cells, err
}

func putWiring(ctx context.Context, blobs store.Putter, cells []place.Cell) (*pb.Array, error) {
	var values []float64
	for _, c := range cells {
		values = append(values, c.Threshold)
		for _, source := range c.Sources {
			values = append(values, float64(source))
		}
		values = append(values, c.Weights...)
	}
	return array.Put(ctx, blobs, values, len(cells), len(values)/len(cells))
}

func getWiring(ctx context.Context, blobs store.Reader, a *pb.Array) (cells []place.Cell, err error) {
	rows, err := surrogates.Rows(ctx, blobs, a)
	for _, row := range rows {
		c := place.Cell{Threshold: row[0], Weights: row[1+len(row)/2:]}
		for _, source := range row[1:][:len(c.Weights)] {
			c.Sources = append(c.Sources, int(source))
		}
		cells = append(cells, c)
	}
	return cells, err
}

var sampling = job.DefineTask(1, func(ctx context.Context, blobs store.Store, t *pb.PlaceDataTask) (*pb.PlaceData, error) {
	c, total, probe := t.GetCircuit(), surrogates.Total(t.GetPositions()), int(t.GetProbe())
	arena, boundary := arenaOf(c.GetArena(), nil), boundaryCells(c)
	cells, err := drawPlaceCells(c, boundary)
	if err != nil {
		return nil, err
	}
	examples := surrogates.Examples{Shape: shapeOf(c), X: boundary.Rates(arena, arena.Scatter(total, seed.Rand(c.GetSeed(), "positions")))}
	examples.Y = place.Rates(cells, examples.X, examples.Inputs)
	scaling := circuit.ScalingOf(examples.Slice(0, int(t.GetPositions().GetTraining())).X, examples.Inputs)
	examples.X = circuit.Standardise(examples.X, scaling)

	data := &pb.PlaceData{}
	if data.Inputs, data.Targets, err = examples.Put(ctx, blobs); err != nil {
		return nil, err
	}
	if data.InputScaling, err = surrogates.PutScaling(ctx, blobs, scaling); err != nil {
		return nil, err
	}
	if data.Wiring, err = putWiring(ctx, blobs, cells); err != nil {
		return nil, err
	}
	data.Activations, err = array.Put(ctx, blobs, examples.Slice(total-probe, probe).SideBySide(), probe, examples.Inputs+examples.Outputs)
	return data, err
})
