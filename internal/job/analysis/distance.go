package analysis

import (
	"cmp"
	"context"
	"fmt"

	"google.golang.org/protobuf/proto"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/clustering"
	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/job/baseline"
	"github.com/connectome/connectome/internal/job/topology"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// Distance is the job of the command distance.
var Distance = job.DefineJob(func(ctx context.Context, r job.Runner, spec *pb.DistanceJob) (*pb.DistanceResult, error) {
	if err := checkPairs(r, spec.GetComparison()); err != nil {
		return nil, err
	}
	ordered, err := withOrder(spec.GetComparison(), spec.GetOrder())
	if err != nil {
		return nil, err
	}
	c, err := prepare(ctx, r, ordered)
	if err != nil {
		return nil, err
	}
	defer c.release()
	d, err := c.distances(ctx, cmp.Or(spec.GetOrder(), 2))
	if err != nil {
		return nil, err
	}
	n := len(c.GetMembers())
	put := func(values []float64) (a *pb.Array) {
		if err == nil && values != nil {
			a, err = array.Put(ctx, r, values, n, n)
		}
		return a
	}
	result := &pb.DistanceResult{Distances: put(c.part(d)), Births: put(d.Births), Deaths: put(d.Deaths), Notes: c.notes()}
	result.Embedding = embed(clustering.FromDistances(n, c.part(d)), spec.GetEmbed())
	return result, err
})

// withOrder checks the order, and moves it to where the Rips methods look for it.
func withOrder(c *pb.Comparison, order float64) (*pb.Comparison, error) {
	switch method := methodOf(c); {
	case order == 0:
	case !(order >= 1):
		return nil, fmt.Errorf("the order must be at least 1, or inf, and not %v", order)
	case baseline.Is(method):
		c = proto.CloneOf(c)
		proto.Merge(c, &pb.Comparison{Rips: &pb.RipsOptions{Order: order}})
	}
	return c, nil
}

func (c comparison) distances(ctx context.Context, order float64) (d topology.Distances, err error) {
	if c.set != nil {
		if d, err = c.set.Distances(ctx, order); err != nil {
			return d, err
		}
		return d, checkFinite(d.Total)
	}
	space, err := c.space(ctx)
	d.Total = make([]float64, len(space.Costs))
	for at := range d.Total {
		d.Total[at] = space.Distance(at/space.N, at%space.N)
	}
	return d, err
}
