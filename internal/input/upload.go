package input

import (
	"context"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/arrayio"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// mostTransposed is the largest column-major graph that is copied into rows, so that its errors are those of any other
// layout. A larger one is handed on as it lies, which for a symmetric matrix is the same graph.
const mostTransposed = 1024

func (l *loader) upload(ctx context.Context, s store.Putter) error {
	set := l.set
	set.drafts, set.Members = l.drafts, make([]*pb.Member, len(l.drafts))
	set.Subjects = each(l.drafts, func(d *draft) string { return d.subject })
	if l.splits() {
		set.Classes = each(l.drafts, func(d *draft) string { return d.class })
	}
	return arrayio.Parallel(len(l.drafts), func(i int) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		d := l.drafts[i]
		graph, err := l.putGraph(ctx, s, d)
		set.Members[i] = &pb.Member{Name: d.name, Graph: graph}
		d.values, d.edges = nil, nil
		return err
	})
}

func (l *loader) putGraph(ctx context.Context, s store.Putter, d *draft) (g *pb.Graph, err error) {
	g = &pb.Graph{Nodes: int64(d.size), Weights: l.Weights}
	if len(d.layers) > 1 {
		g.Layers = each(d.layers, func(l layer) int64 { return int64(l.size) })
	}
	if d.edges != nil {
		edges := &pb.EdgeList{}
		g.Source = &pb.Graph_Edges{Edges: edges}
		if edges.Pairs, err = array.Put(ctx, s, d.edges.Pairs, len(d.edges.Weights), 2); err == nil {
			edges.Weights, err = l.put(ctx, s, arrayio.FromSlice(d.origin, d.edges.Weights, len(d.edges.Weights)))
		}
		return g, err
	}
	values := d.values
	transposed := !values.RowMajor() && values.Transpose().RowMajor() && (l.Activations || d.size > mostTransposed)
	if transposed {
		values = values.Transpose()
	}
	stored, err := l.put(ctx, s, values)
	if l.Activations {
		g.Source = &pb.Graph_Activations{Activations: &pb.Activations{Values: stored, Transposed: transposed, Measure: l.Measure}}
	} else {
		g.Source, g.ColumnMajor = &pb.Graph_Matrix{Matrix: stored}, transposed
	}
	return g, err
}

func (o Options) put(ctx context.Context, s store.Putter, a *arrayio.Array) (*pb.Array, error) {
	if o.isFloat32(a) {
		return putAs[float32](ctx, s, a)
	}
	return putAs[float64](ctx, s, a)
}

// isFloat32 reports whether a is computed on in single precision.
func (o Options) isFloat32(a *arrayio.Array) bool {
	return o.Precision == "float32" || o.Precision == "" && fitFloat32(a)
}

func putAs[T float](ctx context.Context, s store.Putter, a *arrayio.Array) (*pb.Array, error) {
	values, err := arrayio.Values[T](a)
	if err != nil {
		return nil, err
	}
	return array.Put(ctx, s, values, a.Shape...)
}
