package machine

import "testing"

func TestThreadsKeepWithinTheMemory(t *testing.T) {
	for memory, want := range map[int64]int{1 << 20: 1, LeastMemory: 2, 512 << 20: 5, 1 << 40: 8} {
		if got := ThreadsWithin(8, memory); got != want {
			t.Errorf("%d bytes serve %d of 8 threads, want %d", memory, got, want)
		}
	}
}
