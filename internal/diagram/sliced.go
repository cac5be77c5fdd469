package diagram

import (
	"math"
	"slices"

	"github.com/connectome/connectome/internal/kernel"
)

const directions = 50

// SlicesMemory returns the bytes in the [Slices] of that many bars.
func SlicesMemory(bars int) int64 { return directions * 2 * 8 * int64(bars+1) }

// Slices is a diagram's projections on 50 directions, at the angles pi/2 + i*pi/50.
type Slices struct {
	bars int
	// keys has two ascending runs for each direction, each ended by the greatest key: that of the bars, and that of
	// their nearest points on the diagonal.
	keys []int64
}

// Slice prepares d for [Slices.Distance].
func Slice(d Diagram) Slices {
	bars := d.finite()
	s := Slices{len(bars), make([]int64, directions*2*(len(bars)+1))}
	midpoints, projections := make([]float64, len(bars)), make([]float64, len(bars))
	for i, b := range bars {
		midpoints[i] = b.midpoint()
	}
	kernel.Sort(midpoints)
	for direction := range directions {
		sin, cos := math.Sincos(math.Pi/2 + float64(direction)*math.Pi/directions)
		for i, b := range bars {
			projections[i] = b.Birth*cos + b.Death*sin
		}
		kernel.Sort(projections)
		own, diagonal := s.runs(direction)
		for i, x := range projections {
			own[i], diagonal[i] = key(x), key(midpoints[i]*(cos+sin))
		}
		if cos+sin < 0 {
			slices.Reverse(diagonal[:len(bars)])
		}
		own[len(bars)], diagonal[len(bars)] = math.MaxInt64, math.MaxInt64
	}
	return s
}

func (s Slices) runs(direction int) (own, diagonal []int64) {
	n := s.bars + 1
	return s.keys[2*direction*n:][:n], s.keys[(2*direction+1)*n:][:n]
}

// Distance returns the sliced Wasserstein distance: each diagram is joined with the other's nearest points on the
// diagonal, and the 1-norm between their sorted projections is averaged over the directions.
func (s Slices) Distance(other Slices) float64 {
	var sum float64
	for direction := range directions {
		a, aDiagonal := s.runs(direction)
		b, bDiagonal := other.runs(direction)
		sum += mergedDistance(a, bDiagonal, b, aDiagonal)
	}
	return sum / directions
}

// mergedDistance returns the 1-norm between the merge of a with b and that of c with d. It compiles without branches.
func mergedDistance(a, b, c, d []int64) (sum float64) {
	var i, j int
	for rank := range len(a) + len(b) - 2 {
		x, otherX, y, otherY := a[i], b[rank-i], c[j], d[rank-j]
		i += oneIf(x < otherX)
		j += oneIf(y < otherY)
		sum += math.Abs(value(min(x, otherX)) - value(min(y, otherY)))
	}
	return sum
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// key maps floats to integers in the same order. A merge waits on each comparison, and that of integers takes half as long.
func key(x float64) int64 { return flipNegative(int64(math.Float64bits(x))) }

func value(key int64) float64 { return math.Float64frombits(uint64(flipNegative(key))) }

func flipNegative(bits int64) int64 { return bits ^ int64(uint64(bits>>63)>>1) }
