package kernel

import (
	"math"
	"math/bits"
	"slices"
	"sync"
	"unsafe"
)

//go:generate go run ./gen -family sort -out sort_amd64.s -stubs sort_stubs_amd64.go -pkg kernel

// Sort puts x, which holds no NaN, in ascending order.
//
// It is a quicksort. Long ranges are split in place, short ones back and forth through a buffer, and the shortest are
// sorted in registers. A range that fits the cache skips its splits if it is dense enough to count, or even enough to
// deal into buckets. The order of zeros of opposite signs is open.
func Sort[T Float](x []T) { SortWithin(x, T(math.Inf(-1)), T(math.Inf(1))) }

// SortWithin is [Sort] for values that are known to lie from low to high, which saves it the splits that find that out.
func SortWithin[T Float](x []T, low, high T) {
	k := sortAt[level][sizeOf[T]()/8]
	if k == nil {
		k = portableSort[sizeOf[T]()/8]
	}
	s := sorter[T]{sortKernels: k, leaf: k.lanes << len(k.networks)}
	if len(x) <= s.leaf {
		s.network(x, x)
		return
	}
	buffer := sortBuffers.Get().(*sortBuffer)
	defer sortBuffers.Put(buffer)
	s.buffer = unsafe.Slice((*T)(unsafe.Pointer(buffer)), sortBufferBytes/sizeOf[T]())
	s.inPlace(x, interval{low: float64(low), high: float64(high), patience: 4 * bits.Len(uint(len(x)))}, false)
}

// sortKernels is the assembly of one level and precision.
type sortKernels struct {
	lanes int
	// split reads n values, at least a vector, from src in steps of one vector: backwards only if they are whole vectors.
	// It writes those below the pivot up from left, and the rest down from the end of the vector at right, and
	// counts the former. It may spoil a vector beyond each, unless the two meet exactly.
	split func(src, left, right *byte, n, step int, pivot float64) int
	// merge writes the least block of the values in a block of a and one of b, both ascending.
	// It counts those of a. A block is mergeVectors long.
	merge func(dst, a, b *byte) int
	// networks[i] sorts up to 2<<i vectors, and but for the first, more than half as many.
	networks []networkKernel
	// repeat, which may be missing, writes the value whose bits are first+i counts[i] times, for each i below n.
	// It clears the counts.
	repeat func(dst *byte, counts *uint16, n, first int)
}

type networkKernel func(dst, src *byte, n int)

const (
	sortBufferBytes = 32 << 10
	// Blocks this short keep both ends of a range streaming from memory at once.
	splitBlockBytes = 2 << 10
)

type sortBuffer [sortBufferBytes / 8]float64

var sortBuffers = sync.Pool{New: func() any { return new(sortBuffer) }}

type sorter[T Float] struct {
	*sortKernels
	leaf   int
	buffer []T
}

func (s *sorter[T]) network(dst, src []T) {
	if len(src) > 0 {
		s.networks[bits.Len(uint(len(src)-1)>>bits.Len(uint(s.lanes)))](address(dst), address(src), len(src))
	}
}

// inPlace sorts x. It is lumpy if its values, or those of a range around it, have overrun a bucket.
func (s *sorter[T]) inPlace(x []T, in interval, lumpy bool) {
	for !s.byCounting(x, in) {
		if !lumpy && s.suitsBuckets(x, in) {
			if lumpy = !s.byBuckets(x, in); !lumpy {
				return
			}
		}
		if len(x) <= len(s.buffer) || !(in.low < in.high) || in.patience <= 0 {
			s.through(x, x, s.buffer[:min(len(x), len(s.buffer))], in)
			return
		}
		pivot, share := s.pivot(x, s.buffer, in)
		below := s.splitInPlace(x, pivot)
		left, right := around(in, pivot, below, share*float64(len(x)))
		s.inPlace(x[:below], left, lumpy)
		x, in = x[below:], right
	}
}

// splitInPlace sets both ends of x aside, and then reads blocks from whichever end has less room to write.
func (s *sorter[T]) splitInPlace(x []T, pivot T) int {
	block, width := splitBlockBytes/sizeOf[T](), s.lanes*sizeOf[T]()
	first, last := block+len(x)%block, len(x)-block // the unread values
	aside := append(append(s.buffer[:0], x[:first]...), x[last:]...)
	left, right := 0, len(x)
	for first < last {
		from, step := first, width
		if first-left <= right-last {
			first += block
		} else {
			from, step, last = last-s.lanes, -width, last-block
		}
		below := s.split(address(x[from:]), address(x[left:]), address(x[right-s.lanes:]), block, step, float64(pivot))
		left, right = left+below, right-(block-below)
	}
	return left + s.split(address(aside), address(x[left:]), address(x[right-s.lanes:]), len(aside), width, float64(pivot))
}

// through sorts x into home, which is either x or other.
func (s *sorter[T]) through(home, x, other []T, in interval) {
	for len(x) > s.leaf {
		if in.low >= in.high || in.patience <= 0 {
			if copy(home, x); in.low < in.high {
				slices.Sort(home)
			}
			return
		}
		pivot, share := s.pivot(x, other, in)
		below := s.split(address(x), address(other), address(other[len(x)-s.lanes:]), len(x), s.lanes*sizeOf[T](), float64(pivot))
		left, right := around(in, pivot, below, share*float64(len(x)))
		s.through(home[:below], other[:below], x[:below], left)
		home, x, other, in = home[below:], other[below:], x[below:], right
	}
	s.network(home, x)
}
