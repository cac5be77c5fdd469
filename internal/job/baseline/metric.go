package baseline

import (
	"context"
	"fmt"
	"math"

	"google.golang.org/protobuf/proto"

	"github.com/connectome/connectome/internal/job/graphs"
	"github.com/connectome/connectome/internal/rips"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

func validateMetric(metric pb.RipsMetric) error {
	if _, ok := pb.RipsMetric_name[int32(metric)]; !ok {
		return fmt.Errorf("there is no Rips metric %d", metric)
	}
	return nil
}

// loadMemory returns the bytes of a graph's weights, and of their float64 copy if they need one.
func loadMemory(g *pb.Graph) int64 {
	if graphs.IsFloat32(g) {
		return graphs.Memory(g) + 8*graphs.Pairs(g.GetNodes())
	}
	return graphs.Memory(g)
}

// loadDistances returns the distances above the diagonal, row by row.
func loadDistances(ctx context.Context, blobs store.Reader, g *pb.Graph, metric pb.RipsMetric) ([]float64, *pb.GraphNotes, error) {
	if metric == pb.RipsMetric_RIPS_METRIC_DISTANCE {
		g = proto.CloneOf(g)
		g.Weights = pb.Weights_WEIGHTS_SIGNED // a negative distance is a mistake, which its absolute value would hide
	}
	values, notes, err := graphs.Condensed[float64](ctx, blobs, g)
	if err != nil {
		return nil, nil, err
	}
	nodes := int(g.GetNodes())
	for at, w := range values {
		switch {
		case w < 0:
			return nil, nil, fmt.Errorf("%s is %v; Rips methods take no negative weights or distances", place(at, nodes), w)
		case metric == pb.RipsMetric_RIPS_METRIC_DISTANCE:
		case metric == pb.RipsMetric_RIPS_METRIC_SHORTEST_PATH:
			values[at] = 1 / (1 + w)
		case w > 1:
			return nil, nil, fmt.Errorf("%s is %v; Rips methods need weights in [0, 1], unless --rips-metric is shortest-path or distance", place(at, nodes), w)
		default:
			values[at] = math.Sqrt(1 - w)
		}
	}
	if metric == pb.RipsMetric_RIPS_METRIC_SHORTEST_PATH {
		err = rips.ShortestPaths(ctx, values, nodes)
	}
	return values, notes, err
}

// place names an entry above the diagonal.
func place(at, nodes int) string {
	row := 1
	for ; at >= nodes-row; row++ {
		at -= nodes - row
	}
	return fmt.Sprintf("row %d, column %d", row, row+1+at)
}
