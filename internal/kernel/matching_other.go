//go:build !amd64

package kernel

var (
	relaxAVX2F64, relaxAVX512F64                   func(lengths, costs, prices *float64, n int, offset float64) (int, float64)
	planeDistancesAVX2F64, planeDistancesAVX512F64 func(dst, xs, ys *float64, n int, x, y float64)
)
