package rank

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"github.com/connectome/connectome/internal/seed"
)

func TestOrderIsThatOfAStableSort(t *testing.T) {
	rng := seed.Rand(1)
	draws := map[string]func() float64{
		"normal":    rng.NormFloat64,
		"tied":      func() float64 { return float64(rng.IntN(7) - 3) },
		"last bits": func() float64 { return float64(2*rng.IntN(2)-1) * (1 + float64(rng.IntN(900))*0x1p-52) },
		"zeros":     func() float64 { return math.Copysign(float64(rng.IntN(3))*5e-324, rng.NormFloat64()) },
		"largest":   func() float64 { return math.Copysign(math.MaxFloat64, rng.NormFloat64()) },
	}
	var sorter Sorter[float64]
	for name, draw := range draws {
		for _, n := range []int{0, 1, 2, 255, 256, 3000} {
			values, want := make([]float64, n), make([]int, n)
			for i := range values {
				values[i], want[i] = draw(), i
			}
			slices.SortStableFunc(want, func(i, j int) int { return cmp.Compare(values[i], values[j]) })
			if !slices.Equal(sorter.Order(values), want) {
				t.Errorf("%d %s values are out of order", n, name)
			}
		}
	}
}

func TestMidranks(t *testing.T) {
	values := []float32{3, 0, -1, 0, 3, 3, 8}
	new(Sorter[float32]).Midranks(values)
	if want := []float32{5, 2.5, 1, 2.5, 5, 5, 7}; !slices.Equal(values, want) {
		t.Errorf("got %v, want %v", values, want)
	}
}
