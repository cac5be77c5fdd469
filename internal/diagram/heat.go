package diagram

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// heatWidth is 8s, for the paper's s = 0.4.
const heatWidth = 8 * 0.4

// heatTerms is where the kernel's power series are cut. Within [0, 1] the terms left out are below 1e-24 of the first.
const heatTerms = 18

// Heat is a diagram under the heat kernel of Reininghaus, Huber, Bauer and Kwitt:
//
//	k(A, B) = sum over p in A and q in B of (exp(-|p-q|²/8s) - exp(-|p-q'|²/8s)) / (8*pi*s)
//
// where q' is q mirrored in the diagonal. It is not safe for concurrent use.
type Heat struct {
	bars Diagram
	// features is a vector whose inner products are k, or nil if a bar lies outside [0, 1].
	features []float64
	// own is k of the diagram with itself, which only such bars need. It is 0 until then.
	own float64
}

// Diffuse prepares d for [Heat.Distance].
func Diffuse(d Diagram) *Heat {
	h := &Heat{bars: d.finite()}
	if !slices.ContainsFunc(h.bars, func(b Bar) bool { return b.Birth < 0 || b.Death > 1 }) {
		h.features = heatFeatures(h.bars)
	}
	return h
}

// heatFeatures expands the kernel. With u along the diagonal and v across it, in units of sqrt(4s), a pair of bars gives
//
//	exp(-(u²+v²)/2) * exp(-(u'²+v'²)/2) * exp(uu') * 2*sinh(vv')
//
// and each term of the series of exp and sinh is a function of one bar times the same function of the other.
func heatFeatures(bars Diagram) []float64 {
	var sums [heatTerms / 2][heatTerms]float64
	var along [heatTerms]float64
	unit := math.Sqrt(heatWidth)
	for _, b := range bars {
		u, v := (b.Birth+b.Death-1)/unit, b.Persistence()/unit
		power := math.Exp(-(u*u + v*v) / 2)
		for i := range along {
			along[i], power = power, power*u
		}
		power = v
		for j := range sums {
			floats.AddScaled(sums[j][:], power, along[:])
			power *= v * v
		}
	}
	factorial := func(n int) float64 { return math.Gamma(float64(n + 1)) }
	features := make([]float64, 0, len(sums)*heatTerms)
	for j := range sums {
		for i, sum := range sums[j] {
			features = append(features, sum*math.Sqrt(2/(math.Pi*heatWidth*factorial(i)*factorial(2*j+1))))
		}
	}
	return features
}

// Distance returns sqrt(k(A,A) + k(B,B) - 2k(A,B)).
func (h *Heat) Distance(ctx context.Context, other *Heat) (float64, error) {
	if h.features != nil && other.features != nil {
		return floats.Distance(h.features, other.features, 2), nil
	}
	if h.bars.compare(other.bars) > 0 {
		h, other = other, h
	}
	squared := h.ownKernel(ctx) + other.ownKernel(ctx) - 2*heatKernel(ctx, h.bars, other.bars)
	return math.Sqrt(max(squared, 0)), ctx.Err()
}

func (h *Heat) ownKernel(ctx context.Context) float64 {
	if h.own == 0 {
		h.own = heatKernel(ctx, h.bars, h.bars)
	}
	return h.own
}

// heatKernel returns k, or 0 if it is cancelled.
func heatKernel(ctx context.Context, a, b Diagram) (sum float64) {
	for _, p := range a {
		if ctx.Err() != nil {
			return 0
		}
		var row float64
		for _, q := range b {
			x, y := p.Birth-q.Birth, p.Death-q.Death
			row -= math.Exp(-(x*x+y*y)/heatWidth) * math.Expm1(-2/heatWidth*p.Persistence()*q.Persistence())
		}
		sum += row
	}
	return sum / (math.Pi * heatWidth)
}
