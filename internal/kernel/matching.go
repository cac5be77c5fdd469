package kernel

import "math"

//go:generate go run ./gen -family matching -out matching_amd64.s -stubs matching_stubs_amd64.go -pkg kernel

// MatchingStep must divide the length of the slices that [Relax] and [PlaneDistances] write.
const MatchingStep = 16

// Relax is one step of Dijkstra's search in an assignment problem. It lowers each lengths[j] to
// costs[j] + prices[j] + offset, if that is less, and returns the first of the least lengths. No sum may be NaN.
func Relax(lengths, costs, prices []float64, offset float64) (index int, least float64) {
	n := matchingLength(lengths)
	costs, prices = costs[:n], prices[:n]
	switch {
	case n > 0 && level == AVX512:
		return relaxAVX512F64(&lengths[0], &costs[0], &prices[0], n, offset)
	case n > 0 && level == AVX2:
		return relaxAVX2F64(&lengths[0], &costs[0], &prices[0], n, offset)
	}
	least = math.Inf(1)
	for j, cost := range costs {
		if lengths[j] = min(lengths[j], cost+prices[j]+offset); lengths[j] < least {
			index, least = j, lengths[j]
		}
	}
	return index, least
}

// PlaneDistances sets dst[j] to the Euclidean distance from (x, y) to (xs[j], ys[j]).
func PlaneDistances(dst, xs, ys []float64, x, y float64) {
	n := matchingLength(dst)
	xs, ys = xs[:n], ys[:n]
	switch {
	case n > 0 && level == AVX512:
		planeDistancesAVX512F64(&dst[0], &xs[0], &ys[0], n, x, y)
	case n > 0 && level == AVX2:
		planeDistancesAVX2F64(&dst[0], &xs[0], &ys[0], n, x, y)
	default:
		for j := range dst {
			dx, dy := x-xs[j], y-ys[j]
			dst[j] = math.Sqrt(float64(dx*dx) + float64(dy*dy))
		}
	}
}

func matchingLength(s []float64) int {
	if len(s)%MatchingStep != 0 {
		panic("kernel: the length is not a multiple of MatchingStep")
	}
	return len(s)
}
