package diagram

import "math"

// Norm is the order of a norm: at least 1, or infinity.
type Norm float64

// Sup is the norm that takes the largest magnitude.
var Sup = Norm(math.Inf(1))

// between returns the distance between two bars, as points of the plane.
func (n Norm) between(a, b Bar) float64 {
	x, y := math.Abs(a.Birth-b.Birth), math.Abs(a.Death-b.Death)
	long := max(x, y)
	switch {
	case n > math.MaxFloat64 || long == 0:
		return long
	case n == 1:
		return x + y
	case n == 2 && long > 1e-150 && long < 1e150:
		return math.Sqrt(x*x + y*y)
	default:
		return long * math.Pow(1+n.power(min(x, y)/long), 1/float64(n))
	}
}

// toDiagonal returns each bar's distance to the nearest bar of no length.
func (n Norm) toDiagonal(bars Diagram) []float64 {
	distances, slope := make([]float64, len(bars)), n.between(Bar{0, 1}, Bar{0.5, 0.5})
	for i, b := range bars {
		distances[i] = slope * b.Persistence()
	}
	return distances
}

func (n Norm) power(x float64) float64 {
	switch n {
	case 1:
		return x
	case 2:
		return x * x
	default:
		return math.Pow(x, float64(n))
	}
}

// of returns the norm of costs, none of which is negative. It neither overflows nor underflows.
func (n Norm) of(costs []float64) float64 {
	var largest, sum float64
	for _, c := range costs {
		largest = max(largest, c)
	}
	if n == Sup || largest == 0 || math.IsInf(largest, 1) {
		return largest
	}
	if n == 1 {
		largest = 1
	}
	for _, c := range costs {
		sum += n.power(c / largest)
	}
	return largest * math.Pow(sum, 1/float64(n))
}
