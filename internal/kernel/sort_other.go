//go:build !amd64

package kernel

var sortAt [AVX512 + 1][2]*sortKernels
