package kernel

import (
	"math"
	"sync"
	"unsafe"
)

// A range is dealt when its buckets fit the second-level cache, and save it enough splits.
const minDealt, maxDealt = 4 << 10, 64 << 10

// A dealing is the memory of [sorter.byBuckets].
type dealing struct {
	// Bucket b fills slots from b times the room of one up to ends[b].
	ends  []uint32
	slots []float64
}

var dealings = sync.Pool{New: func() any { return new(dealing) }}

func (s *sorter[T]) suitsBuckets(x []T, in interval) bool {
	// Splits of 16 lanes are as fast.
	return s.lanes < 16 && len(x) >= minDealt && len(x) <= maxDealt && in.even && in.high-in.low <= math.MaxFloat64
}

// byBuckets sorts x and returns true, if its values are spread evenly over their interval. One pass deals them into
// buckets of equal widths, nearly all of which fit a network.
func (s *sorter[T]) byBuckets(x []T, in interval) bool {
	mean := s.leaf * 3 / 4
	buckets, low := len(x)/mean, T(in.low)
	scale := T(buckets) / (T(in.high) - low)
	if scale <= 0 || scale*0 != 0 {
		return false
	}
	// An odd number of cache lines keeps the buckets out of each other's sets.
	line := cacheLine / sizeOf[T]()
	room := ((mean*3/2+24)/line | 1) * line

	d := dealings.Get().(*dealing)
	defer dealings.Put(d)
	// A bucket that overruns spoils the next ones, but stays within the slots.
	size := buckets*room + len(x)
	if cap(d.slots) < size {
		d.slots = Aligned[float64](size + size/2)
	}
	slots := unsafe.Slice((*T)(unsafe.Pointer(&d.slots[0])), size)
	d.ends = d.ends[:0]
	for b := range buckets {
		d.ends = append(d.ends, uint32(b*room))
	}
	deal(slots, d.ends, x, low, scale)
	for b, end := range d.ends {
		if int(end) > (b+1)*room {
			return false
		}
	}
	in.even = false // of a bucket, within the whole interval
	for b, end := range d.ends {
		bucket := slots[b*room : end]
		s.through(x[:len(bucket)], bucket, x[:len(bucket)], in)
		x = x[len(bucket):]
	}
	return true
}

// deal appends each v of x to bucket (v - low) * scale, or to the last. Rounding never reverses the order of two values.
// The cache sets its pace, so assembly is no faster. Inlined, it would run out of registers.
//
//go:noinline
func deal[T Float](slots []T, ends []uint32, x []T, low, scale T) {
	last := len(ends) - 1
	for _, v := range x {
		end := &ends[min(int((v-low)*scale), last)]
		at := *end
		slots[at], *end = v, at+1
	}
}
