package arrayio

import (
	"cmp"
	"runtime"
	"sync"
	"sync/atomic"
)

// Parallel calls work for 0 to n-1 on every core, and returns the error of the least index that has one.
func Parallel(n int, work func(i int) error) error {
	return ParallelWith(n, func(i int, _ *struct{}) error { return work(i) })
}

// ParallelWith is Parallel with a State for each goroutine, which starts as the zero value.
func ParallelWith[State any](n int, work func(i int, state *State) error) error {
	if n == 1 {
		return work(0, new(State))
	}
	var group sync.WaitGroup
	var next atomic.Int64
	errs := make([]error, n)
	for range min(n, runtime.GOMAXPROCS(0)) {
		group.Go(func() {
			state := new(State)
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				if errs[i] = work(i, state); errs[i] != nil {
					next.Store(int64(n))
				}
			}
		})
	}
	group.Wait()
	return cmp.Or(errs...)
}
