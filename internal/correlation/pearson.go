package correlation

import (
	"fmt"
	"math"

	"github.com/connectome/connectome/internal/kernel"
	"github.com/connectome/connectome/internal/scratch"
)

// GapError is an activation that is not finite. Its indices count from 0.
type GapError struct {
	Neuron, Sample int
	Value          float64
}

func (e *GapError) Error() string {
	return fmt.Sprintf("sample %d, neuron %d is %v", e.Sample+1, e.Neuron+1, e.Value)
}

// Standardize centres each row of z, which is neurons x samples, and scales it to unit length, so that the product of
// two rows is their correlation. A constant row becomes zeros, and is returned as dead.
// rescore, unless nil, first rewrites each other row. The error is a [*GapError].
func Standardize[T kernel.Float](z kernel.Matrix[T], rescore func(row []T)) (dead []int32, err error) {
	// No sum of activations overflows at this scale, and the second pass corrects what underflows.
	const shrink = 0x1p-40
	for i := range z.Rows {
		row := z.Row(i)
		m := kernel.MomentsOf(row, 0, shrink)
		for sample := 0; m.Sum*0 != 0; sample++ {
			if value := float64(row[sample]); value*0 != 0 {
				return nil, &GapError{i, sample, value}
			}
		}
		if m.Least == m.Greatest {
			clear(row)
			dead = append(dead, int32(i))
			continue
		}
		if rescore != nil {
			rescore(row)
			m = kernel.MomentsOf(row, 0, shrink)
		}
		samples := float64(len(row))
		mean, scale := m.Sum/samples/shrink, 1/max(m.Greatest/2-m.Least/2, 0x1p-900)
		m = kernel.MomentsOf(row, mean, scale)
		drift := m.Sum / samples
		kernel.Affine(row, mean+drift/scale, scale/math.Sqrt(m.Squares-drift*m.Sum))
	}
	return dead, nil
}

// Within sets the part of dst above the diagonal to the unclamped correlations of the standardised rows z.
// The rest of dst has no particular value.
func Within[T kernel.Float](dst, z kernel.Matrix[T]) { kernel.MultiplyUpper(dst, z, z.T()) }

// AbsoluteCondensed returns the connectome of x, which is samples x neurons unless transposed: the magnitudes of the
// correlations above the diagonal, row by row. The edges of the dead neurons weigh 0.
func AbsoluteCondensed[T kernel.Float](x []T, samples, neurons int, transposed bool) (weights []T, dead []int32, err error) {
	source := kernel.MatrixOf(x, samples, neurons).T()
	if transposed {
		source = kernel.MatrixOf(x, neurons, samples)
	}
	buffer := scratch.Borrow[T](neurons * (samples + neurons))
	defer scratch.Return(buffer)
	z, square := kernel.MatrixOf(buffer, neurons, samples), kernel.MatrixOf(buffer[neurons*samples:], neurons, neurons)
	kernel.Copy(z, source)
	if dead, err = Standardize(z, nil); err != nil {
		return nil, nil, err
	}
	Within(square, z)
	weights = scratch.New[T](neurons * (neurons - 1) / 2)
	kernel.Condense(weights, square, kernel.Rule[T]{Absolute: true, High: 1}, new(kernel.Extremes[T]))
	return weights, dead, nil
}
