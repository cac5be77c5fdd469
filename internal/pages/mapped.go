package pages

import (
	"sync"
	"unsafe"
)

// leastReleased is the size from which giving pages back is worth a system call.
const leastReleased = 256 << 10

// files maps the start of each read-only file mapping to its length.
var files = struct {
	sync.RWMutex
	lengths map[uintptr]uintptr
}{lengths: map[uintptr]uintptr{}}

func startOf(memory []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(memory))) }

// Track tells [Release] that mapping is a read-only view of a file. Call [Untrack] before unmapping it.
func Track(mapping []byte) {
	if len(mapping) >= leastReleased {
		files.Lock()
		defer files.Unlock()
		files.lengths[startOf(mapping)] = uintptr(len(mapping))
	}
}

// Untrack undoes [Track].
func Untrack(mapping []byte) {
	files.Lock()
	defer files.Unlock()
	delete(files.lengths, startOf(mapping))
}

// Release takes memory out of the process's resident set, if it lies in a tracked file. It stays readable.
func Release(memory []byte) {
	if len(memory) < leastReleased {
		return
	}
	files.RLock()
	defer files.RUnlock()
	for start, length := range files.lengths {
		if startOf(memory) >= start && startOf(memory)+uintptr(len(memory)) <= start+length {
			adviseRelease(memory)
			return
		}
	}
}
