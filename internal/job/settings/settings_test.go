package settings

import (
	"fmt"
	"math"
	"testing"

	"google.golang.org/protobuf/proto"

	pb "github.com/connectome/connectome/proto/connectome/v1"
)

func TestComplete(t *testing.T) {
	defaults := &pb.CircuitsExperiment{Noise: new(0.5), Sizes: &pb.SizeStudy{Sequences: []int64{1, 2}, Epochs: new(int64(9))}}
	given := &pb.CircuitsExperiment{Noise: new(0.0), Sizes: &pb.SizeStudy{Sequences: []int64{3}}}
	want := &pb.CircuitsExperiment{Noise: new(0.0), Sizes: &pb.SizeStudy{Sequences: []int64{3}, Epochs: new(int64(9))}}
	if got := Complete(given, defaults); !proto.Equal(got, want) || given.Sizes.Epochs != nil {
		t.Errorf("got %v from %v", got, given)
	}
	if got := Complete(nil, defaults); !proto.Equal(got, defaults) {
		t.Errorf("got %v from nothing", got)
	}
}

func TestCheck(t *testing.T) {
	limits := Limits{"noise": {0, 1}, "sizes.sequences": {1, 1e6}, "circuits.width": {1, 8}}
	for want, spec := range map[string]*pb.CircuitsExperiment{
		"<nil>":                                 {Noise: new(1.0), Bins: new(int64(-1))},
		"noise is NaN, and must be from 0 to 1": {Noise: new(math.NaN())},
		"sizes.sequences is 0, and must be from 1 to 1000000": {Sizes: &pb.SizeStudy{Sequences: []int64{1, 0, 2}}},
		"circuits.b.width is 9, and must be from 1 to 8":      {Circuits: map[string]*pb.CircuitSettings{"a": nil, "b": {Width: new(int64(9))}}},
	} {
		if got := fmt.Sprint(limits.Check(spec)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
