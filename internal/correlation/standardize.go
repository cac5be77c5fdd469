package correlation

import (
	"fmt"
	"math"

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
		m, err := finiteMoments(i, row)
		if err != nil {
			return nil, err
		}
		if isDead(m) {
			dead = append(dead, int32(i))
		} else if rescore != nil {
			rescore(row)
			m = kernel.MomentsOf(row, 0, sumScale)
		}
		rescale(row, scalingOf(row, m))
	}
	return dead, nil
}

// No sum of activations overflows at sumScale, and [scalingOf] corrects what underflows.
const sumScale = 0x1p-40

// finiteMoments returns the moments of a neuron's samples about 0, at sumScale.
func finiteMoments[T kernel.Float](neuron int, samples []T) (kernel.Moments, error) {
	m := kernel.MomentsOf(samples, 0, sumScale)
	for i := 0; m.Sum*0 != 0; i++ {
		if value := float64(samples[i]); value*0 != 0 {
			return m, &GapError{neuron, i, value}
		}
	}
	return m, nil
}

func isDead(m kernel.Moments) bool { return m.Least == m.Greatest }

// A scaling standardises one neuron, as (x - centre) * scale. That of a dead neuron is zero.
type scaling struct{ centre, scale float64 }

// scalingOf takes a second pass over the samples, about the mean that [finiteMoments] found.
func scalingOf[T kernel.Float](samples []T, m kernel.Moments) scaling {
	if isDead(m) {
		return scaling{}
	}
	n := float64(len(samples))
	mean, scale := m.Sum/n/sumScale, 1/max(m.Greatest/2-m.Least/2, 0x1p-900)
	m = kernel.MomentsOf(samples, mean, scale)
	drift := m.Sum / n
	return scaling{mean + drift/scale, scale / math.Sqrt(m.Squares-drift*m.Sum)}
}

func rescale[T kernel.Float](samples []T, s scaling) {
	if s.scale == 0 {
		clear(samples)
	} else {
		kernel.Affine(samples, s.centre, s.scale)
	}
}
