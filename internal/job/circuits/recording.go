package circuits

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/circuit"
	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/job/surrogates"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// timeFirst ends each message that a transposed recording can cause.
const timeFirst = "time must run down the first axis"

// A layout is how a recording divides into sequences.
type layout struct {
	surrogates.Shape
	sequences int
}

// layoutOf cuts a continuous recording into sequences of that many bins. One that comes in sequences keeps them.
func layoutOf(r *pb.Recording, bins int) (layout, error) {
	var shapes [2][]int64
	for i, file := range []*pb.ArrayFile{r.GetInputs(), r.GetOutputs()} {
		key, shape := []string{"recorded.inputs", "recorded.outputs"}[i], file.GetArray().GetShape()
		if len(shape) == 1 {
			shape = []int64{shape[0], 1}
		}
		switch {
		case file == nil:
			return layout{}, fmt.Errorf("%s is missing", key)
		case len(shape) < 2 || len(shape) > 3 || slices.Min(shape) < 1:
			return layout{}, fmt.Errorf("%s has the shape %v, and must be time x channels or sequences x bins x channels", key, shape)
		case shape[len(shape)-1] > mostChannels:
			return layout{}, fmt.Errorf("%s has %d channels along its last axis, and the limit is %d; %s", key, shape[len(shape)-1], mostChannels, timeFirst)
		}
		shapes[i] = shape
	}
	in, out := shapes[0], shapes[1]
	if !slices.Equal(in[:len(in)-1], out[:len(out)-1]) {
		return layout{}, fmt.Errorf("recorded: the inputs have the shape %v and the outputs %v; only the last axis, the channels, may differ, and %s", in, out, timeFirst)
	}
	l := layout{surrogates.Shape{Bins: bins, Inputs: int(in[len(in)-1]), Outputs: int(out[len(out)-1])}, int(in[0]) / bins}
	if len(in) == 3 {
		l.Bins, l.sequences = int(in[1]), int(in[0])
	}
	return l, nil
}

var reading = job.DefineTask(1, func(ctx context.Context, blobs store.Store, t *pb.RecordingTask) (*pb.CircuitData, error) {
	l, err := layoutOf(t.GetRecording(), int(t.GetBins()))
	if err != nil {
		return nil, err
	}
	used, training := surrogates.Total(t.GetSequences()), int(t.GetSequences().GetTraining())
	data, examples := &pb.CircuitData{}, surrogates.Examples{Shape: l.Shape}
	read := func(key string, file *pb.ArrayFile, channels int) ([]float32, *pb.Array, error) {
		values, err := widen(ctx, blobs, file.GetArray())
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", key, err)
		}
		values = values[:used*l.Bins*channels]
		if at := slices.IndexFunc(values, func(v float64) bool { return !(math.Abs(v) <= math.MaxFloat32) }); at >= 0 {
			return nil, nil, fmt.Errorf("%s: channel %d holds %v in time step %d", key, at%channels+1, values[at], at/channels+1)
		}
		scaling := circuit.ScalingOf(values[:training*l.Bins*channels], channels)
		stored, err := surrogates.PutScaling(ctx, blobs, scaling)
		return circuit.Standardise(values, scaling), stored, err
	}
	if examples.X, data.InputScaling, err = read("inputs", t.GetRecording().GetInputs(), l.Inputs); err != nil {
		return nil, err
	}
	if examples.Y, data.TargetScaling, err = read("outputs", t.GetRecording().GetOutputs(), l.Outputs); err != nil {
		return nil, err
	}
	if data.Diagnostics, err = diagnose(ctx, blobs, examples.Slice(0, training)); err != nil {
		return nil, err
	}
	probe := int(t.GetProbe())
	return data, finish(ctx, blobs, data, examples, examples.Slice(used-probe, probe).SideBySide(), l.Inputs+l.Outputs)
})

func widen(ctx context.Context, blobs store.Reader, a *pb.Array) ([]float64, error) {
	switch a.GetType() {
	case pb.ElementType_ELEMENT_TYPE_UINT8:
		return widened(array.Get[uint8](ctx, blobs, a))
	case pb.ElementType_ELEMENT_TYPE_FLOAT32:
		return widened(array.Get[float32](ctx, blobs, a))
	default:
		return array.Get[float64](ctx, blobs, a)
	}
}

func widened[T array.Element](values []T, err error) ([]float64, error) {
	wide := make([]float64, len(values))
	for i, v := range values {
		wide[i] = float64(v)
	}
	return wide, err
}
