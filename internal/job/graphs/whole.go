package graphs

import (
	"context"
	"errors"
	"fmt"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/kernel"
	"github.com/connectome/connectome/internal/scratch"
	"github.com/connectome/connectome/internal/store"
	"github.com/connectome/connectome/internal/symmetry"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// Memory returns the most bytes that [Condensed] holds for a valid graph, in the graph's own precision.
func Memory(g *pb.Graph) int64 {
	n := min(g.GetNodes(), 1<<28) // beyond any machine, but short of an overflow
	bytes := TileMemory(g, n, n, true) + Listed(g)*(8+2*WeightSize(g))
	if m := measureOf[float32](g); m.whole != nil {
		bytes += m.wholeMemory(Samples(g), n)
	}
	return bytes
}

// Condensed returns a graph's checked weights above the diagonal, row by row, after its rule.
// They are the caller's to change. T may be wider than the graph's precision.
func Condensed[T kernel.Float](ctx context.Context, s store.Reader, g *pb.Graph) ([]T, *pb.GraphNotes, error) {
	if err := Validate(g); err != nil {
		return nil, nil, err
	}
	if g.GetNodes() > kernel.MaxFrontier {
		return nil, nil, fmt.Errorf("this needs the whole graph in memory, so at most %d nodes, and there are %d", kernel.MaxFrontier, g.GetNodes())
	}
	if Type(g) != array.TypeOf[T]() {
		if !IsFloat32(g) {
			return nil, nil, errors.New("float64 weights are never rounded to float32")
		}
		narrow, notes, err := Condensed[float32](ctx, s, g)
		wide := scratch.New[float64](len(narrow))
		kernel.Widen(wide, narrow)
		return any(wide).([]T), notes, err
	}
	all := Span{0, int(g.GetNodes())}
	t := Tile[T]{Graph: g, Rows: all, Columns: all, Weights: scratch.New[T](Pairs(all.End))}
	defer t.Close()
	if err := t.Read(ctx, s); err != nil {
		return nil, nil, err
	}
	return t.Weights, t.Notes, symmetry.Check(t.Symmetry)
}
