package wasserstein

import (
	"math/bits"
	"slices"
)

// A fraction is a quantile, exactly.
type fraction struct{ above, below uint64 }

// minus returns f - g, or a negative number if that is one.
func (f fraction) minus(g fraction) float64 {
	leftHigh, leftLow := bits.Mul64(f.above, g.below)
	rightHigh, rightLow := bits.Mul64(g.above, f.below)
	low, borrow := bits.Sub64(leftLow, rightLow, 0)
	high, borrow := bits.Sub64(leftHigh, rightHigh, borrow)
	if borrow != 0 {
		return -1
	}
	return (float64(high)*0x1p64 + float64(low)) / (float64(f.below) * float64(g.below))
}

// atMost reports whether f <= g.
func (f fraction) atMost(g fraction) bool {
	leftHigh, leftLow := bits.Mul64(f.above, g.below)
	rightHigh, rightLow := bits.Mul64(g.above, f.below)
	return leftHigh < rightHigh || leftHigh == rightHigh && leftLow <= rightLow
}

// A stepper walks the steps of one shape's quantile function. A step is one value, or all the declared zeros.
type stepper struct {
	Shape
	rank int64
	end  fraction
}

func stepperAt(s Shape, quantile fraction) stepper {
	high, low := bits.Mul64(quantile.above, uint64(s.Count))
	rank, _ := bits.Div64(high, low, quantile.below)
	step := stepper{Shape: s}
	step.moveTo(int64(rank))
	return step
}

func (s *stepper) moveTo(rank int64) {
	s.rank, s.end = rank, fraction{uint64(rank + max(s.zerosFrom(rank), 1)), uint64(s.Count)}
}

// A grid cuts a span of quantiles into cells, on each of which the quantile functions of some shapes are all constant.
type grid struct {
	steppers []stepper
	at, end  fraction
}

// newGrid spans the ranks [start, end) of the first shape.
func newGrid(shapes []Shape, start, end int64) *grid {
	count := uint64(shapes[0].Count)
	g := &grid{at: fraction{uint64(start), count}, end: fraction{uint64(end), count}}
	for _, s := range shapes {
		if !slices.ContainsFunc(g.steppers, func(known stepper) bool { return known.Shape == s }) {
			g.steppers = append(g.steppers, stepperAt(s, g.at))
		}
	}
	return g
}

// appendEnds appends the ends of the next cells, until ends is limit long or the span is over.
func (g *grid) appendEnds(ends []fraction, limit int) []fraction {
	for len(ends) < limit && !g.end.atMost(g.at) {
		next := g.end
		for i := range g.steppers {
			s := &g.steppers[i]
			if s.end.atMost(g.at) {
				s.moveTo(int64(s.end.above))
			}
			if s.end.atMost(next) {
				next = s.end
			}
		}
		g.at, ends = next, append(ends, next)
	}
	return ends
}

// A resampler reads a sequence's values on the cells of a grid.
type resampler struct {
	step   stepper
	cursor *Cursor
	// values starts with that of the step.
	values []float64
	buffer [blockLength]float64
}

func newResampler(s Sequence, start fraction) (r *resampler, err error) {
	r = &resampler{step: stepperAt(s.Shape, start)}
	if r.cursor, err = s.At(r.step.rank); err != nil {
		return nil, err
	}
	return r, r.read()
}

// read refills values from the cursor, which stands at the step.
func (r *resampler) read() error {
	c := r.cursor
	if zeros := c.zerosFrom(c.rank); zeros > 0 {
		r.values, c.rank = append(r.buffer[:0], 0), c.rank+zeros
		return nil
	}
	end := c.Count
	if c.rank < c.ZerosAt {
		end = c.ZerosAt
	}
	r.values = r.buffer[:min(blockLength, end-c.rank)]
	return c.Fill(r.values)
}

// fill sets dst to the values on the next cells, which have the given ends.
func (r *resampler) fill(dst []float64, ends []fraction) error {
	for i, end := range ends {
		if !end.atMost(r.step.end) {
			r.step.moveTo(int64(r.step.end.above))
			if r.values = r.values[1:]; len(r.values) == 0 {
				if err := r.read(); err != nil {
					return err
				}
			}
		}
		dst[i] = r.values[0]
	}
	return nil
}
