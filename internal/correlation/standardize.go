package correlation

import (
	"fmt"
	"math"
	"slices"

	"github.com/connectome/connectome/internal/kernel"
)

// GapError is an activation that is not finite. Its indices count from 0.
type GapError struct {
	Neuron, Sample int
	Value          float64
}

func (e *GapError) Error() string {
	return fmt.Sprintf("sample %d, neuron %d is %v", e.Sample+1, e.Neuron+1, e.Value)
}

// Standardize centres each row of z, which is not transposed, and scales it to unit length, so that the product of two
// rows is their correlation. A dead row becomes zeros. rescore, unless nil, first rewrites each other row.
func Standardize[T kernel.Float](z kernel.Matrix[T], rescore func(row []T)) (dead []int32, err error) {
	for i := range z.Rows {
		row := z.Row(i)
		m := kernel.MomentsOf(row, 0, sumScale)
		if err := findGap(z, i, m); err != nil {
			return nil, err
		}
		if isDead(m) {
			dead = append(dead, int32(i))
		} else if rescore != nil {
			rescore(row)
			m = kernel.MomentsOf(row, 0, sumScale)
		}
		centre, scale := roughScaling(m, z.Cols)
		centre, scale = exactScaling(kernel.MomentsOf(row, centre, scale), z.Cols, centre, scale)
		kernel.Affine(row, centre, scale)
	}
	return dead, nil
}

// standardized stands for what [Standardize] makes of x, without holding it: each neuron is (x - centre) * scale.
type standardized[T kernel.Float] struct {
	x               kernel.Matrix[T]
	centres, scales []float64
	dead            []int32
}

func newStandardized[T kernel.Float](x kernel.Matrix[T]) (standardized[T], error) {
	z := standardized[T]{x: x, centres: make([]float64, x.Rows), scales: slices.Repeat([]float64{sumScale}, x.Rows)}
	for i, m := range z.moments() {
		if err := findGap(x, i, m); err != nil {
			return z, err
		}
		if z.centres[i], z.scales[i] = roughScaling(m, x.Cols); isDead(m) {
			z.dead = append(z.dead, int32(i))
		}
	}
	for i, m := range z.moments() {
		z.centres[i], z.scales[i] = exactScaling(m, x.Cols, z.centres[i], z.scales[i])
	}
	return z, nil
}

func (z standardized[T]) moments() []kernel.Moments {
	if z.x.Transposed {
		return kernel.ColumnMoments(z.x.Data, z.centres, z.scales)
	}
	moments := make([]kernel.Moments, z.x.Rows)
	for i := range moments {
		moments[i] = kernel.MomentsOf(z.x.Row(i), z.centres[i], z.scales[i])
	}
	return moments
}

// A neuron is measured twice. The first pass is about 0 and at sumScale, where no sum overflows.
// The second is about the first's mean, and corrects what that rounded off or lost to underflow.
const sumScale = 0x1p-40

func roughScaling(first kernel.Moments, samples int) (centre, scale float64) {
	return first.Sum / float64(samples) / sumScale, 1 / max(first.Greatest/2-first.Least/2, 0x1p-900)
}

func exactScaling(second kernel.Moments, samples int, roughCentre, roughScale float64) (centre, scale float64) {
	if isDead(second) {
		return second.Least, 0
	}
	drift := second.Sum / float64(samples)
	return roughCentre + drift/roughScale, roughScale / math.Sqrt(second.Squares-drift*second.Sum)
}

func isDead(m kernel.Moments) bool { return m.Least == m.Greatest }

// findGap returns the neuron's first sample that is not finite, if its first pass shows that there is one.
func findGap[T kernel.Float](x kernel.Matrix[T], neuron int, first kernel.Moments) error {
	for sample := 0; first.Sum*0 != 0; sample++ {
		if value := float64(x.Slice(neuron, neuron+1, sample, sample+1).Data[0]); value*0 != 0 {
			return &GapError{neuron, sample, value}
		}
	}
	return nil
}
