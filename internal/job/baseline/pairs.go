package baseline

import (
	"context"
	"slices"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/diagram"
	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// A comparer prepares diagrams, and returns the function that gives the distance between two of them.
type comparer func(ctx context.Context, diagrams []diagram.Diagram, order, ground diagram.Norm) func(i, j int) (float64, error)

var comparers = map[pb.Method]comparer{
	pb.Method_METHOD_BD: func(ctx context.Context, diagrams []diagram.Diagram, _, ground diagram.Norm) func(i, j int) (float64, error) {
		ranked := prepare(diagrams, diagram.Rank)
		return func(i, j int) (float64, error) { return diagram.Bottleneck(ctx, ranked[i], ranked[j], ground) }
	},
	pb.Method_METHOD_WD: func(ctx context.Context, diagrams []diagram.Diagram, order, ground diagram.Norm) func(i, j int) (float64, error) {
		ranked := prepare(diagrams, diagram.Rank)
		return func(i, j int) (float64, error) { return diagram.Wasserstein(ctx, ranked[i], ranked[j], order, ground) }
	},
	pb.Method_METHOD_SWK: func(ctx context.Context, diagrams []diagram.Diagram, _, _ diagram.Norm) func(i, j int) (float64, error) {
		sliced := prepare(diagrams, diagram.Slice)
		return func(i, j int) (float64, error) { return sliced[i].Distance(sliced[j]), ctx.Err() }
	},
	pb.Method_METHOD_HK: func(ctx context.Context, diagrams []diagram.Diagram, _, _ diagram.Norm) func(i, j int) (float64, error) {
		heat := prepare(diagrams, diagram.Diffuse)
		return func(i, j int) (float64, error) { return heat[i].Distance(ctx, heat[j]) }
	},
	pb.Method_METHOD_PI: func(_ context.Context, diagrams []diagram.Diagram, _, _ diagram.Norm) func(i, j int) (float64, error) {
		images := prepare(diagrams, diagram.Draw)
		return func(i, j int) (float64, error) { return images[i].Distance(images[j]), nil }
	},
}

func prepare[Form any](diagrams []diagram.Diagram, form func(diagram.Diagram) Form) []Form {
	forms := make([]Form, len(diagrams))
	for i, d := range diagrams {
		forms[i] = form(d)
	}
	return forms
}

// pairsOf lists a task's pairs, as (row, column), in the order of its result.
func pairsOf(spec *pb.DiagramPairsTask) (pairs [][2]int) {
	for i := range spec.GetRows() {
		columns := len(spec.GetColumns())
		if columns == 0 {
			columns = i
		}
		for j := range columns {
			pairs = append(pairs, [2]int{i, j})
		}
	}
	return pairs
}

func pairsMemory(spec *pb.DiagramPairsTask) (bytes int64) {
	most := 0
	for _, d := range slices.Concat(spec.GetRows(), spec.GetColumns()) {
		most, bytes = max(most, bars(d)), bytes+4*d.GetBlob().GetSize()
		if spec.GetMethod() == pb.Method_METHOD_SWK {
			bytes += diagram.SlicesMemory(bars(d))
		}
	}
	if spec.GetMethod() == pb.Method_METHOD_WD {
		bytes += diagram.WassersteinMemory(most, diagram.Norm(spec.GetOrder()), diagram.Norm(spec.GetGroundNorm()))
	}
	return bytes
}

var pairsTask = job.DefineTask(2, func(ctx context.Context, blobs store.Store, spec *pb.DiagramPairsTask) (*pb.Array, error) {
	var diagrams []diagram.Diagram
	for _, a := range slices.Concat(spec.GetColumns(), spec.GetRows()) {
		rows, err := array.Get[float64](ctx, blobs, a)
		if err != nil {
			return nil, err
		}
		diagrams = append(diagrams, diagram.FromRows(rows))
	}
	between := comparers[spec.GetMethod()](ctx, diagrams, diagram.Norm(spec.GetOrder()), diagram.Norm(spec.GetGroundNorm()))
	var distances []float64
	for _, pair := range pairsOf(spec) {
		d, err := between(len(spec.GetColumns())+pair[0], pair[1])
		if err != nil {
			return nil, err
		}
		distances = append(distances, d)
	}
	return array.Put(ctx, blobs, distances)
})
