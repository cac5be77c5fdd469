package arrayio

import (
	"fmt"
	"math"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"

	"github.com/dustin/go-humanize"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/machine"
	"github.com/connectome/connectome/internal/pages"
	"github.com/connectome/connectome/internal/raw"
)

var machineMemory = sync.OnceValue(func() int64 { return machine.Memory(0) })

// Reserve returns an error if that many more bytes would take the heap past the process's memory limit: Go's own, which
// --memory and GOMEMLIMIT set, or else the machine's.
func Reserve(bytes int) error {
	if bytes < 64<<10 {
		return nil
	}
	limit := debug.SetMemoryLimit(-1)
	if limit == math.MaxInt64 {
		limit = machineMemory()
	}
	needed := func() uint64 {
		heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
		metrics.Read(heap)
		return heap[0].Value.Uint64() + uint64(bytes)
	}
	if needed() <= uint64(limit) {
		return nil
	}
	runtime.GC()
	if total := needed(); total > uint64(limit) {
		return fmt.Errorf("reading it needs %s of memory, and the limit is %s: raise --memory, or save it as float32 or float64 .npy, which is read in place",
			humanize.IBytes(total), humanize.IBytes(uint64(limit)))
	}
	return nil
}

// Allocate is make, within the limit of [Reserve].
func Allocate[T array.Element](n int) ([]T, error) {
	if err := Reserve(n * TypeOf[T]().size()); err != nil {
		return nil, err
	}
	return pages.PreferHuge(make([]T, n)), nil
}

// allocateBytes returns bytes that are aligned for any element.
func allocateBytes(n int) ([]byte, error) {
	words, err := Allocate[int64]((n + 7) / 8)
	if err != nil {
		return nil, err
	}
	return raw.Bytes(words)[:n], nil
}
