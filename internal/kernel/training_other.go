//go:build !amd64

package kernel

var (
	trainingAt [AVX512 + 1]*trainingKernels
	sparseAt   [AVX512 + 1]*sparseKernels
)

func swapFloatControl(control uint32) uint32 { return control }
