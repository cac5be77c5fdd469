package correlation

import (
	"iter"

	"github.com/connectome/connectome/internal/kernel"
	"github.com/connectome/connectome/internal/scratch"
)

// ByNeuron views x, which is samples x neurons unless transposed, as neurons x samples.
func ByNeuron[T kernel.Float](x []T, samples, neurons int, transposed bool) kernel.Matrix[T] {
	if transposed {
		return kernel.MatrixOf(x, neurons, samples)
	}
	return kernel.MatrixOf(x, samples, neurons).T()
}

// bandRows is how many rows of a transposed matrix are copied together, since they share cache lines.
const bandRows = 32

// rowsOf yields a copy of each row of x, which lasts until the next.
func rowsOf[T kernel.Float](x kernel.Matrix[T]) iter.Seq2[int, []T] {
	return func(yield func(int, []T) bool) {
		buffer := scratch.Borrow[T](min(bandRows, x.Rows) * x.Cols)
		defer scratch.Return(buffer)
		for top := 0; top < x.Rows; top += bandRows {
			rows := kernel.MatrixOf(buffer, min(bandRows, x.Rows-top), x.Cols)
			kernel.Copy(rows, x.Slice(top, top+rows.Rows, 0, x.Cols))
			for i := range rows.Rows {
				if !yield(top+i, rows.Row(i)) {
					return
				}
			}
		}
	}
}
