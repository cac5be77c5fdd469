// Package clustering groups items of which only the distances are known.
//
// Lloyd's algorithm needs no coordinates: an item's squared distance to a centroid follows from its squared distances
// to the cluster's members. So long vectors are read once, for their distances, however many trials follow.
package clustering

import (
	"math"
	"slices"
)

// Space holds items by what it costs to represent one by another. It is safe for concurrent use.
type Space struct {
	// N is the number of items.
	N int
	// Euclidean says that the items are vectors, whose clusters have centroids. Other clusters have medoids.
	Euclidean bool
	// Costs is N x N, symmetric and zero on the diagonal: squared distances if the items are vectors, or else distances.
	Costs []float64
}

// FromDistances returns the space of n items with the given distances, which it keeps.
func FromDistances(n int, distances []float64) Space { return Space{N: n, Costs: distances} }

func (s Space) row(i int) []float64 { return s.Costs[i*s.N : (i+1)*s.N] }

// Distance returns the distance between two items.
func (s Space) Distance(i, j int) float64 {
	if s.Euclidean {
		return math.Sqrt(s.Costs[i*s.N+j])
	}
	return s.Costs[i*s.N+j]
}

// Squared returns the N x N squared distances, which must not be changed.
func (s Space) Squared() []float64 {
	if s.Euclidean {
		return s.Costs
	}
	squared := make([]float64, len(s.Costs))
	for i, d := range s.Costs {
		squared[i] = d * d
	}
	return squared
}

// Subset returns the space of the given items, in their order.
func (s Space) Subset(items []int) Space {
	subset := Space{N: len(items), Euclidean: s.Euclidean, Costs: make([]float64, 0, len(items)*len(items))}
	for _, i := range items {
		costs := s.row(i)
		for _, j := range items {
			subset.Costs = append(subset.Costs, costs[j])
		}
	}
	return subset
}

// Distinct counts the items that are identical to no earlier one.
func (s Space) Distinct() (count int) {
	for i := range s.N {
		if !slices.Contains(s.row(i)[:i], 0) {
			count++
		}
	}
	return count
}
