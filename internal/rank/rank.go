// Package rank orders finite values, at nearly the speed of sorting them bare.
package rank

import (
	"cmp"
	"iter"
	"math"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/connectome/connectome/internal/kernel"
)

// Sorter keeps its buffers from one call to the next. Its zero value is ready.
type Sorter[T kernel.Float] struct {
	keys  []float64
	order []int
}

// Order returns the positions of the values in ascending order, equal values by ascending position.
// The result lasts until the next call.
func (s *Sorter[T]) Order(values []T) []int {
	n := len(values)
	s.keys, s.order = slices.Grow(s.keys[:0], n)[:n], slices.Grow(s.order[:0], n)[:n]
	// Each position rides in its value's last bits. Only values that differ in those alone can then be out of order.
	mask := uint64(1)<<bits.Len(uint(n)) - 1
	backwards := func(key uint64) uint64 { return uint64(int64(key)>>63) & mask } // negative keys sort by falling bits
	for i, v := range values {
		key := math.Float64bits(float64(v) + 0) // adding 0 turns -0 into 0
		s.keys[i] = math.Float64frombits(key&^mask | uint64(i) ^ backwards(key))
	}
	kernel.Sort(s.keys)
	for i, k := range s.keys {
		key := math.Float64bits(k)
		s.order[i] = int(key&mask ^ backwards(key))
	}
	if unsafe.Sizeof(T(0)) == 4 && mask < 1<<29 { // a float32 leaves that many bits free
		return s.order
	}
	for start, i := 0, 1; i <= n; i++ {
		if i < n && math.Float64bits(s.keys[i])^math.Float64bits(s.keys[start]) <= mask {
			continue
		}
		if i-start > 1 {
			settle(values, s.order[start:i])
		}
		start = i
	}
	return s.order
}

// settle sorts a run of positions whose values are close, and mostly equal.
func settle[T kernel.Float](values []T, run []int) {
	first := values[run[0]]
	if slices.ContainsFunc(run, func(i int) bool { return values[i] != first }) {
		slices.SortFunc(run, func(i, j int) int { return cmp.Or(cmp.Compare(values[i], values[j]), i-j) })
	}
}

// Ties yields the positions of each set of equal values, ascending, with the number of smaller values.
func (s *Sorter[T]) Ties(values []T) iter.Seq2[int, []int] {
	return func(yield func(int, []int) bool) {
		order := s.Order(values)
		for start, end := 0, 0; start < len(order); start = end {
			end = endOfTie(values, order, start)
			if !yield(start, order[start:end]) {
				return
			}
		}
	}
}

// Midranks replaces each value with its rank from 1. Equal values share the mean of their ranks.
func (s *Sorter[T]) Midranks(values []T) {
	order := s.Order(values)
	for start, end := 0, 0; start < len(order); start = end {
		end = endOfTie(values, order, start)
		for _, i := range order[start:end] {
			values[i] = T(start+end+1) / 2
		}
	}
}

// endOfTie returns where the values in order stop being equal to that at start.
func endOfTie[T kernel.Float](values []T, order []int, start int) (end int) {
	first := values[order[start]]
	for end = start + 1; end < len(order) && values[order[end]] == first; {
		end++
	}
	return end
}
