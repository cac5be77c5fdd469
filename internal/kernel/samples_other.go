//go:build !amd64

package kernel

var samplesAt [AVX512 + 1][2]*sampleKernels
