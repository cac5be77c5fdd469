package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestWithinGroups(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, size := range [][3]int{{3, 2, 1}, {41, 2, Labellings}, {70, 5, 37}, {600, 290, Labellings}} {
		n, groups, count := size[0], size[1], size[2]
		w := WithinGroups{Weights: MatrixOf(make([]float64, n*n), n, n), Sizes: make([]int, groups)}
		labels := make([]int, n)
		for i := range n {
			labels[i] = i % groups
			w.Sizes[labels[i]]++
			for j := range i { // whole numbers, so that every order of summing is exact
				w.Weights.Row(j)[i] = float64(rng.IntN(1000))
			}
		}
		Mirror(w.Weights)
		var labellings [][]int
		var want [Labellings]float64
		for l := range count {
			rng.Shuffle(n, func(i, j int) { labels[i], labels[j] = labels[j], labels[i] })
			labellings = append(labellings, slices.Clone(labels))
			for at, weight := range w.Weights.Data {
				if labels[at/n] == labels[at%n] {
					want[l] += weight / 2
				}
			}
		}
		for level := range Levels {
			if got := w.Sums(labellings); got != want {
				t.Errorf("%v, %d items in %d groups: got %v, want %v", level, n, groups, got, want)
			}
		}
	}
}
