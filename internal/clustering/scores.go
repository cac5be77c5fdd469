package clustering

import (
	"math"
	"slices"
)

// contingency counts the items of each class (column) in each cluster (row).
func contingency[T comparable](assignments []int, labels []T) [][]int {
	classes, count := Number(labels)
	var counts [][]int
	for _, members := range Members(assignments) {
		row := make([]int, count)
		for _, i := range members {
			row[classes[i]]++
		}
		counts = append(counts, row)
	}
	return counts
}

// Purity returns the sum over clusters of the largest class in each, over the number of items.
func Purity[T comparable](assignments []int, labels []T) float64 {
	sum := 0
	for _, row := range contingency(assignments, labels) {
		sum += slices.Max(row)
	}
	return float64(sum) / float64(len(assignments))
}

// AdjustedRand returns the agreement of two partitions over pairs of items: 1 if they are equal, and 0 by chance.
func AdjustedRand[T comparable](assignments []int, labels []T) float64 {
	pairs := func(n int) float64 { return float64(n) * float64(n-1) / 2 }
	counts := contingency(assignments, labels)
	var inBoth, inCluster, inClass float64
	classSizes := make([]int, len(counts[0]))
	for _, row := range counts {
		size := 0
		for class, n := range row {
			inBoth += pairs(n)
			classSizes[class] += n
			size += n
		}
		inCluster += pairs(size)
	}
	for _, size := range classSizes {
		inClass += pairs(size)
	}
	if 2*inBoth == inCluster+inClass {
		return 1
	}
	chance := inCluster * inClass / pairs(len(assignments))
	return (inBoth - chance) / ((inCluster+inClass)/2 - chance)
}

// Silhouettes returns (b-a)/max(a,b) for each item, where a is its mean distance to the rest of its cluster and b the
// least mean distance to another cluster. It is 0 for an item that is alone, and for all if there is one cluster.
func (s Space) Silhouettes(assignments []int) []float64 {
	members := Members(assignments)
	silhouettes, sums := make([]float64, s.N), make([]float64, len(members))
	for i, own := range assignments {
		if len(members) == 1 || len(members[own]) == 1 {
			continue
		}
		clear(sums)
		for j, c := range assignments {
			sums[c] += s.Distance(i, j)
		}
		a, b := sums[own]/float64(len(members[own])-1), math.Inf(1)
		for c, sum := range sums {
			if c != own {
				b = min(b, sum/float64(len(members[c])))
			}
		}
		if a != b {
			silhouettes[i] = (b - a) / max(a, b)
		}
	}
	return silhouettes
}
