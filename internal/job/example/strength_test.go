package example

import (
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/job/jobtest"
	"github.com/connectome/connectome/internal/job/local"
	"github.com/connectome/connectome/internal/store"
	examplepb "github.com/connectome/connectome/proto/connectome/example/v1"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

func triangle(t *testing.T, blobs store.Store) *pb.Graph {
	weights := jobtest.Must(array.Put(t.Context(), blobs, []float64{1, 2, 4}))
	return &pb.Graph{Nodes: 3, Source: &pb.Graph_Condensed{Condensed: weights}}
}

func TestStrength(t *testing.T) {
	r := jobtest.Runner(t, local.Options{})
	result := jobtest.Must(Strength(t.Context(), r, &examplepb.StrengthJob{Members: []*pb.Member{{Name: "triangle", Graph: triangle(t, r)}}}))
	if got := jobtest.Must(array.Get[float64](t.Context(), r, result.GetStrengths()[0])); !slices.Equal(got, []float64{3, 5, 6}) {
		t.Errorf("the strengths are %v", got)
	}
}

func TestGolden(t *testing.T) {
	jobtest.Golden(t, "11e817fd -> c1f065d4", func(blobs store.Store) proto.Message {
		return &examplepb.StrengthTask{Graph: triangle(t, blobs)}
	})
}
