package graphs

import (
	"context"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/kernel"
	"github.com/connectome/connectome/internal/scratch"
	"github.com/connectome/connectome/internal/store"
	"github.com/connectome/connectome/internal/symmetry"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// block returns the given rows and columns of the graph's matrix. Unless the matrix is resident, a part is copied to the
// matrix that room returns.
func (t *Tile[T]) block(ctx context.Context, s store.Reader, rows, columns Span, room func(rows, columns int) kernel.Matrix[T]) (kernel.Matrix[T], error) {
	a, n := t.Graph.GetMatrix(), int(t.Graph.GetNodes())
	var buffer []T
	if !t.Resident {
		m := room(rows.Len(), columns.Len())
		if rows.Len() < n {
			return m, copyBlock(ctx, s, m, a, rows, columns)
		}
		buffer = m.Data
	}
	data, err := array.Range(ctx, s, a, rows.Start*n+columns.Start, (rows.Len()-1)*n+columns.Len(), buffer)
	if rows.Len() == n {
		t.whole = data
	}
	return kernel.Matrix[T]{Data: data, Rows: rows.Len(), Cols: columns.Len(), Stride: n}, err
}

func (t *Tile[T]) readMatrix(ctx context.Context, s store.Reader) error {
	upper, err := t.block(ctx, s, t.Rows, t.Columns, t.workspace)
	lower := upper
	if err == nil && !t.diagonal() {
		lower, err = t.block(ctx, s, t.Columns, t.Rows, func(rows, columns int) kernel.Matrix[T] {
			return kernel.MatrixOf(t.borrow(rows*columns), rows, columns)
		})
	}
	if err != nil {
		return err
	}
	t.eachSegment(upper, lower, func(i, j int, above, below []T) {
		kernel.Weigh(t.weightsFrom(i, j), above, below, t.rule, &t.extremes)
	})
	above, below, greatest := t.extremes.Magnitudes()
	t.Symmetry = &pb.Symmetry{Upper: float64(above), Lower: float64(below)}
	if !t.extremes.Finite() {
		if err := t.findGap(upper, lower); err != nil {
			return err
		}
	}
	if greatest == 0 {
		t.supplied, t.mirrored = upper, lower
	} else if float64(greatest) > symmetry.Tolerance/2*float64(max(above, below)) {
		t.findMismatch(upper, lower, greatest)
	}
	return ctx.Err()
}

// eachSegment visits the tile's edges in pieces of rows that start at (i, j), with their values in both triangles.
// The lower one is transposed a block at a time, within the cache. The processor cannot foresee such short pieces of
// rows, so they are asked for ahead.
func (t *Tile[T]) eachSegment(upper, lower kernel.Matrix[T], visit func(i, j int, above, below []T)) {
	const height, widthBytes, padding, ahead = 128, 1024, 16, 4
	width := widthBytes / int(WeightSize(t.Graph))
	stride, rowsPerRow := min(width, upper.Cols)+padding, width/height
	buffer := scratch.Borrow[T](min(height, upper.Rows) * stride)
	defer scratch.Return(buffer)
	for top := 0; top < upper.Rows; top += height {
		bottom := min(top+height, upper.Rows)
		for left := max(t.firstColumn(top)-1, 0); left < upper.Cols; left += width {
			right := min(left+width, upper.Cols)
			mirror := kernel.Matrix[T]{Data: buffer, Rows: bottom - top, Cols: right - left, Stride: stride}
			kernel.Copy(mirror, lower.Slice(left, right, top, bottom).T())
			for i := top; i < bottom; i++ {
				for next := right + (i-top)*rowsPerRow; next < min(right+(i+1-top)*rowsPerRow, lower.Rows); next++ {
					kernel.Prefetch(lower.Row(next)[top:bottom])
				}
				if j := max(left, t.firstColumn(i+ahead)); i+ahead < bottom && j < right {
					kernel.Prefetch(upper.Row(i + ahead)[j:right])
					kernel.Prefetch(t.weightsFrom(i+ahead, j)[:right-j])
				}
				if j := max(left, t.firstColumn(i)); j < right {
					visit(i, j, upper.Row(i)[j:right], mirror.Row(i - top)[j-left:])
				}
			}
		}
	}
}

// inFile returns the row and column by which the user knows a place in the stored matrix.
func (t *Tile[T]) inFile(i, j int) (row, column int) {
	if t.Graph.GetColumnMajor() {
		return j, i
	}
	return i, j
}

func (t *Tile[T]) findGap(upper, lower kernel.Matrix[T]) error {
	search := func(m kernel.Matrix[T], rows, columns Span) error {
		for i := range m.Rows {
			for j, value := range m.Row(i) {
				if value*0 != 0 && rows.Start+i != columns.Start+j {
					row, column := t.inFile(rows.Start+i, columns.Start+j)
					return gapError(row, column, float64(value))
				}
			}
		}
		return nil
	}
	if err := search(upper, t.Rows, t.Columns); err != nil {
		return err
	}
	return search(lower, t.Columns, t.Rows)
}

// findMismatch records a pair whose values differ by greatest.
func (t *Tile[T]) findMismatch(upper, lower kernel.Matrix[T], greatest T) {
	s := t.Symmetry
	t.eachSegment(upper, lower, func(i, j int, above, below []T) {
		for k := 0; k < len(above) && symmetry.Mismatch(s) == 0; k++ {
			if difference := above[k] - below[k]; difference == greatest || difference == -greatest {
				row, column := t.inFile(t.Rows.Start+i, t.Columns.Start+j+k)
				s.Row, s.Column = int64(row), int64(column)
				s.Above, s.Below = float64(above[k]), float64(below[k])
			}
		}
	})
}
