package kernel

import (
	"math/bits"

	"golang.org/x/sys/cpu"
)

//go:generate go run ./gen -family joint -out joint_amd64.s -stubs joint_stubs_amd64.go -pkg kernel

// Bins is the number of bins in a [BinWord].
const Bins = 8

// BinWord says where 64 samples fall: bit s of element i is set if sample s is in bin i.
type BinWord = [Bins]uint64

// JointCounts sets counts[i*Bins+j] to the number of samples that are in bin i of a and in bin j of b.
// It is the product of two indicator matrices, at one bit an entry.
func JointCounts(counts *[Bins * Bins]uint64, a, b []BinWord) {
	b = b[:len(a)]
	switch {
	case len(a) > 0 && level == AVX512 && cpu.X86.HasAVX512VPOPCNTDQ:
		jointCountsAVX512F64(counts, &a[0], &b[0], len(a))
		return
	case len(a) > 0 && level >= AVX2:
		jointCountsAVX2F64(counts, &a[0], &b[0], len(a))
		return
	}
	for i := range Bins {
		for j := 0; j < Bins; j += 4 {
			var c0, c1, c2, c3 int
			for w := range a {
				row, columns := a[w][i], b[w][j:j+4]
				c0 += bits.OnesCount64(row & columns[0])
				c1 += bits.OnesCount64(row & columns[1])
				c2 += bits.OnesCount64(row & columns[2])
				c3 += bits.OnesCount64(row & columns[3])
			}
			copy(counts[i*Bins+j:], []uint64{uint64(c0), uint64(c1), uint64(c2), uint64(c3)})
		}
	}
}
