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

// planeKernels has, for each norm, the kernel of the distance and that of its square.
type planeKernels [normCount][2]func(dst, xs, ys *float64, n int, x, y float64)

// PlaneDistances sets dst[j] to the distance from (x, y) to (xs[j], ys[j]), or to its square.
// Under SumOfSquares the distance is Euclidean.
func PlaneDistances(dst, xs, ys []float64, x, y float64, norm Norm, squared bool) {
	n, power := matchingLength(dst), 0
	if xs, ys = xs[:n], ys[:n]; squared {
		power = 1
	}
	if k := planeAt[level][norm][power]; k != nil && n > 0 {
		k(&dst[0], &xs[0], &ys[0], n, x, y)
		return
	}
	for j := range dst {
		dx, dy := math.Abs(x-xs[j]), math.Abs(y-ys[j])
		switch d := norm.Join(dx, dy); {
		case norm == SumOfSquares && squared:
			dst[j] = float64(dx*dx) + float64(dy*dy)
		case norm == SumOfSquares:
			dst[j] = math.Sqrt(float64(dx*dx) + float64(dy*dy))
		case squared:
			dst[j] = d * d
		default:
			dst[j] = d
		}
	}
}

func matchingLength(s []float64) int {
	if len(s)%MatchingStep != 0 {
		panic("kernel: the length is not a multiple of MatchingStep")
	}
	return len(s)
}
