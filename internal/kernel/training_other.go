//go:build !amd64

package kernel

var (
	trainingAt [AVX512 + 1]*trainingKernels
	sparseAt   [AVX512 + 1]*sparseKernels
	imageAt    [AVX512 + 1]*imageKernels
)

func swapFloatControl(control uint32) uint32 { return control }
