package kernel

import "math"

// AddGaussian adds height * exp(-(x[i] - centre)^2 / (2 * deviation^2)) to each sums[i].
// The exponential never falls below 2^-60.
func AddGaussian(sums, x []float32, centre, deviation, height float32) {
	n, exponent := len(sums), -math.Log2E/(2*deviation*deviation)
	if k := lanewiseFor[float32](); k != nil {
		k.addGaussian(n, firstOf(sums, n), firstOf(x, n), centre, exponent, height)
		return
	}
	for i := range sums {
		offset := x[i] - centre
		sums[i] += height * float32(math.Exp(math.Ln2*float64(max(offset*offset*exponent, -60))))
	}
}
