package clustering

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// PAM runs k-medoids from the given distinct items. Each round makes the one swap of a medoid for another item that
// lowers the total cost most, until none does. All k swaps for an item are priced in one pass over its row.
func (s Space) PAM(start []int) Trial {
	medoids := slices.Clone(start)
	assignments := make([]int, s.N)
	nearest, second := make([]float64, s.N), make([]float64, s.N)
	losses := make([]float64, len(medoids))
	for {
		s.assignToMedoids(medoids, assignments, nearest, second)
		// A gain within rounding is none: it could be undone by the next swap, for ever.
		best, leaving, entering := -1e-12*floats.Sum(nearest), -1, -1
		for candidate := range s.N {
			if nearest[candidate] == 0 {
				continue
			}
			var gain float64
			clear(losses)
			for i, cost := range s.row(candidate) {
				if cost < nearest[i] {
					gain += nearest[i] - cost
				} else {
					losses[assignments[i]] += min(cost, second[i]) - nearest[i]
				}
			}
			if c := floats.MinIdx(losses); losses[c]-gain < best {
				best, leaving, entering = losses[c]-gain, c, candidate
			}
		}
		if leaving < 0 {
			return s.trial(assignments)
		}
		medoids[leaving] = entering
	}
}

// assignToMedoids finds each item's nearest medoid, and its costs to the nearest two.
func (s Space) assignToMedoids(medoids, assignments []int, nearest, second []float64) {
	for i := range s.N {
		nearest[i], second[i] = math.Inf(1), math.Inf(1)
	}
	for c, medoid := range medoids {
		for i, cost := range s.row(medoid) {
			if cost < nearest[i] {
				assignments[i], nearest[i], second[i] = c, cost, nearest[i]
			} else if cost < second[i] {
				second[i] = cost
			}
		}
	}
}
