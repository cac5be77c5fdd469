// Package startup spares a short command its garbage collections, which would find little to free.
// It does nothing in a program that does not call [Postpone].
package startup

import (
	"runtime"
	"runtime/debug"
	"sync"
)

// Before its first collection, the heap may grow by this many bytes for each percent of GOGC.
const bytesPerPercent = 4 << 20 / 100

var first struct {
	sync.Mutex
	// allowed is the heap's size at the first collection, or 0 if that is not put off.
	allowed int
}

// Postpone puts the first collection off, unless GOGC is set. A program calls it once, as early as it can.
func Postpone() {
	const usual, bytes = 100, 24 << 20
	if percent := debug.SetGCPercent(bytes / bytesPerPercent); percent != usual {
		debug.SetGCPercent(percent)
		return
	}
	first.allowed = bytes
	runtime.AddCleanup(new(*byte), func(struct{}) {
		first.Lock()
		defer first.Unlock()
		first.allowed = 0
		debug.SetGCPercent(usual)
	}, struct{}{})
}

// Keep says that the caller is about to allocate bytes that will stay in use, and so are no reason for a first collection.
func Keep(bytes int) {
	// Small allocations are not worth stopping the world for, and past most a collection's cost does not show.
	const least, most = 1 << 20, 256 << 20
	if bytes < least {
		return
	}
	first.Lock()
	defer first.Unlock()
	if first.allowed > 0 && first.allowed+bytes <= most {
		first.allowed += bytes
		debug.SetGCPercent(first.allowed / bytesPerPercent)
	}
}
