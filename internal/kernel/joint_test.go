package kernel

import (
	"math/rand/v2"
	"testing"
)

func TestJointCounts(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, samples := range []int{0, 1, 63, 64, 65, 1000} {
		a, b := make([]BinWord, (samples+63)/64), make([]BinWord, (samples+63)/64)
		var want [Bins * Bins]uint64
		for s := range samples {
			i, j := rng.IntN(Bins), rng.IntN(Bins)
			a[s/64][i] |= 1 << (s % 64)
			b[s/64][j] |= 1 << (s % 64)
			want[i*Bins+j]++
		}
		for level := range Levels {
			got := [Bins * Bins]uint64{7, 7, 7}
			if JointCounts(&got, a, b); got != want {
				t.Errorf("%v, %d samples: got %v, want %v", level, samples, got, want)
			}
		}
	}
}
