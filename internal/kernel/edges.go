package kernel

import (
	"math"
	"unsafe"
)

// edgeKernels is the assembly, of one level and precision, that passes over a graph's weights.
// Lengths are in elements. weigh, relax and leastKey need at least a vector, and do their last one twice if need be.
type edgeKernels struct {
	lanes    int
	weigh    func(dst, src, mirror *byte, n int, rule, extremes *byte)
	relax    func(best *byte, keys *uint32, row *byte, n, first, node int, peaks *byte)
	leastKey func(best *byte, keys *uint32, n int, peak *byte) uint32
	// These take whole multiples of sumLanes.
	moments func(x *byte, n int, centre, scale float64, sums *[2][sumLanes]float64, bounds *byte)
	affine  func(x *byte, n int, centre, scale float64)
	widen   func(dst *float64, src *byte, n int)
}

// edgesFor returns nil where there is no assembly.
func edgesFor[T Float]() *edgeKernels { return edgesAt[level][sizeOf[T]()/8] }

func address[T Float](x []T) *byte { return (*byte)(unsafe.Pointer(unsafe.SliceData(x))) }

func allBits[T Float]() T { return fromBits[T](math.MaxUint64) }

func allBitsButSign[T Float]() T { return fromBits[T](math.MaxUint64 >> (65 - 8*sizeOf[T]())) }

// fromBits assumes a little-endian host.
func fromBits[T Float](bits uint64) T { return *(*T)(unsafe.Pointer(&bits)) }

var edgesAt [AVX512 + 1][2]*edgeKernels
