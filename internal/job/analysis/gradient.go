package analysis

import (
	"context"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/gradient"
	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/job/graphs"
	"github.com/connectome/connectome/internal/job/topology"
	"github.com/connectome/connectome/internal/mixing"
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
	memory := wholeMemory(a.GetGraph(), 37) + wholeMemory(b.GetGraph(), 8)
	if err := checkMemory(r, a.GetName()+": the gradient", memory); err != nil {
		return nil, err
	}
	targets, err := vectorsOf(ctx, r, b)
	if err != nil {
		return nil, err
	}
	defer r.Release(targets[0].GetValues().GetBlob())
	task := &pb.GradientTask{
		Graph: a.GetGraph(), Target: targets[0].GetValues(), TargetNodes: b.GetGraph().GetNodes(),
		Balanced: c.GetMethod() == pb.Method_METHOD_BALANCED, Part: c.GetPart(),
	}
	results, err := gradientTask.Run(ctx, r, "differentiating", []job.Task[*pb.GradientTask]{{Name: a.GetName(), Spec: task, Memory: memory}})
	if err != nil {
		return nil, err
	}
	results[0].Notes = append(results[0].Notes, targets[0].GetNotes())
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

var gradientTask = job.DefineTask(1, func(ctx context.Context, blobs store.Store, spec *pb.GradientTask) (*pb.Gradient, error) {
	vector, err := array.Get[float64](ctx, blobs, spec.GetTarget())
	if err != nil {
		return nil, err
	}
	target := mixing.Vector(vector).Target(int(spec.GetTargetNodes()))
	target.Balanced = spec.GetBalanced()
	switch spec.GetPart() {
	case pb.Part_PART_BIRTHS:
		target.Deaths = nil
	case pb.Part_PART_DEATHS:
		target.Births = nil
	}
	weights, negatives, notes, err := weightsWithSigns(ctx, blobs, spec.GetGraph())
	if err != nil {
		return nil, err
	}
	nodes, slopes := int(spec.GetGraph().GetNodes()), make([]float64, len(weights))
	work := gradient.NewWorkspace(nodes)
	squared := work.Gradient(slopes, weights, target)
	for edge, negative := range negatives {
		if negative && spec.GetGraph().GetWeights() == pb.Weights_WEIGHTS_POSITIVE {
			slopes[edge] = 0
		} else if negative {
			slopes[edge] = 0 - slopes[edge]
		}
	}
	values, err := array.Put(ctx, blobs, work.Square(slopes), nodes, nodes)
	return &pb.Gradient{Values: values, SquaredDistance: squared, Notes: []*pb.GraphNotes{notes}}, err
})

// weightsWithSigns returns a graph's weights after its rule, and which of them the rule changed, if any.
// Activations supply no weights, so theirs count as unchanged.
func weightsWithSigns(ctx context.Context, blobs store.Reader, g *pb.Graph) (weights []float64, changed []bool, notes *pb.GraphNotes, err error) {
	weights, notes, err = graphs.Condensed[float64](ctx, blobs, g)
	if err != nil || !notes.GetNegative() || g.GetActivations() != nil {
		return weights, nil, notes, err
	}
	signed := proto.CloneOf(g)
	signed.Weights = pb.Weights_WEIGHTS_SIGNED
	supplied, _, err := graphs.Condensed[float64](ctx, blobs, signed)
	changed = slices.Grow(changed, len(supplied))
	for edge, w := range supplied {
		changed = append(changed, w != weights[edge])
	}
	return weights, changed, notes, err
}
