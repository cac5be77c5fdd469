package kernel

import (
	"math"
	"slices"
)

// Rule turns a supplied value into a weight: its magnitude if Absolute, then clamped to [Low, High].
type Rule[T Float] struct {
	Absolute  bool
	Low, High T
}

// Extremes gathers what [Weigh] meets. Its zero value has met nothing.
type Extremes[T Float] struct{ upper, lower, mismatch, least, poison [16]T }

// Magnitudes returns the greatest magnitude in src, in mirror, and of a difference between the two.
func (e *Extremes[T]) Magnitudes() (upper, lower, mismatch T) {
	return slices.Max(e.upper[:]), slices.Max(e.lower[:]), slices.Max(e.mismatch[:])
}

// Negative reports whether the rule met a negative value.
func (e *Extremes[T]) Negative() bool { return slices.Min(e.least[:]) < 0 }

// Finite reports whether every value, and every difference, was finite. If not, the other results mean nothing.
func (e *Extremes[T]) Finite() bool { return e.poison == [16]T{} }

// Weigh sets dst[i] to the rule's weight for src[i], or for mirror[i] where src[i] is zero. No weight is minus zero.
// mirror holds the same edges from a matrix's other triangle, or is src itself. dst is both, or overlaps neither.
func Weigh[T Float](dst, src, mirror []T, rule Rule[T], e *Extremes[T]) {
	dst, mirror = dst[:len(src)], mirror[:len(src)]
	if k := edgesFor[T](); k != nil && len(src) >= k.lanes {
		k.weigh(address(dst), address(src), address(mirror), len(src), rule.Absolute, float64(rule.Low), float64(rule.High), address(e.upper[:]))
		return
	}
	for i, w := range src {
		difference := magnitude(w - mirror[i])
		e.upper[0], e.lower[0] = max(e.upper[0], magnitude(w)), max(e.lower[0], magnitude(mirror[i]))
		e.mismatch[0] = max(e.mismatch[0], difference)
		e.poison[0] += difference * 0
		if w == 0 {
			w = mirror[i]
		}
		e.least[0] = min(e.least[0], w)
		if rule.Absolute {
			w = magnitude(w)
		}
		if w = min(max(w, rule.Low), rule.High); w == 0 {
			w = 0
		}
		dst[i] = w
	}
}

func magnitude[T Float](x T) T { return T(math.Abs(float64(x))) }
