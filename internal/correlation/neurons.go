package correlation

import (
	"iter"

	"github.com/connectome/connectome/internal/kernel"
)

// byNeuron views x, which is samples x neurons unless transposed, as neurons x samples.
func byNeuron[T kernel.Float](x []T, samples, neurons int, transposed bool) kernel.Matrix[T] {
	if transposed {
		return kernel.MatrixOf(x, neurons, samples)
	}
	return kernel.MatrixOf(x, samples, neurons).T()
}

// neuronsOf yields a copy of each row of x, which lasts until the next.
func neuronsOf[T kernel.Float](x kernel.Matrix[T]) iter.Seq2[int, []T] {
	return func(yield func(int, []T) bool) {
		const band = 32 // neurons that share the cache lines of a sample
		buffer := kernel.Aligned[T](min(band, x.Rows) * x.Cols)
		for top := 0; top < x.Rows; top += band {
			rows := kernel.MatrixOf(buffer, min(band, x.Rows-top), x.Cols)
			kernel.Copy(rows, x.Slice(top, top+rows.Rows, 0, x.Cols))
			for i := range rows.Rows {
				if !yield(top+i, rows.Row(i)) {
					return
				}
			}
		}
	}
}
