package topology

import (
	"context"
	"slices"

	"github.com/connectome/connectome/internal/homology"
	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/job/graphs"
	"github.com/connectome/connectome/internal/kernel"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

var (
	panelTask    = job.DefineTask(1, byPrecision(runPanel[float32], runPanel[float64]))
	condenseTask = job.DefineTask(1, byPrecision(runCondense[float32], runCondense[float64]))
	tileTask     = job.DefineTask(1, byPrecision(runTile[float32], runTile[float64]))
	listTask     = job.DefineTask(1, byPrecision(runList[float32], runList[float64]))
	treeTask     = job.DefineTask(1, runTree)
)

// byPrecision returns the task that picks one of two by its graph's precision.
func byPrecision[Spec interface{ GetGraph() *pb.Graph }, Result any](
	single, double func(context.Context, store.Store, Spec) (Result, error),
) func(context.Context, store.Store, Spec) (Result, error) {
	return func(ctx context.Context, s store.Store, spec Spec) (Result, error) {
		if graphs.IsFloat32(spec.GetGraph()) {
			return single(ctx, s, spec)
		}
		return double(ctx, s, spec)
	}
}

func runPanel[T kernel.Float](ctx context.Context, s store.Store, spec *pb.PanelTask) (*pb.Panel, error) {
	neurons, samples := graphs.SpanOf(spec.GetNeurons()), graphs.Samples(spec.GetGraph())
	values, done := outputBuffer[T](neurons.Len()*int(samples), spec.GetSpill())
	defer done()
	dead, err := graphs.Panel(ctx, s, spec.GetGraph(), neurons, values)
	if err != nil {
		return nil, err
	}
	stored, err := putVector(ctx, s, values, spec.GetSpill())
	if err != nil {
		return nil, err
	}
	stored.Shape = []int64{int64(neurons.Len()), samples}
	return &pb.Panel{Values: stored, Notes: &pb.GraphNotes{Dead: dead}}, nil
}

func runCondense[T kernel.Float](ctx context.Context, s store.Store, spec *pb.CondenseTask) (*pb.Condensed, error) {
	weights, notes, err := graphs.Condensed[T](ctx, s, spec.GetGraph())
	if err != nil {
		return nil, err
	}
	stored, err := putVector(ctx, s, weights, spec.GetSpill())
	return &pb.Condensed{Weights: stored, Notes: notes}, err
}

func runTile[T kernel.Float](ctx context.Context, s store.Store, spec *pb.TileTask) (result *pb.SortedEdges, err error) {
	tile := graphs.Tile[T]{
		Graph: spec.GetGraph(), Rows: graphs.SpanOf(spec.GetRows()), Columns: graphs.SpanOf(spec.GetColumns()),
		RowPanel: spec.GetRowPanel(), ColumnPanel: spec.GetColumnPanel(), Resident: spec.GetResident(),
	}
	defer tile.Close()
	var done func()
	tile.Weights, done = outputBuffer[T](graphs.Edges(tile.Rows, tile.Columns), spec.GetSpill())
	defer done()
	if err := tile.Read(ctx, s); err != nil {
		return nil, err
	}
	result = &pb.SortedEdges{Notes: tile.Notes, Symmetry: tile.Symmetry}
	if spec.GetForest() {
		if result.Forest, err = putForest(ctx, s, tile.Forest()); err != nil {
			return nil, err
		}
	}
	result.Run, err = putRun(ctx, s, tile.Weights, spec.GetSpill())
	return result, err
}

// splitBySign returns the negative edges, and the others in the memory of edges.
func splitBySign(edges []homology.Edge) (negative, positive []homology.Edge) {
	positive = edges[:0]
	for _, e := range edges {
		if e.Weight < 0 {
			negative = append(negative, e)
		} else {
			positive = append(positive, e)
		}
	}
	return negative, positive
}

func runList[T kernel.Float](ctx context.Context, s store.Store, spec *pb.ListTask) (*pb.SortedEdges, error) {
	edges, notes, err := graphs.List[T](ctx, s, spec.GetGraph(), graphs.SpanOf(spec.GetEdges()))
	if err != nil {
		return nil, err
	}
	weights, done := outputBuffer[T](len(edges), spec.GetSpill())
	defer done()
	for i, e := range edges {
		weights[i] = T(e.Weight)
	}
	// Absent pairs outweigh negative edges, so the tree needs all of those to know which pairs are absent.
	negative, positive := splitBySign(edges)
	result := &pb.SortedEdges{Notes: notes, Negatives: int64(len(negative))}
	forest := slices.Concat(negative, homology.Forest(int(spec.GetGraph().GetNodes()), positive))
	if result.Forest, err = putForest(ctx, s, forest); err != nil {
		return nil, err
	}
	result.Run, err = putRun(ctx, s, weights, spec.GetSpill())
	return result, err
}

// treeBatch is how many edges for each node the tree's task gathers before it drops those that close a cycle.
const treeBatch = 4

func runTree(ctx context.Context, s store.Store, spec *pb.TreeTask) (result *pb.SpanningTree, err error) {
	nodes := int(spec.GetNodes())
	var edges, negative []homology.Edge
	for _, blob := range spec.GetForests() {
		forest, err := getForest(ctx, s, blob)
		if err != nil {
			return nil, err
		}
		for ; spec.GetSparse() && len(forest) > 0 && forest[0].Weight < 0; forest = forest[1:] {
			negative = append(negative, forest[0])
		}
		if len(edges)+len(forest) > treeBatch*nodes {
			edges = homology.Forest(nodes, edges)
		}
		edges = append(edges, forest...)
	}
	if spec.GetSparse() {
		edges = homology.SparseTree(nodes, edges, negative)
	} else {
		edges = slices.Clone(homology.Forest(nodes, edges))
	}
	result = &pb.SpanningTree{}
	for _, e := range edges {
		if e.Weight < 0 {
			result.Negatives++
		} else if e.Weight == 0 {
			result.Zeros++
		}
	}
	result.Forest, err = putForest(ctx, s, edges)
	return result, err
}
