package clustering

import (
	"gonum.org/v1/gonum/floats"
)

// Inertia returns the cost of representing the items by their centroid, or by their medoid.
func (s Space) Inertia(items []int) float64 {
	if !s.Euclidean {
		_, cost := s.Medoid(items)
		return cost
	}
	var sum float64
	for at, i := range items {
		sum += s.costTo(i, items[:at])
	}
	return sum / float64(len(items))
}

// Variance returns the items' mean squared distance to their centroid, or to their medoid.
func (s Space) Variance(items []int) float64 {
	if s.Euclidean {
		return s.Inertia(items) / float64(len(items))
	}
	medoid, _ := s.Medoid(items)
	distances := Pick(s.row(medoid), items)
	return floats.Dot(distances, distances) / float64(len(items))
}

// Medoid returns the first of the items with the least total cost to them all, and that cost.
func (s Space) Medoid(items []int) (medoid int, cost float64) {
	for at, i := range items {
		if sum := s.costTo(i, items); at == 0 || sum < cost {
			medoid, cost = i, sum
		}
	}
	return medoid, cost
}

func (s Space) costTo(i int, items []int) (sum float64) {
	costs := s.row(i)
	for _, j := range items {
		sum += costs[j]
	}
	return sum
}
