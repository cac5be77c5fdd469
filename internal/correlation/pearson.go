package correlation

import (
	"github.com/connectome/connectome/internal/kernel"
	"github.com/connectome/connectome/internal/scratch"
)

// Pearson sets the square dst, above its diagonal, to the unclamped correlations. The rest has no particular value.
// They have the bits of the products of the rows that [Standardize] leaves, but only one run of samples is held at a time.
func Pearson[T kernel.Float](dst, x kernel.Matrix[T]) (dead []int32, err error) {
	z, err := newStandardized(x)
	if err != nil {
		return nil, err
	}
	run := kernel.Run(x.Cols)
	buffer := scratch.Borrow[T](x.Rows * run)
	defer scratch.Return(buffer)
	multiply := kernel.MultiplyUpper[T]
	for first := 0; first < x.Cols; first += run {
		block := z.samples(buffer, first, min(first+run, x.Cols))
		multiply(dst, block, block.T())
		multiply = kernel.MultiplyAddUpper[T]
	}
	return z.dead, nil
}

// samples returns those from first up to last, in buffer and in the layout of the activations.
func (z standardized[T]) samples(buffer []T, first, last int) kernel.Matrix[T] {
	neurons := z.x.Rows
	block := ByNeuron(buffer, last-first, neurons, !z.x.Transposed)
	if block.Transposed {
		kernel.ColumnAffine(buffer, z.x.Data[first*neurons:last*neurons], z.centres, z.scales)
		return block
	}
	for i := range neurons {
		kernel.Prefetch(z.x.Row(i)[last:min(2*last-first, z.x.Cols)]) // the processor cannot follow so many rows
		copy(block.Row(i), z.x.Row(i)[first:])
		kernel.Affine(block.Row(i), z.centres[i], z.scales[i])
	}
	return block
}

// AbsoluteCondensed returns the connectome of x, which is samples x neurons unless transposed: the magnitudes of the
// correlations above the diagonal, row by row.
func AbsoluteCondensed[T kernel.Float](x []T, samples, neurons int, transposed bool) (weights []T, dead []int32, err error) {
	buffer := scratch.Borrow[T](neurons * neurons)
	defer scratch.Return(buffer)
	square := kernel.MatrixOf(buffer, neurons, neurons)
	if dead, err = Pearson(square, ByNeuron(x, samples, neurons, transposed)); err != nil {
		return nil, nil, err
	}
	weights = scratch.New[T](neurons * (neurons - 1) / 2)
	kernel.Condense(weights, square, kernel.Rule[T]{Absolute: true, High: 1}, new(kernel.Extremes[T]))
	return weights, dead, nil
}
