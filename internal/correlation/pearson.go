package correlation

import (
	"github.com/connectome/connectome/internal/kernel"
	"github.com/connectome/connectome/internal/scratch"
)

// Within sets the part of dst above the diagonal to the unclamped correlations of the standardised rows z.
// The rest of dst has no particular value.
func Within[T kernel.Float](dst, z kernel.Matrix[T]) { kernel.MultiplyUpper(dst, z, z.T()) }

// AbsoluteCondensed returns the connectome of x, which is samples x neurons unless transposed: the magnitudes of the
// correlations above the diagonal, row by row.
func AbsoluteCondensed[T kernel.Float](x []T, samples, neurons int, transposed bool) (weights []T, dead []int32, err error) {
	buffer := scratch.Borrow[T](neurons * (samples + neurons))
	defer scratch.Return(buffer)
	z, square := kernel.MatrixOf(buffer, neurons, samples), kernel.MatrixOf(buffer[neurons*samples:], neurons, neurons)
	kernel.Copy(z, ByNeuron(x, samples, neurons, transposed))
	if dead, err = Standardize(z, nil); err != nil {
		return nil, nil, err
	}
	Within(square, z)
	weights = scratch.New[T](neurons * (neurons - 1) / 2)
	kernel.Condense(weights, square, kernel.Rule[T]{Absolute: true, High: 1}, new(kernel.Extremes[T]))
	return weights, dead, nil
}
