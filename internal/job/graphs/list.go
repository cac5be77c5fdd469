package graphs

import (
	"context"
	"fmt"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/homology"
	"github.com/connectome/connectome/internal/kernel"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// List returns a span of a valid graph's edge list, checked and after the graph's rule, without the edges that weigh 0.
func List[T kernel.Float](ctx context.Context, s store.Reader, g *pb.Graph, span Span) ([]homology.Edge, *pb.GraphNotes, error) {
	pairs, err := array.Range[int32](ctx, s, g.GetEdges().GetPairs(), 2*span.Start, 2*span.Len(), nil)
	if err != nil {
		return nil, nil, err
	}
	supplied, err := array.Range[T](ctx, s, g.GetEdges().GetWeights(), span.Start, span.Len(), nil)
	if err != nil {
		return nil, nil, err
	}
	weights, extremes := make([]T, len(supplied)), new(kernel.Extremes[T])
	if kernel.Weigh(weights, supplied, supplied, ruleOf[T](g), extremes); !extremes.Finite() {
		k := firstGap(supplied)
		return nil, nil, fmt.Errorf("edge %d weighs %v; every weight must be finite", span.Start+k+1, supplied[k])
	}
	edges := make([]homology.Edge, 0, len(weights))
	for k, w := range weights {
		i, j := pairs[2*k], pairs[2*k+1]
		if i < 0 || i >= j || int64(j) >= g.GetNodes() {
			return nil, nil, fmt.Errorf("edge %d joins %d and %d, which are not two of %d nodes, the smaller first", span.Start+k+1, i, j, g.GetNodes())
		}
		if w != 0 {
			edges = append(edges, homology.Edge{Weight: float64(w), I: i, J: j})
		}
	}
	return edges, &pb.GraphNotes{Negative: extremes.Negative()}, nil
}

// readList reads the tile that is the whole graph.
func (t *Tile[T]) readList(ctx context.Context, s store.Reader) error {
	edges, notes, err := List[T](ctx, s, t.Graph, Span{0, int(Listed(t.Graph))})
	if err != nil {
		return err
	}
	t.Notes = notes
	clear(t.Weights)
	for _, e := range edges {
		t.weightsFrom(int(e.I), int(e.J))[0] = T(e.Weight)
	}
	return nil
}
