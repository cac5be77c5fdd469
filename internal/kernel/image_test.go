package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/connectome/connectome/internal/kernel/winograd"
)

func TestImageLevelsAgree(t *testing.T) {
	for _, n := range []int{1, 8, 16, 21, 45} {
		for transform := range winograd.Transforms {
			checkLevelsAgree(t, "Winograd", []int{50 * n, 50 * n}, func(o [][]float32) {
				Winograd(transform, Grid{o[0], n, 7 * n}, Grid{o[1], 8 * n, n}, n)
			})
		}
		checkLevelsAgree(t, "MaxPool", []int{2 * n, 2 * n, 2 * n, 2 * n, n, n}, func(o [][]float32) {
			MaxPool(o[4], o[2], o[3])
			MaxPoolBackward(o[0], o[1], o[2], o[3], o[4], o[5])
		})
	}
}

func TestWinogradCorrelates(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	patch, filter := randomFloats(random, 36), randomFloats(random, 9)
	u, v, tile := make([]float32, 36), make([]float32, 36), make([]float32, 16)
	Winograd(winograd.Filter, Grid{u, 6, 1}, Grid{filter, 3, 1}, 1)
	Winograd(winograd.Input, Grid{v, 6, 1}, Grid{patch, 6, 1}, 1)
	for i := range u {
		u[i] *= v[i]
	}
	Winograd(winograd.Output, Grid{tile, 4, 1}, Grid{u, 6, 1}, 1)
	for i, got := range tile {
		var want float32
		for k, tap := range filter {
			want += tap * patch[(i/4+k/3)*6+i%4+k%3]
		}
		if !(math.Abs(float64(got-want)) <= 1e-5) {
			t.Errorf("pixel %d is %g, want %g", i, got, want)
		}
	}
}

func TestMaxPoolGivesTiesToTheFirst(t *testing.T) {
	for level := range Levels {
		d := make([]float32, 4)
		MaxPoolBackward(d[:2], d[2:], []float32{1, 3}, []float32{3, 3}, []float32{3}, []float32{7})
		if !slices.Equal(d, []float32{0, 7, 0, 0}) {
			t.Errorf("%v: got %v", level, d)
		}
	}
}
