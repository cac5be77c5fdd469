package clustering

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// maxRounds ends a trial that rounding keeps from settling.
const maxRounds = 300

// Lloyd runs k-means from centroids at the given distinct items, until no item moves.
// A tie goes to the earlier centroid, and an emptied cluster takes the item farthest from its own.
func (s Space) Lloyd(start []int) Trial {
	k := len(start)
	// sums[c][i] is item i's cost to all members of c. Only a move changes it, and late rounds make few.
	sums := make([][]float64, k)
	sizes, spreads := make([]float64, k), make([]float64, k)
	for c, item := range start {
		sums[c], sizes[c] = slices.Clone(s.row(item)), 1
	}
	assignments, next := slices.Repeat([]int{-1}, s.N), make([]int, s.N)
	for c, item := range start {
		assignments[item] = c
	}
	costs := make([]float64, s.N)
	for range maxRounds {
		for i := range costs {
			costs[i] = math.Inf(1)
		}
		for c := range k {
			share, spread := 1/sizes[c], spreads[c]
			for i, sum := range sums[c] {
				if cost := sum*share - spread; cost < costs[i] {
					costs[i], next[i] = cost, c
				}
			}
		}
		if Reseed(next, costs, k); slices.Equal(next, assignments) {
			break
		}
		for i, to := range next {
			if from := assignments[i]; from != to {
				if from >= 0 {
					floats.Sub(sums[from], s.row(i))
					sizes[from]--
				}
				floats.Add(sums[to], s.row(i))
				sizes[to]++
				assignments[i] = to
			}
		}
		clear(spreads)
		for i, c := range assignments {
			spreads[c] += sums[c][i] / (2 * sizes[c] * sizes[c])
		}
	}
	return s.trial(assignments)
}

// Reseed gives each empty one of k clusters the item that costs most where it is, of those that are not alone there.
func Reseed(assignments []int, costs []float64, k int) {
	sizes := make([]int, k)
	for _, c := range assignments {
		sizes[c]++
	}
	for empty := range k {
		if sizes[empty] > 0 {
			continue
		}
		farthest := -1
		for i, c := range assignments {
			if sizes[c] > 1 && (farthest < 0 || costs[i] > costs[farthest]) {
				farthest = i
			}
		}
		sizes[assignments[farthest]]--
		assignments[farthest], sizes[empty] = empty, 1
	}
}
