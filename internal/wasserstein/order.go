package wasserstein

import (
	"math"

	"github.com/connectome/connectome/internal/kernel"
)

// Order is the p of a p-norm: at least 1, or infinity.
//
// A norm is gathered from partial norms. That of order 2 is a sum of squares. Any other is a norm itself, so that high
// powers neither overflow nor vanish.
type Order float64

// Join returns the partial norm of two disjoint sets of terms.
func (p Order) Join(a, b float64) float64 {
	if norm, ok := p.kernelNorm(); ok {
		return norm.Join(a, b)
	}
	small, large := min(a, b), max(a, b)
	if small == 0 {
		return large
	}
	return large * math.Exp(math.Log1p(p.power(small/large))/float64(p))
}

// Norm returns the norm that a partial one stands for.
func (p Order) Norm(partial float64) float64 {
	if p == 2 {
		return math.Sqrt(partial)
	}
	return partial
}

// mean turns the partial norm of a sum of powers into that of their mean.
func (p Order) mean(partial float64, count int64) float64 {
	if p == 2 {
		return partial / float64(count)
	}
	return partial / p.root(float64(count))
}

func (p Order) kernelNorm() (kernel.Norm, bool) {
	switch p {
	case 1:
		return kernel.SumOfMagnitudes, true
	case 2:
		return kernel.SumOfSquares, true
	default:
		return kernel.GreatestMagnitude, math.IsInf(float64(p), 1)
	}
}

func (p Order) root(x float64) float64 {
	if p == 2 {
		return math.Sqrt(x)
	}
	return math.Pow(x, 1/float64(p))
}

// power returns x to the p, for x in [0, 1].
func (p Order) power(x float64) float64 {
	if p > 64 || p != Order(int(p)) {
		return math.Exp(float64(p) * math.Log(x))
	}
	result := 1.0
	for n := int(p); n > 0; n, x = n/2, x*x {
		if n%2 == 1 {
			result *= x
		}
	}
	return result
}

// differences is [kernel.Differences] for any order.
func (p Order) differences(dst, a, b kernel.Matrix[float64]) {
	if norm, ok := p.kernelNorm(); ok {
		kernel.Differences(dst, a, b, norm)
		return
	}
	for i := range a.Rows {
		for j := range b.Rows {
			x, y := a.Row(i), b.Row(j)
			var greatest, sum float64
			for k := range x {
				greatest = max(greatest, math.Abs(x[k]-y[k]))
			}
			for k := 0; k < len(x) && greatest > 0; k++ {
				sum += p.power(math.Abs(x[k]-y[k]) / greatest)
			}
			dst.Row(i)[j] = p.Join(dst.Row(i)[j], greatest*p.root(sum))
		}
	}
}
