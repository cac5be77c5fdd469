//go:build !amd64

package kernel

var (
	exchangeAVX2F64, exchangeAVX512F64               func(rows *Octet, n, skip, half, mask int)
	columnDistancesAVX2F64, columnDistancesAVX512F64 func(sums, a, b *Octet, n int)
)
