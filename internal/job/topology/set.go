// Package topology decomposes graphs into births and deaths on a runner, and compares and averages them.
//
// A graph is cut into tiles. Each tile's task leaves a sorted run of its weights and its spanning forest, and the
// forests join into the tree. The deaths are the runs, read as one, less the tree's weights: no task ever holds them.
// Distances, barycenters and sums are then tasks over spans of ranks.
//
// The tiling follows the runner's capacity, which the sorted values cannot show. Where sums are cut depends on counts alone.
package topology

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/homology"
	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/job/graphs"
	"github.com/connectome/connectome/internal/kernel"
	"github.com/connectome/connectome/internal/wasserstein"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// Set is some members, prepared for one method. It is safe for concurrent use.
type Set struct {
	runner   job.Runner
	balanced bool
	parts    []part
	members  []*member
	// resident is the bytes of the runner's memory that the members take.
	resident int64
}

// A part is one of the vectors that stand for each member.
type part struct {
	name   string
	births bool
}

type member struct {
	name      string
	notes     *pb.GraphNotes
	sequences []*pb.Sequence // by part
}

func layersOf(g *pb.Graph) []int64 {
	if len(g.GetLayers()) == 0 {
		return []int64{g.GetNodes()}
	}
	return g.GetLayers()
}

// Validate checks that method can compare the members, without reading their values.
func Validate(members []*pb.Member, method pb.Method) error {
	if method < pb.Method_METHOD_UNSPECIFIED || method > pb.Method_METHOD_ADJ {
		return fmt.Errorf("%v does not compare births, deaths or edges", method)
	}
	if len(members) == 0 {
		return errors.New("there are no graphs")
	}
	first := members[0]
	for _, m := range members {
		g := m.GetGraph()
		switch err := graphs.Validate(g); {
		case err != nil:
			return fmt.Errorf("%s: %w", m.GetName(), err)
		case method == pb.Method_METHOD_BALANCED:
			if g.GetNodes() < 3 {
				return fmt.Errorf("%s: the method balanced needs at least 3 nodes, and there are %d", m.GetName(), g.GetNodes())
			}
		case g.GetNodes() != first.GetGraph().GetNodes():
			return fmt.Errorf("%s has %d nodes, but %s has %d; --method balanced compares graphs of different sizes",
				first.GetName(), first.GetGraph().GetNodes(), m.GetName(), g.GetNodes())
		case method == pb.Method_METHOD_LAYERS && !slices.Equal(layersOf(g), layersOf(first.GetGraph())):
			return fmt.Errorf("%s has layers of sizes %v, but %s has %v", first.GetName(), layersOf(first.GetGraph()), m.GetName(), layersOf(g))
		}
	}
	return nil
}

// Prepare decomposes the members for method: top, balanced, layers or adj. The caller should Release the set.
func Prepare(ctx context.Context, r job.Runner, members []*pb.Member, method pb.Method) (*Set, error) {
	if err := Validate(members, method); err != nil {
		return nil, err
	}
	p, err := newPlan(r.Capacity(), members, method)
	if err != nil {
		return nil, err
	}
	if err := p.run(ctx, r); err != nil {
		return nil, err
	}
	s := &Set{runner: r, balanced: method == pb.Method_METHOD_BALANCED, resident: p.resident}
	s.parts, s.members = p.results()
	return s, nil
}

// Release frees what Prepare stored, which ends the use of this set and of its subsets. Results stay.
func (s *Set) Release() {
	for _, m := range s.members {
		for _, q := range m.sequences {
			s.runner.Release(job.Blobs(q)...)
		}
	}
}

// Len returns the number of members.
func (s *Set) Len() int { return len(s.members) }

// Notes returns what reading a member found.
func (s *Set) Notes(member int) *pb.GraphNotes { return s.members[member].notes }

// Subset returns the set of the given members, in their order.
func (s *Set) Subset(items []int) *Set {
	subset := *s
	subset.members = make([]*member, len(items))
	for k, i := range items {
		subset.members[k] = s.members[i]
	}
	return &subset
}

// Tree returns a member's spanning tree in the order of its births. The set is of top or balanced.
func (s *Set) Tree(ctx context.Context, member int) (*pb.EdgeList, error) {
	births := s.members[member].sequences[0]
	tree, err := getForest(ctx, s.runner, births.GetForest())
	if err != nil {
		return nil, err
	}
	if births.GetType() == pb.ElementType_ELEMENT_TYPE_FLOAT32 {
		return putEdgeList[float32](ctx, s.runner, tree)
	}
	return putEdgeList[float64](ctx, s.runner, tree)
}

func putEdgeList[T kernel.Float](ctx context.Context, r job.Runner, edges []homology.Edge) (list *pb.EdgeList, err error) {
	pairs := make([]int32, 0, 2*len(edges))
	for _, e := range edges {
		pairs = append(pairs, e.I, e.J)
	}
	list = &pb.EdgeList{}
	if list.Pairs, err = array.Put(ctx, r, pairs, len(edges), 2); err != nil {
		return nil, err
	}
	list.Weights, err = array.Put(ctx, r, homology.Weights[T](edges), len(edges))
	return list, err
}

// placeOutput reports whether an output of that many bytes goes to disk, and fails if it fits nowhere.
func (s *Set) placeOutput(bytes float64) (spill bool, err error) {
	c := s.runner.Capacity()
	if bytes == 0 || fitsInMemory(c, float64(s.resident)/2+bytes) {
		return false, nil
	}
	return true, checkDisk(c, groupName(s.members[0].name, s.Len()), bytes)
}

func (s *Set) shapes(index int) []wasserstein.Shape {
	shapes := make([]wasserstein.Shape, s.Len())
	for i, m := range s.members {
		shapes[i] = shapeOf(m.sequences[index])
	}
	return shapes
}
