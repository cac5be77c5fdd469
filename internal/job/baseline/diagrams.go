package baseline

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"
	"google.golang.org/protobuf/proto"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/job/graphs"
	"github.com/connectome/connectome/internal/rips"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// Diagrams holds the diagrams of some members.
type Diagrams struct {
	metric pb.RipsMetric
	names  []string
	all    []*pb.Diagram
}

// NewDiagrams computes each member's diagram, as one task. The members may differ in size.
func NewDiagrams(ctx context.Context, r job.Runner, members []*pb.Member, metric pb.RipsMetric) (Diagrams, error) {
	d := Diagrams{metric: cmp.Or(metric, pb.RipsMetric_RIPS_METRIC_CORRELATION)}
	if err := validateMetric(metric); err != nil {
		return d, err
	}
	tasks := make([]job.Task[*pb.DiagramTask], len(members))
	for i, m := range members {
		spec := &pb.DiagramTask{Graph: m.GetGraph(), Metric: d.metric}
		if err := validateGraph(spec); err != nil {
			return d, fmt.Errorf("%s: %w", m.GetName(), err)
		}
		d.names = append(d.names, m.GetName())
		tasks[i] = job.Task[*pb.DiagramTask]{Name: m.GetName(), Spec: spec, Memory: estimate(spec)}
	}
	var err error
	if d.all, err = diagramTask.Run(ctx, r, "Rips diagrams", tasks); err != nil {
		return d, err
	}
	return d, d.redoOutgrown(ctx, r, tasks)
}

// redoOutgrown gives the whole budget to each task that had too many loops for the estimate. No size foretells those.
func (d Diagrams) redoOutgrown(ctx context.Context, r job.Runner, tasks []job.Task[*pb.DiagramTask]) error {
	var again []job.Task[*pb.DiagramTask]
	var members []int
	for i, t := range tasks {
		if d.all[i].GetOutgrown() {
			t.Spec, t.Memory = proto.CloneOf(t.Spec), r.Capacity().Memory
			t.Spec.Memory = t.Memory
			again, members = append(again, t), append(members, i)
		}
	}
	if len(again) == 0 {
		return nil
	}
	results, err := diagramTask.Run(ctx, r, "Rips diagrams of many loops", again)
	for at, result := range results {
		if d.all[members[at]] = result; result.GetOutgrown() {
			return fmt.Errorf("%s: its loops need more memory than the budget (--memory) of %s", again[at].Name, humanize.IBytes(uint64(again[at].Memory)))
		}
	}
	return err
}

// Notes returns what was noticed in reading member i.
func (d Diagrams) Notes(i int) *pb.GraphNotes { return d.all[i].GetNotes() }

// estimate returns the bytes that a valid task is likely to need.
func estimate(spec *pb.DiagramTask) int64 {
	n := spec.GetGraph().GetNodes()
	bytes := loadMemory(spec.GetGraph()) + rips.Memory(int(n))
	if spec.GetMetric() == pb.RipsMetric_RIPS_METRIC_SHORTEST_PATH {
		bytes += min(n*n*n/64, 1<<30) // for the runtime experiment's random graphs, whose times a second start would inflate
	}
	return bytes
}

func validateGraph(spec *pb.DiagramTask) error {
	g := spec.GetGraph()
	if g.GetNodes() > rips.MaxNodes {
		return fmt.Errorf("a Rips diagram takes at most %d nodes, and this graph has %d", rips.MaxNodes, g.GetNodes())
	}
	if err := graphs.Validate(g); err != nil || spec.GetMetric() != pb.RipsMetric_RIPS_METRIC_DISTANCE {
		return err
	}
	if g.GetActivations() != nil {
		return errors.New("activations give a connectome, whose weights are not distances")
	}
	if pairs := graphs.Pairs(g.GetNodes()); g.GetEdges() != nil && graphs.Listed(g) < pairs {
		return fmt.Errorf("distances are needed for all %d pairs of nodes, and the list has %d", pairs, graphs.Listed(g))
	}
	return nil
}

var _ = job.DefineJob(func(ctx context.Context, r job.Runner, spec *pb.RipsJob) (*pb.Diagram, error) {
	d, err := NewDiagrams(ctx, r, []*pb.Member{spec.GetMember()}, spec.GetMetric())
	if err != nil {
		return nil, err
	}
	return d.all[0], nil
})

var diagramTask = job.DefineTask(1, func(ctx context.Context, blobs store.Store, spec *pb.DiagramTask) (*pb.Diagram, error) {
	distances, notes, err := loadDistances(ctx, blobs, spec.GetGraph(), spec.GetMetric())
	if err != nil {
		return nil, err
	}
	memory := cmp.Or(spec.GetMemory(), estimate(spec)) - loadMemory(spec.GetGraph())
	h0, h1, err := rips.Persistence(ctx, distances, int(spec.GetGraph().GetNodes()), memory)
	if errors.Is(err, rips.ErrOutgrown) {
		return &pb.Diagram{Outgrown: true}, nil
	} else if err != nil {
		return nil, err
	}
	result := &pb.Diagram{Notes: notes}
	if result.H0, err = array.Put(ctx, blobs, h0.Rows(), len(h0), 2); err != nil {
		return nil, err
	}
	result.H1, err = array.Put(ctx, blobs, h1.Rows(), len(h1), 2)
	return result, err
})
