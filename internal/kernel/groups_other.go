//go:build !amd64

package kernel

var addWhereEqualAt [AVX512 + 1]func(doubled, weights *float64, labels, own *byte, n int)
