package graphs

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/correlation"
	"github.com/connectome/connectome/internal/kernel"
	"github.com/connectome/connectome/internal/pages"
	"github.com/connectome/connectome/internal/raw"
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
	for i := range dead {
		dead[i] += int32(neurons.Start)
	}
	return dead, placeGap(err, a, neurons.Start)
}

// placeGap says where in the array a gap is that was found among the neurons from first on. Other errors pass.
func placeGap(err error, a *pb.Activations, first int) error {
	gap, ok := errors.AsType[*correlation.GapError](err)
	if !ok {
		return err
	}
	if gap.Neuron += first; a.GetTransposed() { // the rows may be the columns of a file in Fortran order
		return fmt.Errorf("%w; every value must be finite", gap)
	}
	return gapError(gap.Sample, gap.Neuron, gap.Value)
}

// Correlations sets dst to one tile of the connectome of a valid graph of activations, both triangles included.
// The spans are equal or else in order.
func Correlations[T kernel.Float](ctx context.Context, s store.Reader, g *pb.Graph, rows, columns Span, dst kernel.Matrix[T]) (*pb.GraphNotes, error) {
	t := Tile[T]{Graph: g, Rows: rows, Columns: columns, Notes: &pb.GraphNotes{}, rule: ruleOf[T](g)}
	defer t.Close()
	if err := t.dependences(ctx, s, dst); err != nil {
		return nil, err
	}
	for i := range dst.Rows {
		row := dst.Row(i)[t.firstColumn(i):]
		if kernel.Weigh(row, row, row, t.rule, &t.extremes); t.diagonal() {
			dst.Row(i)[i] = 0
		}
	}
	if t.diagonal() {
		kernel.Mirror(dst)
	}
	t.Notes.Negative = t.extremes.Negative()
	return t.Notes, t.checkDependences(ctx)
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

func (t *Tile[T]) correlate(ctx context.Context, s store.Reader) (err error) {
	if t.diagonal() {
		square := t.workspace(t.Rows.Len(), t.Rows.Len())
		if err = t.dependences(ctx, s, square); err == nil {
			kernel.Condense(t.Weights, square, t.rule, &t.extremes)
		}
	} else if err = t.dependences(ctx, s, kernel.MatrixOf(t.Weights, t.Rows.Len(), t.Columns.Len())); err == nil {
		kernel.Weigh(t.Weights, t.Weights, t.Weights, t.rule, &t.extremes)
	}
	return cmp.Or(err, t.checkDependences(ctx))
}

// dependences sets the tile's edges in dst to the measure's values, before the rule.
func (t *Tile[T]) dependences(ctx context.Context, s store.Reader, dst kernel.Matrix[T]) error {
	m := measureOf[T](t.Graph)
	if m.whole == nil && m.rescore == nil && int64(dst.Rows) == t.Graph.GetNodes() {
		m.whole = correlation.Pearson[T] // which needs no panel
	}
	if m.whole != nil {
		a, samples := t.Graph.GetActivations(), int(Samples(t.Graph))
		x, err := array.Range(ctx, s, a.GetValues(), 0, samples*dst.Rows, t.borrow(samples*dst.Rows))
		if err != nil {
			return err
		}
		defer pages.Release(raw.Bytes(x))
		t.Notes.Dead, err = m.whole(dst, correlation.ByNeuron(x, samples, dst.Rows, a.GetTransposed()))
		return placeGap(err, a, 0)
	}
	rows, err := t.panel(ctx, s, t.Rows, t.RowPanel)
	if err != nil {
		return err
	}
	if t.diagonal() {
		kernel.MultiplyUpper(dst, rows, rows.T())
		return nil
	}
	columns, err := t.panel(ctx, s, t.Columns, t.ColumnPanel)
	if err == nil {
		kernel.Multiply(dst, rows, columns.T())
	}
	return err
}

func (t *Tile[T]) checkDependences(ctx context.Context) error {
	if !t.extremes.Finite() {
		return errors.New("the dependences between these activations are not finite")
	}
	return ctx.Err()
}
