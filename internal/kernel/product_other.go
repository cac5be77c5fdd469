//go:build !amd64 && !arm64

package kernel

var productAt [AVX512 + 1][2]*productKernels
