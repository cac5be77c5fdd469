//go:build !amd64

package kernel

var productAt [AVX512 + 1][2]*productKernels
