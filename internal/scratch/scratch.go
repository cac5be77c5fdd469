// Package scratch hands out the large buffers of tasks that follow each other on one core.
//
// Idle buffers are given up before new ones are made, so the process holds little more than its tasks need at once.
package scratch

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/edsrzf/mmap-go"

	"github.com/connectome/connectome/internal/kernel"
	"github.com/connectome/connectome/internal/pages"
	"github.com/connectome/connectome/internal/raw"
	"github.com/connectome/connectome/internal/startup"
)

const (
	// Buffers from this size up lie outside the heap, where they would let as much garbage pile up before a collection.
	mappedSize = 2 << 20
	// A buffer serves requests down to a share of its size: a tile on the diagonal takes half of what the others do.
	maxExcess = 2.25
	// Buffers are dropped when none has been returned for this long.
	maxIdle = 3 * time.Second
)

var idle struct {
	sync.Mutex
	buffers [][]byte // the oldest first
	expiry  *time.Timer
}

// New returns n zeros, for the caller to keep.
func New[T kernel.Float](n int) []T {
	startup.Keep(n * raw.Size[T]())
	return pages.PreferHuge(kernel.Aligned[T](n))
}

// Borrow returns n elements of no particular value. The caller must [Return] them.
func Borrow[T kernel.Float](n int) []T {
	size := n * raw.Size[T]()
	buffer := take(size)
	switch {
	case buffer != nil:
	case size < mappedSize:
		return kernel.Aligned[T](n)
	default:
		// Tiles differ by a row or a column, which should not take a new buffer.
		size = (size + size/256 + mappedSize - 1) / mappedSize * mappedSize
		mapped, err := mmap.MapRegion(nil, size, mmap.COPY, mmap.ANON, 0)
		if err != nil {
			panic(fmt.Errorf("cannot get %d bytes of memory: %w", size, err))
		}
		buffer = pages.PreferHuge(mapped)
	}
	return raw.Values[T](buffer)[:n]
}

// take returns the smallest idle buffer that suits size. If there is none, it makes room for a new one.
func take(size int) []byte {
	idle.Lock()
	defer idle.Unlock()
	best := -1
	for i, b := range idle.buffers {
		if len(b) >= size && float64(len(b)) <= maxExcess*float64(size) && (best < 0 || len(b) < len(idle.buffers[best])) {
			best = i
		}
	}
	if best >= 0 {
		buffer := idle.buffers[best]
		idle.buffers = slices.Delete(idle.buffers, best, best+1)
		return buffer
	}
	// A small request leaves the large buffers to the requests that they suit.
	wanted := size
	drop(func(b []byte) bool {
		if wanted <= 0 || len(b) > 16*size {
			return false
		}
		wanted -= len(b)
		return true
	})
	return nil
}

func drop(unwanted func(buffer []byte) bool) {
	idle.buffers = slices.DeleteFunc(idle.buffers, func(b []byte) bool {
		dropped := unwanted(b)
		if dropped && len(b) >= mappedSize {
			_ = (*mmap.MMap)(&b).Unmap() // fails only for what was never mapped
		}
		return dropped
	})
}

// Return takes back a borrowed buffer, which nobody may use any longer.
func Return[T kernel.Float](buffer []T) {
	if cap(buffer) == 0 {
		return
	}
	idle.Lock()
	defer idle.Unlock()
	idle.buffers = append(idle.buffers, raw.Bytes(buffer[:cap(buffer)]))
	if idle.expiry == nil {
		idle.expiry = time.AfterFunc(maxIdle, dropAll)
	}
	idle.expiry.Reset(maxIdle)
}

func dropAll() {
	idle.Lock()
	defer idle.Unlock()
	drop(func([]byte) bool { return true })
}
