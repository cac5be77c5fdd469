package kernel

import "unsafe"

const cacheLine = 64

// Aligned returns n zeros that start on a cache line, so that no vector straddles two.
func Aligned[E Float](n int) []E {
	values := make([]E, n+cacheLine/sizeOf[E]())
	skip := int(-uintptr(unsafe.Pointer(&values[0]))%cacheLine) / sizeOf[E]()
	return values[skip : skip+n : skip+n]
}

// Resize returns n aligned elements of no particular value, in buffer's memory if that is large enough.
func Resize[E Float](buffer []E, n int) []E {
	if cap(buffer) < n {
		return Aligned[E](n)
	}
	return buffer[:n]
}

// Prefetch starts to bring x into the second-level cache.
func Prefetch[T Float](x []T) { prefetch(address(x), len(x)*sizeOf[T]()) }

// sizeOf returns the bytes in one T. It is a constant in each instantiation, so branches on it cost nothing.
func sizeOf[T Float]() int { return int(unsafe.Sizeof(T(0))) }

func address[T Float](x []T) *byte { return (*byte)(unsafe.Pointer(unsafe.SliceData(x))) }
