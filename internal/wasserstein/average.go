package wasserstein

import (
	"context"
	"math"
)

// Band is a span of a barycenter.
type Band struct {
	// Std is the root of the mean squared deviation from Mean.
	Mean, Std []float64
	// Ends is nil if the members have one count. Otherwise it holds the quantile at which each value ends.
	Ends []float64
}

// AverageMemory is the most bytes that [Average] holds for each value of its result, beside one source.
const AverageMemory = 56

// Average returns the barycenter of the members over the ranks [start, end) of the first. It reads one member at a time.
func Average(ctx context.Context, members []Sequence, start, end int64) (Band, error) {
	var band Band
	var ends []fraction
	length, from := int(end-start), fraction{uint64(start), uint64(members[0].Count)}
	if shapes := shapesOf(members); !Even(shapes) {
		ends = newGrid(shapes, start, end).appendEnds(nil, math.MaxInt)
		length, band.Ends = len(ends), make([]float64, len(ends))
		for i, f := range ends {
			band.Ends[i] = float64(f.above) / float64(f.below)
		}
	}
	open := func(s Sequence) (fill func(dst []float64, at int) error, err error) {
		if ends == nil {
			c, err := s.At(start)
			return func(dst []float64, _ int) error { return c.Fill(dst) }, err
		}
		r, err := newResampler(s, from)
		return func(dst []float64, at int) error { return r.fill(dst, ends[at:at+len(dst)]) }, err
	}

	// Sums of deviations from the first member do not cancel, as those of the values would.
	origin, sums, squares := make([]float64, length), make([]float64, length), make([]float64, length)
	buffer := make([]float64, blockLength)
	for m, member := range members {
		fill, err := open(member)
		if err == nil && m == 0 {
			err = fill(origin, 0)
		}
		for at := 0; at < length && err == nil && m > 0; at += blockLength {
			values := buffer[:min(blockLength, length-at)]
			err = fill(values, at)
			accumulate(values, origin[at:], sums[at:], squares[at:])
		}
		if err == nil {
			err = ctx.Err()
		}
		if err != nil {
			return Band{}, err
		}
	}
	n := float64(len(members))
	for i, sum := range sums {
		origin[i] += sum / n
		squares[i] = math.Sqrt(max(squares[i]-sum*sum/n, 0) / n)
	}
	band.Mean, band.Std = origin, squares
	return band, nil
}

func accumulate(values, origin, sums, squares []float64) {
	origin, sums, squares = origin[:len(values)], sums[:len(values)], squares[:len(values)]
	for i, v := range values {
		d := v - origin[i]
		sums[i] += d
		squares[i] += d * d
	}
}
