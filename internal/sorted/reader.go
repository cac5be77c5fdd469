package sorted

import (
	"errors"
	"math"
	"slices"

	"github.com/connectome/connectome/internal/kernel"
)

// maxPaired is the most runs that are merged in pairs. The pieces of more are sorted, which needs one buffer and no rounds.
const maxPaired = 16

// ReaderMemory returns the most bytes that a [Reader] holds for so many runs, of count values and size bytes in all.
func ReaderMemory(runs int, count, size int64) int64 {
	held := 2 * min(count, int64(runs)*BlockLength)
	if runs > 1 && runs <= maxPaired {
		held += held / 2
	}
	return min(size, int64(runs)*readSize(runs)) + int64(runs)*maxPackedBlock + 8*held + 16*Blocks(count)
}

// Reader yields the values of some runs in ascending order, as float64, less some removed ones.
type Reader[T kernel.Float] struct {
	runs    []*runReader[T]
	removed []T
	// ready is merged, but still holds the removed values.
	ready []T
	// These are kept from one merge to the next.
	pieces        [][]T
	merged, spare []T
}

// NewReader starts at rank. Each of removed, which is ascending, takes one equal value out of the runs.
// A lone run with nothing removed need not be ascending, and if plain needs no fences.
func NewReader[T kernel.Float](runs []Run, removed []T, rank int64) (*Reader[T], error) {
	r := &Reader[T]{removed: removed}
	starts := make([]int64, len(runs))
	if block := rank / BlockLength; len(runs) == 1 && len(removed) == 0 {
		starts[0] = min(block, max(Blocks(runs[0].Count)-1, 0))
	} else if block > 0 {
		fence, err := locate[T](runs, block, starts)
		if err != nil {
			return nil, err
		}
		// The wanted value is no less than the fence, so every value up to the fence may count as lying before it.
		passed := countUpTo(removed, fence)
		r.removed, rank = removed[passed:], rank+int64(passed)
	}
	for i, run := range runs {
		reader, err := openRun[T](run, starts[i], readSize(len(runs)))
		if err != nil {
			return nil, err
		}
		r.runs, rank = append(r.runs, reader), rank-starts[i]*BlockLength
	}
	return r, r.Skip(rank)
}

// locate returns the fence of the given rank among those of all the runs, and sets each run's start to its last block
// that begins no later. At most rank blocks hold a value below the fence or are skipped.
func locate[T kernel.Float](runs []Run, rank int64, starts []int64) (fence T, err error) {
	fences := make([][]T, len(runs))
	for i, run := range runs {
		if fences[i], err = fencesOf[T](run); err != nil {
			return 0, err
		}
	}
	all := slices.Concat(fences...)
	kernel.Sort(all)
	rank = min(rank, int64(len(all)-1))
	fence = all[rank]
	below, _ := slices.BinarySearch(all, fence)
	ties := int(rank) + 1 - below
	for i, own := range fences {
		less, _ := slices.BinarySearch(own, fence)
		equal := min(countUpTo(own, fence)-less, ties)
		starts[i], ties = int64(max(less+equal-1, 0)), ties-equal
	}
	return fence, nil
}

// countUpTo returns how many of the ascending values are at most limit.
func countUpTo[T kernel.Float](values []T, limit T) int {
	low, high := 0, len(values)
	for low < high {
		if middle := int(uint(low+high) / 2); values[middle] <= limit {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

// merge sets ready to some next values. It takes from each run up to a bound that none of the unread values is below.
func (r *Reader[T]) merge() error {
	least, bound := T(math.Inf(1)), T(math.Inf(1))
	for _, run := range r.runs {
		if err := run.fill(); err != nil {
			return err
		}
		if n := len(run.pending); n > 0 {
			least, bound = min(least, run.pending[0]), min(bound, run.pending[min(n, BlockLength)-1])
		}
	}
	if len(r.runs) == 1 {
		r.ready, r.runs[0].pending = r.runs[0].pending, nil
	} else {
		r.pieces = r.pieces[:0]
		for _, run := range r.runs {
			n := countUpTo(run.pending[:min(len(run.pending), BlockLength)], bound)
			r.pieces, run.pending = append(r.pieces, run.pending[:n]), run.pending[n:]
		}
		r.ready = r.joinPieces(least, bound)
	}
	if len(r.ready) == 0 {
		return errors.New("the sorted runs end early")
	}
	return nil
}

// joinPieces returns the pieces' values, which lie from low to high, in order.
func (r *Reader[T]) joinPieces(low, high T) []T {
	count := totalLength(r.pieces)
	r.merged = slices.Grow(r.merged[:0], count)
	if n := len(r.pieces); n > 1 && n <= maxPaired {
		r.spare = slices.Grow(r.spare[:0], count)
		return mergePairs(r.merged[:count], r.spare[:count], r.pieces)
	}
	for _, piece := range r.pieces {
		r.merged = append(r.merged, piece...)
	}
	kernel.SortWithin(r.merged, low, high)
	return r.merged
}

// mergePairs returns the values of the pieces in order, in dst unless there is only one.
func mergePairs[T kernel.Float](dst, spare []T, pieces [][]T) []T {
	if len(pieces) == 1 {
		return pieces[0]
	}
	first, second := pieces[:len(pieces)/2], pieces[len(pieces)/2:]
	n := totalLength(first)
	kernel.Merge(dst, mergePairs(spare[:n], dst[:n], first), mergePairs(spare[n:], dst[n:], second))
	return dst
}

func totalLength[T kernel.Float](pieces [][]T) (n int) {
	for _, piece := range pieces {
		n += len(piece)
	}
	return n
}

// next returns up to limit values, and perhaps none.
func (r *Reader[T]) next(limit int64) ([]T, error) {
	if len(r.ready) == 0 {
		if err := r.merge(); err != nil {
			return nil, err
		}
	}
	values := r.ready[:min(limit, int64(len(r.ready)))]
	if len(r.removed) > 0 && r.removed[0] <= values[len(values)-1] {
		n, _ := slices.BinarySearch(values, r.removed[0])
		r.ready, r.removed = r.ready[n+1:], r.removed[1:]
		return values[:n], nil
	}
	r.ready = r.ready[len(values):]
	return values, nil
}

// Fill sets dst to the next values.
func (r *Reader[T]) Fill(dst []float64) error {
	for len(dst) > 0 {
		values, err := r.next(int64(len(dst)))
		if err != nil {
			return err
		}
		kernel.Widen(dst, values)
		dst = dst[len(values):]
	}
	return nil
}

// Skip passes over count values.
func (r *Reader[T]) Skip(count int64) error {
	for count > 0 {
		values, err := r.next(count)
		if err != nil {
			return err
		}
		count -= int64(len(values))
	}
	return nil
}
