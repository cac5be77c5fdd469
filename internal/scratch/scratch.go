// Package scratch hands out the large buffers of tasks that follow each other on one core.
package scratch

import (
	"sync"
	"unsafe"

	"github.com/connectome/connectome/internal/kernel"
	"github.com/connectome/connectome/internal/pages"
)

var pools [2]sync.Pool

func poolOf[T kernel.Float]() *sync.Pool { return &pools[unsafe.Sizeof(T(0))/8] }

// New returns n zeros, for the caller to keep.
func New[T kernel.Float](n int) []T { return pages.PreferHuge(kernel.Aligned[T](n)) }

// Borrow returns n elements of no particular value.
func Borrow[T kernel.Float](n int) []T {
	if old, ok := poolOf[T]().Get().(*[]T); ok && cap(*old) >= n {
		return (*old)[:n]
	}
	return New[T](n)
}

// Return offers a buffer, which nobody uses any longer, to a later [Borrow].
func Return[T kernel.Float](buffer []T) {
	if cap(buffer) > 0 {
		poolOf[T]().Put(&buffer)
	}
}
