package kernel

import (
	"math"
	"sync"
	"unsafe"
)

// Millions of float32 values lie nearly as densely as the numbers that the precision has. Such a range is sorted by
// counting each of those numbers, in place of its last splits and its networks.
const (
	// tallyLanes is how many counts the kernel takes at once.
	tallyLanes = 32
	// The kernel numbers its output in 16 bits.
	minTallied, maxTallied = 2 << 10, 1<<16 - tallyLanes
	// maxSparsity is the most numbers for each value.
	maxSparsity = 4
)

// A tally is all zeros between uses.
type tally [1 << 16]uint16

var tallies = sync.Pool{New: func() any { return new(tally) }}

// byCounting sorts x and returns true, if it is dense in an interval of positive numbers.
func (s *sorter[T]) byCounting(x []T, in interval) bool {
	if s.repeat == nil || len(x) < minTallied || len(x) > maxTallied || !(in.low > 0 && in.low < in.high && in.high <= math.MaxFloat32) {
		return false
	}
	first := math.Float32bits(float32(in.low))
	span := int(math.Float32bits(float32(in.high))-first) + 1
	if span > min(len(tally{}), maxSparsity*len(x)) {
		return false
	}
	counts := tallies.Get().(*tally)
	defer tallies.Put(counts)
	counts.add(unsafe.Slice((*uint32)(unsafe.Pointer(&x[0])), len(x)), first)
	s.repeat(address(x), &counts[0], (span+tallyLanes-1)/tallyLanes*tallyLanes, int(first))
	return true
}

func (t *tally) add(x []uint32, first uint32) {
	for ; len(x) > 4; x = x[4:] {
		t[uint16(x[0]-first)]++
		t[uint16(x[1]-first)]++
		t[uint16(x[2]-first)]++
		t[uint16(x[3]-first)]++
	}
	for _, bits := range x {
		t[uint16(bits-first)]++
	}
}
