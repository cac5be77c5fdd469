package diagram

import (
	"cmp"
	"math"
	"slices"
)

// Ranked is a diagram as [Bottleneck] and [Wasserstein] take it.
type Ranked struct {
	// bars holds the finite ones, longest first.
	bars Diagram
	// essential holds the births of the infinite ones, ascending.
	essential []float64
}

// Rank prepares d for matching.
func Rank(d Diagram) Ranked {
	r := Ranked{bars: d.finite()}
	slices.SortFunc(r.bars, func(a, b Bar) int {
		if order := cmp.Compare(b.Persistence(), a.Persistence()); order != 0 {
			return order
		}
		return a.Compare(b)
	})
	for _, b := range d {
		if b.infinite() {
			r.essential = append(r.essential, b.Birth)
		}
	}
	slices.Sort(r.essential)
	return r
}

// essentialCosts matches the infinite bars in order of birth, which is best under every norm.
func essentialCosts(a, b Ranked) []float64 {
	if len(a.essential) != len(b.essential) {
		return []float64{math.Inf(1)}
	}
	costs := make([]float64, len(a.essential))
	for i, birth := range a.essential {
		costs[i] = math.Abs(birth - b.essential[i])
	}
	return costs
}
