package main

import (
	"fmt"
	"math/bits"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() { families["joint"] = emitJoint }

// emitJoint writes JointCounts. Each pass over the words counts as many columns as a vector has lanes.
func emitJoint(t target) {
	const bins = 8
	if t.size != 8 {
		return
	}
	t.beginKernel("jointCounts", "func(counts *[64]uint64, a, b *[8]uint64, words int)")
	for first := 0; first < bins; first += t.lanes() {
		a, b, words := loadArgument("a"), loadArgument("b"), loadArgument("words")
		var rows [bins]reg.VecVirtual
		for i := range rows {
			rows[i] = zeroVector(t)
		}
		label := fmt.Sprint("word", first)
		build.Label(label)
		countShared := t.sharedBits(t.fetch(operand.Mem{Base: b, Disp: 8 * first}))
		for i, row := range rows {
			build.VPADDQ(countShared(t.result(build.VPBROADCASTQ, operand.Mem{Base: a, Disp: 8 * i})), row, row)
		}
		build.ADDQ(operand.U8(8*bins), a)
		build.ADDQ(operand.U8(8*bins), b)
		build.DECQ(words)
		build.JNZ(operand.LabelRef(label))
		counts := loadArgument("counts")
		for i, row := range rows {
			build.VMOVUPS(row, operand.Mem{Base: counts, Disp: 8 * (bins*i + first)})
		}
	}
	endKernel()
}

// sharedBits returns a function that counts, in each 64-bit lane, the bits that a vector shares with columns.
func (t target) sharedBits(columns reg.VecVirtual) func(reg.VecVirtual) reg.VecVirtual {
	if t.avx512 {
		return func(v reg.VecVirtual) reg.VecVirtual {
			return t.result(build.VPOPCNTQ, t.result(build.VANDPS, columns, v))
		}
	}
	// AVX2 cannot count bits, but it can look up each half of a byte.
	table := t.fetch(wordTable(t.words(), func(i int) (word int) {
		for k := range 4 {
			word |= bits.OnesCount(uint(i%4*4+k)) << (8 * k)
		}
		return word
	}))
	shifted := func(v reg.VecVirtual) reg.VecVirtual { return t.result(build.VPSRLQ, operand.U8(4), v) }
	halves, zero := t.filled(0x0f0f0f0f, 0x0f0f0f0f0f0f0f0f), zeroVector(t)
	low, high := t.result(build.VANDPS, halves, columns), t.result(build.VANDPS, halves, shifted(columns))
	count := func(v, half reg.VecVirtual) reg.VecVirtual {
		return t.result(build.VPSHUFB, t.result(build.VANDPS, half, v), table)
	}
	return func(v reg.VecVirtual) reg.VecVirtual {
		counts := t.result(build.VPADDB, count(v, low), count(shifted(v), high))
		build.VPSADBW(zero, counts, counts)
		return counts
	}
}
