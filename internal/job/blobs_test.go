package job

import (
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/structpb"

	pb "github.com/connectome/connectome/proto/connectome/v1"
)

func TestWalkEntersListsMapsAndAny(t *testing.T) {
	files, _ := anypb.New(&pb.ExperimentResult{Files: []*pb.File{{Blob: &pb.Blob{Digest: "a"}}, {}, {Blob: &pb.Blob{Digest: "b"}}}})
	if got := Blobs(&pb.SweepJob{Points: []*pb.SweepPoint{{Experiment: files}}}); len(got) != 2 || got[1].GetDigest() != "b" {
		t.Errorf("found %v", got)
	}
	object, _ := structpb.NewStruct(map[string]any{"x": 1, "y": 2})
	visited := 0
	if Walk(object, func(proto.Message) { visited++ }); visited != 3 {
		t.Errorf("visited %d messages", visited)
	}
}
