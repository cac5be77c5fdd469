// Package pages spares large buffers their page faults, which with small pages cost more than filling or sorting them.
// It also keeps the pages of mapped files that have been read from counting against the memory budget.
package pages

import "unsafe"

// hugePage is the size from which a buffer is worth huge pages.
const hugePage = 2 << 20

// PreferHuge asks the system to back fresh values, if there are many, with huge pages. It returns them.
func PreferHuge[T any](values []T) []T {
	if size := len(values) * int(unsafe.Sizeof(*new(T))); size >= hugePage {
		adviseHuge(unsafe.Slice((*byte)(unsafe.Pointer(&values[0])), size))
	}
	return values
}
