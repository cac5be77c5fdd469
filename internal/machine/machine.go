// Package machine tells what this process may use.
package machine

import (
	"cmp"
	"math"
	"os"
	"runtime"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/shirou/gopsutil/v4/disk"
)

// Threads returns asked or, if that is 0, the cores that the machine and its cgroup allow.
func Threads(asked int) int { return cmp.Or(asked, runtime.GOMAXPROCS(0)) }

const (
	// LeastMemory is the smallest budget that a process can keep to. The program itself takes a quarter of it.
	LeastMemory = 200 << 20
	// Threads with less each would cut a graph into so many tiles that their runs could not be read side by side.
	threadMemory = LeastMemory / 2
)

// ThreadsWithin is [Threads], but no more than a memory budget serves.
func ThreadsWithin(asked int, memory int64) int {
	return int(min(int64(Threads(asked)), max(memory/threadMemory, 1)))
}

// Memory returns asked or, if that is 0, three quarters of what the machine and its cgroup allow.
func Memory(asked int64) int64 {
	if asked > 0 {
		return asked
	}
	return defaultMemory()
}

// Finding the cgroup takes longer than a small job.
var defaultMemory = sync.OnceValue(func() int64 {
	limit := uint64(math.MaxInt64)
	for _, provider := range []memlimit.Provider{memlimit.FromCgroup, memlimit.FromSystem} {
		if bytes, err := provider(); err == nil {
			limit = min(limit, bytes)
		}
	}
	return int64(limit / 4 * 3)
})

// FreeDisk returns the free bytes in dir, or in the system's temporary folder if dir is empty.
// A folder that cannot be asked counts as boundless, and the write that fails says why.
func FreeDisk(dir string) int64 {
	usage, err := disk.Usage(cmp.Or(dir, os.TempDir()))
	if err != nil {
		return math.MaxInt64
	}
	return int64(usage.Free)
}
