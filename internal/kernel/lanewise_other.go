//go:build !amd64

package kernel

var lanewiseAt [AVX512 + 1]*lanewiseKernels
