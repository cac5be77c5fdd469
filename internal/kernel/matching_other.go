//go:build !amd64

package kernel

var (
	relaxAVX2F64, relaxAVX512F64 func(lengths, costs, prices *float64, n int, offset float64) (index int, least float64)
	planeAt                      [AVX512 + 1]planeKernels
)
