// Package raw views slices of numbers as bytes, and back, without copying them.
package raw

import "unsafe"

// Number is a type that can be viewed as bytes.
type Number interface {
	float32 | float64 | uint8 | int32 | int64 | int
}

// Size returns the bytes of one T.
func Size[T Number]() int { return int(unsafe.Sizeof(T(0))) }

// Bytes returns the memory of values.
func Bytes[T Number](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*Size[T]())
}

// Values returns data as numbers. It copies only data that is not aligned for them.
func Values[T Number](data []byte) []T {
	n := len(data) / Size[T]()
	if start := unsafe.Pointer(unsafe.SliceData(data)); uintptr(start)%unsafe.Alignof(T(0)) == 0 {
		return unsafe.Slice((*T)(start), n)
	}
	values := make([]T, n)
	copy(Bytes(values), data)
	return values
}
