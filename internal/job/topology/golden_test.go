package topology

import (
	"math"
	"math/rand/v2"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/job/jobtest"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

func TestGolden(t *testing.T) {
	drawn := func(s store.Store, nodes int, draw, form string) *pb.Graph {
		return drawSquare(rand.New(rand.NewPCG(1, 1)), nodes, draw).graph(s, form, false)
	}
	tile := func(g *pb.Graph, rows, columns *pb.Span) *pb.TileTask {
		return &pb.TileTask{Graph: g, Rows: rows, Columns: columns, Forest: true, Spill: true}
	}
	sortedEdges := func(s store.Store, spec proto.Message) *pb.SortedEdges {
		return jobtest.Must(job.RunTask(t.Context(), s, spec)).(*pb.SortedEdges)
	}
	deaths := func(s store.Store, seeds ...int) (sequences []*pb.Sequence) {
		for _, seed := range seeds {
			nodes := int64(70 + seed/10)
			all := spanMessage(0, nodes)
			piece := sortedEdges(s, tile(activations(s, uint64(seed), 40, int(nodes)), all, all))
			reg := region{edges: nodes * (nodes - 1) / 2, pieces: []*pb.SortedEdges{piece}, tree: &pb.SpanningTree{Forest: piece.GetForest()}}
			q := reg.rest(false)
			q.Type, sequences = pb.ElementType_ELEMENT_TYPE_FLOAT32, append(sequences, q)
		}
		return sequences
	}
	compare := func(order float64, columns ...int) func(store.Store) proto.Message {
		return func(s store.Store) proto.Message {
			return &pb.CompareTask{Rows: deaths(s, 1, 2, 3, 4), Columns: deaths(s, columns...), Ranks: spanMessage(3, 2300), Order: order, Balanced: true}
		}
	}
	for _, c := range []struct {
		want string
		spec func(store.Store) proto.Message
	}{
		{"c5f11a9f -> 951e6de0", func(s store.Store) proto.Message {
			return &pb.PanelTask{Graph: activations(s, 1, 41, 30), Neurons: spanMessage(3, 20)}
		}},
		{"4de4238e -> 56d25491", func(s store.Store) proto.Message { return &pb.CondenseTask{Graph: activations(s, 1, 300, 30)} }},
		{"c2179bd8 -> b9d9361c", func(s store.Store) proto.Message {
			return tile(activations(s, 1, 300, 90), spanMessage(0, 40), spanMessage(40, 90))
		}},
		{"03b35b3e -> 44e015d0", func(s store.Store) proto.Message {
			return tile(drawn(s, 50, "ties", "matrix"), spanMessage(0, 50), spanMessage(0, 50))
		}},
		{"76aab26d -> 26209242", func(s store.Store) proto.Message {
			return &pb.ListTask{Graph: drawn(s, 50, "ties", "list"), Edges: spanMessage(5, 500)}
		}},
		{"23518ff9 -> 03902452", func(s store.Store) proto.Message {
			piece := sortedEdges(s, &pb.ListTask{Graph: drawn(s, 50, "repelled", "list"), Edges: spanMessage(0, 1000)})
			return &pb.TreeTask{Nodes: 50, Forests: []*pb.Blob{piece.GetForest()}, Sparse: true}
		}},
		{"a6570dbd -> edcfdd12", compare(2, 5, 6, 7, 8)},
		{"a281e596 -> 61a13c3e", compare(1)},
		{"9c50f63b -> 91b61810", compare(2.5, 20)},
		{"1a35dbbc -> c28dc1a5", compare(math.Inf(1))},
		{"1517f62c -> 4a059bef", func(s store.Store) proto.Message {
			return &pb.AverageTask{Members: deaths(s, 1, 2, 30), Ranks: spanMessage(3, 2300)}
		}},
		{"c7f9d90f -> 83faae31", func(s store.Store) proto.Message {
			return &pb.SummaryTask{Sequence: deaths(s, 1)[0], Ranks: spanMessage(3, 2300), Samples: []int64{3, 2000}, Keep: true}
		}},
	} {
		jobtest.Golden(t, c.want, c.spec)
	}
}
