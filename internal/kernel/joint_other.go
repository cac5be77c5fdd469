//go:build !amd64

package kernel

var jointCountsAVX512 func(counts *[Bins * Bins]uint64, a, b *BinWord, words int)
