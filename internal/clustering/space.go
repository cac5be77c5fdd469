// Package clustering groups items of which only the distances are known.
//
// Lloyd's algorithm needs no coordinates: an item's squared distance to a centroid follows from its squared distances
// to the cluster's members. So long vectors are read once, for their distances, however many trials follow.
package clustering

import (
	"fmt"
	"math"
	"math/rand/v2"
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

// Trial is the outcome of one start.
type Trial struct {
	// Assignments gives each item's cluster. Clusters are numbered from 0 in the order of their first items.
	Assignments []int
	// Inertia is the sum over items of the squared distance to the centroid, or of the distance to the medoid.
	Inertia float64
}

// Cluster runs one trial from k randomly chosen items: k-means on vectors, and k-medoids otherwise.
func (s Space) Cluster(k int, rng *rand.Rand) (Trial, error) {
	start, err := s.Start(k, rng)
	if err != nil {
		return Trial{}, err
	}
	if s.Euclidean {
		return s.Lloyd(start), nil
	}
	return s.PAM(start), nil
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

// Start draws k items, no two of them identical. It fails if there are not that many.
func (s Space) Start(k int, rng *rand.Rand) ([]int, error) {
	if k < 1 {
		return nil, fmt.Errorf("cannot make %d clusters", k)
	}
	var start []int
draw:
	for _, i := range rng.Perm(s.N) {
		for _, chosen := range start {
			if s.row(i)[chosen] == 0 {
				continue draw
			}
		}
		if start = append(start, i); len(start) == k {
			return start, nil
		}
	}
	if len(start) < s.N {
		return nil, fmt.Errorf("cannot make %d clusters: of the %d members, only %d are distinct", k, s.N, len(start))
	}
	return nil, fmt.Errorf("cannot make %d clusters of %d members", k, s.N)
}

// Best returns the index of the first trial with the least inertia.
func Best(trials []Trial) int {
	best := 0
	for i, t := range trials {
		if t.Inertia < trials[best].Inertia {
			best = i
		}
	}
	return best
}

// Number replaces each value with a number from 0, given in the order of first appearance, and counts the distinct values.
func Number[T comparable](values []T) (numbers []int, distinct int) {
	seen := map[T]int{}
	numbers = make([]int, len(values))
	for i, value := range values {
		if _, ok := seen[value]; !ok {
			seen[value] = len(seen)
		}
		numbers[i] = seen[value]
	}
	return numbers, len(seen)
}

// Members lists the items of each cluster, ascending.
func Members(assignments []int) [][]int {
	var members [][]int
	for i, c := range assignments {
		for len(members) <= c {
			members = append(members, nil)
		}
		members[c] = append(members[c], i)
	}
	return members
}

// Pick returns the values at the given positions.
func Pick[T any, I int | int32](values []T, items []I) []T {
	picked := make([]T, len(items))
	for at, i := range items {
		picked[at] = values[i]
	}
	return picked
}
