package cli

import (
	"io"
	"runtime"
	"runtime/debug"
	"testing"

	"github.com/connectome/connectome/client"
)

func TestThreadsBoundTheWholeProcess(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(-1))
	for _, c := range []struct{ threads, want int }{{0, 3}, {8, 3}, {2, 2}} {
		flags := &computeFlags{Threads: uint16(c.threads)}
		got, err := compute(flags, &console{err: io.Discard}, func(*client.Client) (int, error) { return runtime.GOMAXPROCS(0), nil })
		if got != c.want || err != nil {
			t.Errorf("--threads %d leaves %d cores, want %d; error %v", c.threads, got, c.want, err)
		}
	}
}
