package analysis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"google.golang.org/protobuf/proto"

	"github.com/connectome/connectome/internal/clustering"
	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/job/baseline"
	"github.com/connectome/connectome/internal/job/topology"
	"github.com/connectome/connectome/internal/word"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// MaxMembers is the most members whose pairs are compared. A matrix of their distances takes 3.2 GB.
const MaxMembers = 20_000

// Space returns the members' distances under any method, of order 2 unless it is a Rips method. The options may be nil.
func Space(ctx context.Context, r job.Runner, members []*pb.Member, method pb.Method, options *pb.RipsOptions) (clustering.Space, error) {
	c, err := prepare(ctx, r, &pb.Comparison{Members: members, Method: method, Rips: options})
	if err != nil {
		return clustering.Space{}, err
	}
	defer c.release()
	return c.space(ctx)
}

// A comparison is ready to give distances.
type comparison struct {
	*pb.Comparison
	runner job.Runner
	// set is nil under the Rips methods, which have diagrams instead.
	set      *topology.Set
	diagrams baseline.Diagrams
}

func methodOf(c *pb.Comparison) pb.Method { return cmp.Or(c.GetMethod(), pb.Method_METHOD_TOP) }

func isWhole(part pb.Part) bool { return part == pb.Part_PART_UNSPECIFIED || part == pb.Part_PART_BOTH }

func checkOptions(c *pb.Comparison) error {
	method := methodOf(c)
	switch {
	case pb.Part_name[int32(c.GetPart())] == "":
		return fmt.Errorf("%d is no part", c.GetPart())
	case !isWhole(c.GetPart()) && method != pb.Method_METHOD_TOP && method != pb.Method_METHOD_BALANCED:
		return fmt.Errorf("--part goes with the methods top and balanced, not with %s", word.Of(method))
	case baseline.Is(method):
		return baseline.Validate(method, c.GetRips())
	case c.GetRips().GetOrder() != 0:
		return fmt.Errorf("this --order goes with the method wd, not with %s", word.Of(method))
	case proto.Size(c.GetRips()) > 0:
		return fmt.Errorf("--rips-metric and --ground-norm go with the Rips methods, not with %s", word.Of(method))
	}
	return nil
}

// checkPairs refuses too few or too many members to compare pair by pair.
func checkPairs(r job.Runner, c *pb.Comparison) error {
	n := int64(len(c.GetMembers()))
	if n < 2 || n > MaxMembers {
		return fmt.Errorf("a comparison needs from 2 to %d members, and this has %d", MaxMembers, n)
	}
	const pairMemory = 3 * 8 // the distances of births, of deaths and of both
	return checkMemory(r, fmt.Sprintf("comparing %d members", n), pairMemory*n*n)
}

// prepare decomposes the members. The caller must release the result.
func prepare(ctx context.Context, r job.Runner, spec *pb.Comparison) (c comparison, err error) {
	c = comparison{Comparison: spec, runner: r}
	if err := checkOptions(spec); err != nil {
		return c, err
	}
	if baseline.Is(spec.GetMethod()) {
		c.diagrams, err = baseline.NewDiagrams(ctx, r, spec.GetMembers(), spec.GetRips().GetMetric())
	} else {
		c.set, err = topology.Prepare(ctx, r, spec.GetMembers(), methodOf(spec))
	}
	return c, err
}

func (c comparison) release() {
	if c.set != nil {
		c.set.Release()
	}
}

func (c comparison) notes() (notes []*pb.GraphNotes) {
	for i := range c.GetMembers() {
		if c.set != nil {
			notes = append(notes, c.set.Notes(i))
		} else {
			notes = append(notes, c.diagrams.Notes(i))
		}
	}
	return notes
}

func (c comparison) space(ctx context.Context) (clustering.Space, error) {
	if c.set == nil {
		space, err := c.diagrams.Space(ctx, c.runner, c.GetMethod(), c.GetRips())
		return space, cmp.Or(err, checkFinite(space.Squared()))
	}
	squared, err := c.set.Squared(ctx)
	if err != nil {
		return clustering.Space{}, err
	}
	space := clustering.Space{N: len(c.GetMembers()), Euclidean: true, Costs: c.part(squared)}
	return space, checkFinite(space.Costs)
}

func (c comparison) part(d topology.Distances) []float64 {
	switch c.GetPart() {
	case pb.Part_PART_BIRTHS:
		return d.Births
	case pb.Part_PART_DEATHS:
		return d.Deaths
	default:
		return d.Total
	}
}

// checkFinite refuses values whose sum overflows.
func checkFinite(values []float64) error {
	var sum float64
	for _, v := range values {
		sum += v
	}
	if math.IsNaN(sum - sum) {
		return errors.New("the weights are so large that their distances overflow; scale them down")
	}
	return nil
}

func embed(space clustering.Space, wanted bool) *pb.Embedding {
	if !wanted {
		return nil
	}
	x, y := space.Embed()
	return &pb.Embedding{X: x, Y: y}
}
