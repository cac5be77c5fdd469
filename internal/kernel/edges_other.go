//go:build !amd64

package kernel

var (
	edgesAt       [AVX512 + 1][2]*edgeKernels
	differencesAt [AVX512 + 1][normCount]differenceKernels
)

func prefetch(*byte, int) {}
