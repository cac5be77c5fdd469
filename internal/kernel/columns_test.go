package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestColumnsSortAndMerge(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var c Columns
	for _, n := range append(rng.Perm(70), 513, 660) {
		mixed, valley, sorted := make([]Octet, n), make([]Octet, n), make([]Octet, n)
		var gaps Octet
		for k := range gaps {
			column := make([]float64, n)
			for i := range column {
				column[i] = math.Round(rng.NormFloat64()*float64(1+k*k*k)) / 7
			}
			ascending, bitonic, turn := slices.Sorted(slices.Values(column)), slices.Clone(column), rng.IntN(n+1)
			slices.Sort(bitonic[:turn])
			slices.Reverse(bitonic[:turn])
			slices.Sort(bitonic[turn:])
			for i := range column {
				mixed[i][k], valley[i][k], sorted[i][k] = column[i], bitonic[i], ascending[i]
				gaps[k] += math.Abs(column[i] - ascending[i])
			}
		}
		for level := range Levels {
			c.Resize(n)
			copy(c.Rows, mixed)
			if c.Sort(); !slices.Equal(c.Rows, sorted) {
				t.Fatalf("%v: %d rows are not sorted", level, n)
			}
			copy(c.Rows, valley)
			if c.Merge(); !slices.Equal(c.Rows, sorted) {
				t.Fatalf("%v: %d rows are not merged", level, n)
			}
			if got := ColumnDistances(mixed, sorted); got != gaps {
				t.Fatalf("%v: the distances of %d rows are %v, want %v", level, n, got, gaps)
			}
		}
	}
}
