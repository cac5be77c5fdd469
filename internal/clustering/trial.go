package clustering

import (
	"fmt"
	"math/rand/v2"
)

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

// trial measures a partition afresh, so that equal partitions have equal inertia however they were reached.
func (s Space) trial(assignments []int) Trial {
	var t Trial
	t.Assignments, _ = Number(assignments)
	for _, members := range Members(t.Assignments) {
		t.Inertia += s.Inertia(members)
	}
	return t
}
