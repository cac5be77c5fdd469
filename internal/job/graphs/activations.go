package graphs

import (
	"context"
	"errors"
	"fmt"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/correlation"
	"github.com/connectome/connectome/internal/kernel"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// Panel sets dst to some neurons of a valid graph of activations, as neurons x samples, checked and standardised.
// It returns the dead ones.
func Panel[T kernel.Float](ctx context.Context, s store.Reader, g *pb.Graph, neurons Span, dst []T) (dead []int32, err error) {
	a, samples := g.GetActivations(), Span{0, int(Samples(g))}
	z := kernel.MatrixOf(dst, neurons.Len(), samples.Len())
	if a.GetTransposed() {
		err = copyBlock(ctx, s, z, a.GetValues(), neurons, samples)
	} else {
		err = copyBlock(ctx, s, z.T(), a.GetValues(), samples, neurons)
	}
	if err != nil {
		return nil, err
	}
	dead, err = correlation.Standardize(z, measureOf[T](g).rescore)
	if gap, ok := errors.AsType[*correlation.GapError](err); ok {
		if a.GetTransposed() {
			// The rows may be the columns of a file in Fortran order.
			gap.Neuron += neurons.Start
			return nil, fmt.Errorf("%w; every value must be finite", gap)
		}
		return nil, gapError(gap.Sample, neurons.Start+gap.Neuron, gap.Value)
	}
	for i := range dead {
		dead[i] += int32(neurons.Start)
	}
	return dead, err
}

func (t *Tile[T]) panel(ctx context.Context, s store.Reader, neurons Span, stored *pb.Array) (z kernel.Matrix[T], err error) {
	samples := int(Samples(t.Graph))
	z = kernel.MatrixOf(t.borrow(neurons.Len()*samples), neurons.Len(), samples)
	if stored != nil {
		z.Data, err = array.Range(ctx, s, stored, 0, len(z.Data), z.Data)
		return z, err
	}
	dead, err := Panel(ctx, s, t.Graph, neurons, z.Data)
	t.Notes.Dead = append(t.Notes.Dead, dead...)
	return z, err
}

func (t *Tile[T]) correlate(ctx context.Context, s store.Reader) error {
	products := t.workspace(t.Rows.Len(), t.Columns.Len())
	rows, err := t.panel(ctx, s, t.Rows, t.RowPanel)
	if err != nil {
		return err
	}
	if !t.diagonal() {
		columns, err := t.panel(ctx, s, t.Columns, t.ColumnPanel)
		if err != nil {
			return err
		}
		kernel.Multiply(products, rows, columns.T())
		kernel.Weigh(t.Weights, products.Data, products.Data, t.rule, &t.extremes)
		return ctx.Err()
	}
	if whole := measureOf[T](t.Graph).whole; whole == nil {
		correlation.Within(products, rows)
	} else {
		a := t.Graph.GetActivations()
		x, err := array.Range(ctx, s, a.GetValues(), 0, len(rows.Data), rows.Data)
		if err != nil {
			return err
		}
		whole(products.Data, x, rows.Cols, rows.Rows, a.GetTransposed())
	}
	if kernel.Condense(t.Weights, products, t.rule, &t.extremes); !t.extremes.Finite() {
		return errors.New("the dependences between these activations are not finite")
	}
	return ctx.Err()
}
