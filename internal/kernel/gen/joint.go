package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() { families["joint"] = emitJoint }

// emitJoint writes JointCounts for AVX-512 alone. AVX2 cannot count a vector's bits in one instruction.
func emitJoint(t target) {
	if !t.avx512 || t.size != 8 {
		return
	}
	build.TEXT("jointCountsAVX512", build.NOSPLIT, "func(counts *[64]uint64, a, b *[8]uint64, words int)")
	build.Pragma("noescape")
	pointer := func(name string) operand.Mem { return operand.Mem{Base: build.Load(build.Param(name), build.GP64())} }
	counts, a, b := pointer("counts"), pointer("a"), pointer("b")
	words := build.Load(build.Param("words"), build.GP64())
	var rows [8]reg.VecVirtual
	for i := range rows {
		rows[i] = t.vector()
		build.VPXORQ(rows[i], rows[i], rows[i])
	}
	build.Label("word")
	columns := t.vector()
	build.VMOVDQU64(b, columns)
	for i, row := range rows {
		both := t.vector()
		build.VPANDQ_BCST(a.Offset(8*i), columns, both)
		build.VPOPCNTQ(both, both)
		build.VPADDQ(both, row, row)
	}
	build.ADDQ(operand.Imm(64), a.Base)
	build.ADDQ(operand.Imm(64), b.Base)
	build.DECQ(words)
	build.JNZ(operand.LabelRef("word"))
	for i, row := range rows {
		build.VMOVDQU64(row, counts.Offset(64*i))
	}
	build.VZEROUPPER()
	build.RET()
}
