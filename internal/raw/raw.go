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

// IsAligned reports whether data starts where a T may.
func IsAligned[T Number](data []byte) bool {
	return uintptr(unsafe.Pointer(unsafe.SliceData(data)))%unsafe.Alignof(T(0)) == 0
}

// Values returns data as numbers. It copies only data that is not aligned for them.
func Values[T Number](data []byte) []T {
	n := len(data) / Size[T]()
	if IsAligned[T](data) {
		return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), n)
	}
	values := make([]T, n)
	copy(Bytes(values), data)
	return values
}
