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
// sorted in registers. The order of zeros of opposite signs is open.
func Sort[T Float](x []T) {
	k := sortAt[level][sizeOf[T]()/8]
	if k == nil || len(x) < 2 {
		slices.Sort(x)
		return
	}
	s := sorter[T]{sortKernels: k, leaf: k.lanes << len(k.networks)}
	if len(x) <= s.leaf {
		s.network(x, x)
		return
	}
	buffer := sortBuffers.Get().(*sortBuffer)
	defer sortBuffers.Put(buffer)
	s.buffer = unsafe.Slice((*T)(unsafe.Pointer(buffer)), sortBufferBytes/sizeOf[T]())
	s.inPlace(x, interval{low: math.Inf(-1), high: math.Inf(1), patience: 4 * bits.Len(uint(len(x)))})
}

// sortKernels is the assembly of one level and precision.
type sortKernels struct {
	lanes int
	// split reads n values, at least a vector, from src in steps of one vector: backwards only if they are whole vectors.
	// It writes those below the pivot up from left, and the rest down from the end of the vector at right, and
	// counts the former. It may spoil a vector beyond each, unless the two meet exactly.
	split func(src, left, right *byte, n, step int, pivot float64) int
	// networks[i] sorts up to 2<<i vectors, and but for the first, more than half as many.
	networks []networkKernel
}

type networkKernel func(dst, src *byte, n int)

const (
	// sortBufferBytes lets the buffer and the range that it serves share the first-level cache.
	sortBufferBytes = 16 << 10
	splitBlockBytes = sortBufferBytes / 4
	// Values are spread evenly enough over the interval of this many that their pivot can be computed, not sampled.
	maxInterpolated = 1 << 16
)

type sortBuffer [sortBufferBytes / 8]float64

var sortBuffers = sync.Pool{New: func() any { return new(sortBuffer) }}

type sorter[T Float] struct {
	*sortKernels
	leaf   int
	buffer []T
}

// An interval holds the values of a range.
type interval struct {
	low, high float64
	// even says that the last split fell near where it was meant to.
	even bool
	// patience is how many more splits may go wrong before the range is sorted another way.
	patience int
}

func (s *sorter[T]) network(dst, src []T) {
	if len(src) > 0 {
		s.networks[bits.Len(uint(len(src)-1)>>bits.Len(uint(s.lanes)))](address(dst), address(src), len(src))
	}
}

// pivot returns a value in (low, high], and how many values it aims to have below it. It may use spare.
func (s *sorter[T]) pivot(x, spare []T, in interval) (pivot T, aim int) {
	share := 0.5
	if len(x) < 8*s.leaf {
		// The networks cost the same however full they are, so aim at the fewest, and leave them a margin.
		leaves := int(float64(len(x))/(0.88*float64(s.leaf))) + 1
		share = float64(leaves/2) / float64(leaves)
	}
	if pivot = T(in.low + (in.high-in.low)*share); !in.even || len(x) > maxInterpolated || pivot*0 != 0 {
		sample := spare[:min(max(len(x)/256, 2*s.lanes), s.leaf)]
		stride := len(x) / len(sample)
		for i := range sample {
			// The golden ratio's multiples keep the sample out of step with any period in x.
			sample[i] = x[i*stride+int(uint64(uint32(i+in.patience)*0x9e3779b9)*uint64(stride)>>32)]
		}
		s.network(sample, sample)
		pivot = sample[int(share*float64(len(sample)))]
	}
	if float64(pivot) <= in.low {
		pivot = neighbour(T(in.low), 1)
	}
	return min(pivot, T(in.high)), int(share * float64(len(x)))
}

// neighbour returns the next value above x if direction is 1, or below it if -1.
func neighbour[T Float](x T, direction int) T {
	if sizeOf[T]() == 4 {
		return T(math.Nextafter32(float32(x), float32(math.Inf(direction))))
	}
	return T(math.Nextafter(float64(x), math.Inf(direction)))
}

// around returns the intervals on both sides of a pivot that has below values below it.
func around[T Float](in interval, pivot T, below, aim int) (left, right interval) {
	in.even = below > aim-aim/2 && below < aim+aim/2
	if !in.even {
		in.patience--
	}
	left, right = in, in
	left.high, right.low = float64(neighbour(pivot, -1)), float64(pivot)
	return left, right
}

func (s *sorter[T]) inPlace(x []T, in interval) {
	for len(x) > len(s.buffer) && in.low < in.high && in.patience > 0 {
		pivot, aim := s.pivot(x, s.buffer, in)
		below := s.splitInPlace(x, pivot)
		left, right := around(in, pivot, below, aim)
		s.inPlace(x[:below], left)
		x, in = x[below:], right
	}
	s.through(x, x, s.buffer[:min(len(x), len(s.buffer))], in)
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
		pivot, aim := s.pivot(x, other, in)
		below := s.split(address(x), address(other), address(other[len(x)-s.lanes:]), len(x), s.lanes*sizeOf[T](), float64(pivot))
		left, right := around(in, pivot, below, aim)
		s.through(home[:below], other[:below], x[:below], left)
		home, x, other, in = home[below:], other[below:], x[below:], right
	}
	s.network(home, x)
}
