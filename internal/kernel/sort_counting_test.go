package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSortDenseValues(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, first := range []float32{0, 0.999, -1, math.MaxFloat32 / 1.1} {
		for _, span := range []uint32{2, 33, 5000, 70_000, 600_000} {
			x := make([]float32, 140_001)
			for i := range x {
				x[i] = math.Float32frombits(math.Float32bits(first) + rng.Uint32N(span))
			}
			want := slices.Sorted(slices.Values(x))
			for level := range Levels {
				got := slices.Clone(x)
				if Sort(got); !slices.Equal(got, want) {
					t.Errorf("%v: %d numbers from %v are not sorted", level, span, first)
				}
			}
		}
	}
}
