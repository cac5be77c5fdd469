//go:build !amd64

package kernel

var jointCountsAVX2F64, jointCountsAVX512F64 func(counts *[Bins * Bins]uint64, a, b *BinWord, words int)
