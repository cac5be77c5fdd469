package design

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/combin"
)

// Labellings returns how many distinct labellings there are: exactly as far as anyone would enumerate, and perhaps +Inf.
func (l Layout) Labellings() float64 {
	var logarithm float64
	for _, units := range l.strata {
		sizes, left := make([]float64, l.Groups), float64(len(units))
		for _, u := range units {
			sizes[l.Labels[u]]++
		}
		for _, size := range sizes {
			logarithm += combin.LogGeneralizedBinomial(left, size)
			left -= size
		}
	}
	return math.Round(math.Exp(logarithm))
}

// Shuffle draws a labelling.
func (l Layout) Shuffle(labels []int, rng *rand.Rand) {
	for _, units := range l.strata {
		for i := len(units) - 1; i > 0; i-- {
			a, b := units[i], units[rng.IntN(i+1)]
			labels[a], labels[b] = labels[b], labels[a]
		}
	}
}

// Advance steps to the next labelling. They form one cycle, like the readings of an odometer whose wheels are the strata.
func (l Layout) Advance(labels []int) {
	for _, units := range l.strata {
		swap := func(i, j int) { labels[units[i]], labels[units[j]] = labels[units[j]], labels[units[i]] }
		tail := len(units) - 1
		for tail > 0 && labels[units[tail-1]] >= labels[units[tail]] {
			tail--
		}
		for i, j := tail, len(units)-1; i < j; i, j = i+1, j-1 {
			swap(i, j)
		}
		if tail > 0 {
			pivot := labels[units[tail-1]]
			swap(tail-1, tail+slices.IndexFunc(units[tail:], func(u int) bool { return labels[u] > pivot }))
			return
		}
	}
}
