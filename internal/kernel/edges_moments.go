package kernel

import "math"

// sumLanes is how many running sums share a vector's terms, at every level.
const sumLanes = 16

// Moments describes values x, through d = (x - centre) * scale.
type Moments struct {
	// Sum and Squares are of d.
	Sum, Squares float64
	// Least and Greatest are of x.
	Least, Greatest float64
}

// MomentsOf sums in float64. A NaN or an infinity in x shows in the sums.
func MomentsOf[T Float](x []T, centre, scale float64) Moments {
	m := Moments{Least: math.Inf(1), Greatest: math.Inf(-1)}
	if k, whole := edgesFor[T](), len(x)/sumLanes*sumLanes; k != nil && whole > 0 {
		m.Sum, m.Squares, m.Least, m.Greatest = k.moments(address(x), whole, centre, scale)
		x = x[whole:]
	}
	return addToMoments(m, x, 1, centre, scale)
}

// addToMoments adds every step-th value of x, one by one.
func addToMoments[T Float](m Moments, x []T, step int, centre, scale float64) Moments {
	for i := 0; i < len(x); i += step {
		d := (float64(x[i]) - centre) * scale
		m.Sum += d
		m.Squares += d * d
		m.Least, m.Greatest = min(m.Least, float64(x[i])), max(m.Greatest, float64(x[i]))
	}
	return m
}

// Affine replaces each x by (x - centre) * scale, computed in float64.
func Affine[T Float](x []T, centre, scale float64) {
	if k, whole := edgesFor[T](), len(x)/sumLanes*sumLanes; k != nil && whole > 0 {
		k.affine(address(x), whole, centre, scale)
		x = x[whole:]
	}
	for i, v := range x {
		x[i] = T((float64(v) - centre) * scale)
	}
}

// Widen copies src to the start of dst.
func Widen[T Float](dst []float64, src []T) {
	dst = dst[:len(src)]
	if k, whole := edgesFor[T](), len(src)/sumLanes*sumLanes; k != nil && whole > 0 {
		k.widen(&dst[0], address(src), whole)
		dst, src = dst[whole:], src[whole:]
	}
	for i, v := range src {
		dst[i] = float64(v)
	}
}
