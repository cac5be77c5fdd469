package kernel

import (
	"math"
	"math/bits"
)

// Values are spread evenly enough over the interval of this many that their pivot can be computed, not sampled.
const maxInterpolated = 1 << 16

// An interval holds the values of a range. A fifth field would keep it out of the registers.
type interval struct {
	low, high float64
	// even says that the last split fell near where it was meant to.
	even bool
	// patience is how many more splits may go wrong before the range is sorted another way.
	patience int
}

// leftShares[n] is the share of n+1 leaves that a split gives to its left. A network costs the same however full it
// is, so short ranges aim at the fewest leaves.
var leftShares = [...]float64{0.5, 1.0 / 2, 1.0 / 3, 2.0 / 4, 2.0 / 5, 3.0 / 6, 3.0 / 7, 0.5}

// pivot returns a value in (low, high], and the share of x that it aims to have below it. It may use spare.
func (s *sorter[T]) pivot(x, spare []T, in interval) (pivot T, share float64) {
	padded := uint(len(x) + len(x)/8) // leaves keep a margin for chance
	share = leftShares[min(padded>>bits.TrailingZeros(uint(s.leaf)), uint(len(leftShares)-1))]
	if pivot = T(in.low + (in.high-in.low)*share); !in.even || len(x) > maxInterpolated || pivot*0 != 0 {
		pivot = s.sample(x, spare, share, in.patience)
	}
	if float64(pivot) <= in.low {
		pivot = neighbour(T(in.low), T(in.high))
	}
	return pivot, share
}

// neighbour returns the next value after x in the direction of another.
func neighbour[T Float](x, toward T) T {
	if sizeOf[T]() == 4 {
		return T(math.Nextafter32(float32(x), float32(toward)))
	}
	return T(math.Nextafter(float64(x), float64(toward)))
}

// sample estimates a quantile of x.
func (s *sorter[T]) sample(x, spare []T, share float64, salt int) T {
	sample := spare[:min(max(len(x)/256, 2*s.lanes), s.leaf)]
	stride := len(x) / len(sample)
	for i := range sample {
		// The golden ratio's multiples keep the sample out of step with any period in x.
		sample[i] = x[i*stride+int(uint64(uint32(i+salt)*0x9e3779b9)*uint64(stride)>>32)]
	}
	s.network(sample, sample)
	return sample[int(share*float64(len(sample)))]
}

// around returns the intervals on both sides of a pivot that had below values below it, and aimed for aim.
func around[T Float](in interval, pivot T, below int, aim float64) (left, right interval) {
	high := float64(pivot)
	if in.even = math.Abs(float64(below)-aim) < aim/2; !in.even {
		in.patience--
	}
	// Only an interval that has shrunk to nearly nothing needs its exact bound, to end a range of equal values.
	if middle := T(in.low/2 + high/2); middle == pivot || float64(middle) == in.low {
		high = float64(neighbour(pivot, T(in.low)))
	}
	return interval{in.low, high, in.even, in.patience}, interval{float64(pivot), in.high, in.even, in.patience}
}
