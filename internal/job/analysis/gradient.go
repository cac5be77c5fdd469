package analysis

import (
	"context"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/gradient"
	"github.com/connectome/connectome/internal/homology"
	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/job/graphs"
	"github.com/connectome/connectome/internal/job/topology"
	"github.com/connectome/connectome/internal/kernel"
	"github.com/connectome/connectome/internal/scratch"
	"github.com/connectome/connectome/internal/store"
	"github.com/connectome/connectome/internal/word"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// Gradient is the job of the command gradient.
var Gradient = job.DefineJob(func(ctx context.Context, r job.Runner, spec *pb.GradientJob) (*pb.Gradient, error) {
	c := spec.GetComparison()
	if err := checkGradient(c); err != nil {
		return nil, err
	}
	a, b := c.GetMembers()[0], c.GetMembers()[1]
	memory := wholeMemory(a.GetGraph(), 21) + wholeMemory(b.GetGraph(), 12)
	if err := checkMemory(r, a.GetName()+": the gradient", memory); err != nil {
		return nil, err
	}
	task := &pb.GradientTask{
		Graph: a.GetGraph(), Target: b.GetGraph(), Balanced: c.GetMethod() == pb.Method_METHOD_BALANCED, Part: c.GetPart(),
	}
	name := fmt.Sprintf("%s against %s", a.GetName(), b.GetName())
	results, err := gradientTask.Run(ctx, r, "differentiating", []job.Task[*pb.GradientTask]{{Name: name, Spec: task, Memory: memory}})
	if err != nil {
		return nil, err
	}
	return results[0], checkFinite([]float64{results[0].GetSquaredDistance()})
})

func checkGradient(c *pb.Comparison) error {
	if n := len(c.GetMembers()); n != 2 {
		return fmt.Errorf("a gradient needs two graphs, and the inputs hold %d", n)
	}
	if method := methodOf(c); method != pb.Method_METHOD_TOP && method != pb.Method_METHOD_BALANCED {
		return fmt.Errorf("the methods top and balanced have a gradient, and %s has none", word.Of(method))
	}
	if err := checkOptions(c); err != nil {
		return err
	}
	return topology.Validate(c.GetMembers(), methodOf(c))
}

var gradientTask = job.DefineTask(2, func(ctx context.Context, blobs store.Store, spec *pb.GradientTask) (*pb.Gradient, error) {
	if graphs.IsFloat32(spec.GetGraph()) && graphs.IsFloat32(spec.GetTarget()) {
		return differentiate[float32](ctx, blobs, spec)
	}
	return differentiate[float64](ctx, blobs, spec)
})

func differentiate[T kernel.Float](ctx context.Context, blobs store.Store, spec *pb.GradientTask) (*pb.Gradient, error) {
	weights, negatives, notes, err := weightsWithSigns[T](ctx, blobs, spec.GetGraph())
	if err != nil {
		return nil, fmt.Errorf("in the first, %w", err)
	}
	other, otherNotes, err := graphs.Condensed[T](ctx, blobs, spec.GetTarget())
	if err != nil {
		return nil, fmt.Errorf("in the second, %w", err)
	}
	target := gradient.Target[T]{Balanced: spec.GetBalanced()}
	target.Births, target.Deaths = homology.BirthsAndDeaths(other, int(spec.GetTarget().GetNodes()))
	switch spec.GetPart() {
	case pb.Part_PART_BIRTHS:
		target.Deaths = nil
	case pb.Part_PART_DEATHS:
		target.Births = nil
	}
	nodes := int(spec.GetGraph().GetNodes())
	square := scratch.New[float64](nodes * nodes)
	slopes := square[len(square)-len(weights):] // rows spread from here to their places without overtaking each other
	squared := gradient.NewWorkspace[T](nodes).Gradient(slopes, weights, target)
	for edge, negative := range negatives {
		if negative && spec.GetGraph().GetWeights() == pb.Weights_WEIGHTS_POSITIVE {
			slopes[edge] = 0
		} else if negative {
			slopes[edge] = 0 - slopes[edge]
		}
	}
	kernel.Expand(kernel.MatrixOf(square, nodes, nodes), slopes)
	values, err := array.Put(ctx, blobs, square, nodes, nodes)
	return &pb.Gradient{Values: values, SquaredDistance: squared, Notes: []*pb.GraphNotes{notes, otherNotes}}, err
}

// weightsWithSigns returns a graph's weights after its rule, and which of them the rule changed, if any.
// Activations supply no weights, so theirs count as unchanged.
func weightsWithSigns[T kernel.Float](ctx context.Context, blobs store.Reader, g *pb.Graph) (weights []T, changed []bool, notes *pb.GraphNotes, err error) {
	weights, notes, err = graphs.Condensed[T](ctx, blobs, g)
	if err != nil || !notes.GetNegative() || g.GetActivations() != nil {
		return weights, nil, notes, err
	}
	signed := proto.CloneOf(g)
	signed.Weights = pb.Weights_WEIGHTS_SIGNED
	supplied, _, err := graphs.Condensed[T](ctx, blobs, signed)
	changed = slices.Grow(changed, len(supplied))
	for edge, w := range supplied {
		changed = append(changed, w != weights[edge])
	}
	return weights, changed, notes, err
}
