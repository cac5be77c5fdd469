// Package rank orders finite values, at nearly the speed of sorting them bare.
package rank

import (
	"cmp"
	"iter"
	"math"
	"math/bits"
	"slices"

	"github.com/connectome/connectome/internal/kernel"
	"github.com/connectome/connectome/internal/raw"
	"github.com/connectome/connectome/internal/scratch"
)

// Sorter keeps its buffers from one call to the next. Its zero value is ready.
type Sorter[T kernel.Float] struct{ keys []float64 }

// Order returns the positions of the values in ascending order, equal values by ascending position.
// The result lasts until the next call.
func (s *Sorter[T]) Order(values []T) []int {
	n := len(values)
	if len(s.keys) < n {
		s.keys = scratch.New[float64](n)
	}
	keys := s.keys[:n]
	// Each position rides in its value's last bits. Only values that differ in those alone can then be out of order.
	mask := uint64(1)<<bits.Len(uint(n)) - 1
	backwards := func(key uint64) uint64 { return uint64(int64(key)>>63) & mask } // negative keys sort by falling bits
	for i, v := range values {
		key := math.Float64bits(float64(v) + 0) // adding 0 turns -0 into 0
		keys[i] = math.Float64frombits(key&^mask | uint64(i) ^ backwards(key))
	}
	kernel.Sort(keys)

	order := raw.Values[int](raw.Bytes(keys))[:n] // each position replaces its key
	exact := raw.Size[T]() == 4 && mask < 1<<29   // a float32 leaves that many bits free
	start, first := 0, uint64(0)
	for i, k := range keys {
		key := math.Float64bits(k)
		order[i] = int(key&mask ^ backwards(key))
		if !exact && key^first > mask {
			if i-start > 1 {
				settle(values, order[start:i])
			}
			start, first = i, key
		}
	}
	if !exact && n-start > 1 {
		settle(values, order[start:])
	}
	return order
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
		if end = endOfTie(values, order, start); end == start+1 {
			values[order[start]] = T(end)
			continue
		}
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
