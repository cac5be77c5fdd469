package surrogates

import (
	"context"

	"google.golang.org/protobuf/proto"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/circuit"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// Shape is that of one example: a sequence of bins, each with so many inputs and outputs.
type Shape struct{ Bins, Inputs, Outputs int }

// Examples are pairs in memory, as examples x bins x channels.
type Examples struct {
	Shape
	X, Y []float32
}

// Slice returns count examples from start.
func (e Examples) Slice(start, count int) Examples {
	x, y := e.Bins*e.Inputs, e.Bins*e.Outputs
	return Examples{e.Shape, e.X[start*x:][:count*x], e.Y[start*y:][:count*y]}
}

// Put stores the inputs and the targets.
func (e Examples) Put(ctx context.Context, blobs store.Putter) (inputs, targets *pb.Array, err error) {
	count := len(e.X) / (e.Bins * e.Inputs)
	if inputs, err = array.Put(ctx, blobs, e.X, count, e.Bins, e.Inputs); err != nil {
		return nil, nil, err
	}
	targets, err = array.Put(ctx, blobs, e.Y, count, e.Bins, e.Outputs)
	return inputs, targets, err
}

// SideBySide returns a row for each bin of each example: its inputs, then its outputs.
func (e Examples) SideBySide() []float32 {
	rows := make([]float32, 0, len(e.X)+len(e.Y))
	for i := range len(e.X) / e.Inputs {
		rows = append(append(rows, e.X[i*e.Inputs:][:e.Inputs]...), e.Y[i*e.Outputs:][:e.Outputs]...)
	}
	return rows
}

func shapeOf(p *pb.Pairs) Shape {
	inputs := p.GetInputs().GetShape()
	return Shape{int(inputs[1]), int(inputs[2]), int(p.GetTargets().GetShape()[2])}
}

func load(ctx context.Context, blobs store.Reader, p *pb.Pairs) (e Examples, err error) {
	e.Shape = shapeOf(p)
	start, count := int(p.GetStart())*e.Bins, int(p.GetCount())*e.Bins
	if e.X, err = array.Range[float32](ctx, blobs, p.GetInputs(), start*e.Inputs, count*e.Inputs, nil); err != nil {
		return e, err
	}
	e.Y, err = array.Range[float32](ctx, blobs, p.GetTargets(), start*e.Outputs, count*e.Outputs, nil)
	return e, err
}

// Total returns the examples in all three splits.
func Total(sizes *pb.SplitSizes) int {
	return int(sizes.GetTraining() + sizes.GetValidation() + sizes.GetTest())
}

// Splits are consecutive parts of one set of pairs.
type Splits struct{ Training, Validation, Test *pb.Pairs }

// Split cuts a circuit's inputs and targets into parts of the given sizes.
func Split(inputs, targets *pb.Array, sizes *pb.SplitSizes) Splits {
	var next int64
	take := func(count int64) *pb.Pairs {
		next += count
		return &pb.Pairs{Inputs: inputs, Targets: targets, Start: next - count, Count: count}
	}
	return Splits{take(sizes.GetTraining()), take(sizes.GetValidation()), take(sizes.GetTest())}
}

// First returns at most n of the first examples.
func First(p *pb.Pairs, n int64) *pb.Pairs {
	first := proto.CloneOf(p)
	first.Count = min(n, p.GetCount())
	return first
}

// last returns the last n examples.
func last(p *pb.Pairs, n int64) *pb.Pairs {
	end := proto.CloneOf(p)
	end.Start, end.Count = p.GetStart()+p.GetCount()-n, n
	return end
}

// baselineError is the mean squared error of always predicting the mean of the training targets.
func baselineError(training, scored Examples) (mse float64) {
	means := circuit.ScalingOf(training.Y, training.Outputs).Means
	for i, target := range scored.Y {
		miss := float64(target) - means[i%len(means)]
		mse += miss * miss
	}
	return mse / float64(len(scored.Y))
}
