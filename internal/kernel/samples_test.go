package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestColumnsHaveTheBitsOfRows(t *testing.T) {
	for range Levels {
		for _, size := range [][2]int{{1, 1}, {15, 9}, {16, 8}, {49, 3}, {307, 61}} {
			testColumnsAgainstRows[float32](t, size[0], size[1])
			testColumnsAgainstRows[float64](t, size[0], size[1])
		}
	}
}

func testColumnsAgainstRows[T Float](t *testing.T, rows, cols int) {
	rng := rand.New(rand.NewPCG(1, 2))
	x, got, centres, scales := make([]T, rows*cols), make([]T, rows*cols), make([]float64, cols), make([]float64, cols)
	for at := range x {
		x[at], centres[at%cols], scales[at%cols] = T(rng.NormFloat64()), rng.Float64(), rng.Float64()
	}
	moments := ColumnMoments(x, centres, scales)
	ColumnAffine(got, x, centres, scales)
	column := func(m []T, j int) []T {
		values := make([]T, rows)
		Copy(MatrixOf(values, rows, 1), MatrixOf(m, rows, cols).Slice(0, rows, j, j+1))
		return values
	}
	for j := range cols {
		want := column(x, j)
		if m := MomentsOf(want, centres[j], scales[j]); moments[j] != m {
			t.Fatalf("%v, %d x %d, column %d: got %v, want %v", level, rows, cols, j, moments[j], m)
		}
		if Affine(want, centres[j], scales[j]); !slices.Equal(column(got, j), want) {
			t.Fatalf("%v, %d x %d: column %d is scaled otherwise", level, rows, cols, j)
		}
	}
}
