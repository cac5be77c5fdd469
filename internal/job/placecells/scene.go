package placecells

import (
	"context"
	"slices"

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

// A source of place-cell rates.
type source int

const (
	truth source = iota
	prediction
)

func (s source) String() string { return [...]string{"true", "surrogate"}[s] }

// sceneMemory bounds the bytes that ratesAt takes for so many positions, beside a map.
func sceneMemory(s *pb.PlaceScene, positions int) int64 {
	return memoryFor(s.GetCircuit(), positions) + surrogates.Memory(s.GetSurrogate(), shapeOf(s.GetCircuit()), 0)
}

// ratesAt returns the place cells' rates from each source.
func ratesAt(ctx context.Context, blobs store.Reader, s *pb.PlaceScene, positions []r2.Vec) (rates [2][]float32, err error) {
	c := s.GetCircuit()
	cells, err := getWiring(ctx, blobs, s.GetWiring())
	if err != nil {
		return rates, err
	}
	scaling, err := surrogates.GetScaling(ctx, blobs, s.GetInputScaling())
	if err != nil {
		return rates, err
	}
	network, err := surrogates.Open(ctx, blobs, s.GetSurrogate(), shapeOf(c))
	if err != nil {
		return rates, err
	}
	boundary := boundaryCells(c).Rates(arenaOf(c.GetArena(), s.GetBarriers()), positions)
	rates[truth] = place.Rates(cells, boundary, shapeOf(c).Inputs)
	rates[prediction], err = network.Predict(ctx, circuit.Standardise(boundary, scaling))
	return rates, err
}

var mapping = job.DefineTask(1, func(ctx context.Context, blobs store.Store, t *pb.RateMapsTask) (*pb.RateMaps, error) {
	c := t.GetScene().GetCircuit()
	rates, err := ratesAt(ctx, blobs, t.GetScene(), gridOf(c))
	if err != nil {
		return nil, err
	}
	maps, cells, side := &pb.RateMaps{}, shapeOf(c).Outputs, int(c.GetArena().GetGrid())
	for cell := range cells {
		x, y := place.Map(rates[truth], cells, cell), place.Map(rates[prediction], cells, cell)
		maps.Mse, maps.Ssim = append(maps.Mse, place.MSE(x, y)), append(maps.Ssim, place.SSIM(x, y))
	}
	maps.Rates, err = array.Put(ctx, blobs, slices.Concat(rates[:]...), 2, side, side, cells)
	return maps, err
})

// getMaps returns the maps from each source.
func getMaps(ctx context.Context, blobs store.Reader, a *pb.Array) ([2][]float32, error) {
	both, err := array.Get[float32](ctx, blobs, a)
	return [2][]float32{both[:len(both)/2], both[len(both)/2:]}, err
}

// A decoder sets the rates from one source against the maps from one.
type decoder struct {
	likelihood  place.Likelihood
	maps, rates source
}

// decoders are the paper's three cases, under each likelihood.
var decoders = []decoder{
	{place.Poisson, prediction, prediction}, {place.Poisson, truth, truth}, {place.Poisson, truth, prediction},
	{place.Gaussian, prediction, prediction}, {place.Gaussian, truth, truth}, {place.Gaussian, truth, prediction},
}

var decoding = job.DefineTask(1, func(ctx context.Context, blobs store.Store, t *pb.DecodeTask) (*pb.Array, error) {
	c, walk := t.GetScene().GetCircuit(), t.GetTrajectory()
	path := arenaOf(c.GetArena(), t.GetScene().GetBarriers()).Walk(motions[walk.GetMotion()], steps(walk), walk.GetStep(), seed.Rand(c.GetSeed(), "walk"))
	rates, err := ratesAt(ctx, blobs, t.GetScene(), path)
	if err != nil {
		return nil, err
	}
	maps, err := getMaps(ctx, blobs, t.GetMaps())
	if err != nil {
		return nil, err
	}
	var coordinates []float64
	for _, p := range path {
		coordinates = append(coordinates, p.X, p.Y)
	}
	const stepsBetweenChecks = 6000
	grid, cells := gridOf(c), shapeOf(c).Outputs
	for _, d := range decoders {
		for part := range slices.Chunk(rates[d.rates], stepsBetweenChecks*cells) {
			if err := context.Cause(ctx); err != nil {
				return nil, err
			}
			for _, at := range d.likelihood.Decode(maps[d.maps], part, cells) {
				coordinates = append(coordinates, grid[at].X, grid[at].Y)
			}
		}
	}
	return array.Put(ctx, blobs, coordinates, 1+len(decoders), len(path), 2)
})
