package main

import (
	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["deltas"] = func(t target) {
		// A vector of eight differences is a whole number of bytes, so both levels use AVX2.
		if t == targets[0] {
			emitPackDeltas(t)
			emitUnpackDeltas(t)
		}
	}
}

// deltaVectors is the vectors in a group of 64.
const deltaVectors = 8

// flipped turns the bits of float32 values into their keys, and back.
func (t target) flipped(v reg.Register) reg.VecVirtual {
	return t.result(build.VXORPS, v, t.result(build.VPSRLD, operand.U8(1), t.result(build.VPSRAD, operand.U8(31), v)))
}

// deltaShifts returns where each of four fields of that width starts in a word, and where each half's word starts in a quadword.
func (t target) deltaShifts(width reg.Register) (inWord, inQuad reg.VecVirtual) {
	w := t.spreadWord(width)
	return t.result(build.VPMULLD, wordTable(8, func(i int) int { return i % 4 }), w),
		t.result(build.VPMULLD, wordTable(8, func(i int) int { return i / 4 * 4 * (1 - i%2) }), w)
}

func emitPackDeltas(t target) {
	build.TEXT("packDeltas", attr.NOSPLIT, "func(dst *byte, values *int32) int")
	build.Pragma("noescape")
	dst, values := loadArgument("dst"), loadArgument("values")
	all := zeroVector(t)
	var deltas [deltaVectors]reg.VecVirtual
	for i := range deltas {
		at := operand.Mem{Base: values, Disp: i * t.width()}
		deltas[i] = t.result(build.VPSUBD, t.flipped(t.fetch(at)), t.flipped(t.fetch(at.Offset(4))))
		build.VPOR(deltas[i], all, all)
	}
	width := build.GP64()
	build.VMOVD(t.fold(build.VORPS, 4, all), width.As32())
	build.LEAQ(operand.Mem{Base: width, Index: width, Scale: 1, Disp: 1}, width)
	build.BSRQ(width, width)
	build.Store(width, build.ReturnIndex(0))
	build.CMPQ(width, operand.U8(8))
	build.JA(operand.LabelRef("wide"))

	inWord, inQuad := t.deltaShifts(width)
	lowWord := t.fetch(wordTable(8, func(i int) int { return (1<<32 - 1) * (1 - i%2) }))
	for _, v := range deltas {
		build.VPSLLVD(inWord, v, v)
		build.VPOR(t.result(build.VPSHUFD, operand.U8(0x4e), v), v, v)
		build.VPOR(t.result(build.VPSHUFD, operand.U8(0xb1), v), v, v)
		build.VPAND(lowWord, v, v)
		build.VPSLLVQ(inQuad, v, v)
		high := build.XMM()
		build.VEXTRACTI128(operand.U8(1), v, high)
		build.VPOR(v.AsX(), high, high)
		build.VMOVQ(high, operand.Mem{Base: dst})
		build.ADDQ(width, dst)
	}
	build.Label("wide")
	endKernel()
}

func emitUnpackDeltas(t target) {
	build.TEXT("unpackDeltas", attr.NOSPLIT, "func(values *int32, src *byte, width int, key int32) int32")
	build.Pragma("noescape")
	values, src, width := loadArgument("values"), loadArgument("src"), loadArgument("width")
	first, ones := build.GP64(), build.GP64()
	build.Load(build.Param("key"), first.As32())
	build.MOVQ(operand.U32(0xff), ones)
	build.BZHIQ(width, ones, ones)
	key, mask, last := t.spreadWord(first), t.spreadWord(ones), t.fetch(wordTable(8, func(int) int { return 7 }))
	inWord, inQuad := t.deltaShifts(width)
	shiftBytes := func(o ...operand.Op) { build.VPSLLDQ(o[0], o[1], o[2]) }
	for i := range deltaVectors {
		v := t.result(build.VPBROADCASTQ, operand.Mem{Base: src})
		build.ADDQ(width, src)
		build.VPSRLVQ(inQuad, v, v)
		build.VPSHUFD(operand.U8(0), v, v)
		build.VPSRLVD(inWord, v, v)
		build.VPAND(mask, v, v)
		// Running sums within each half, and then from the lower half to the upper.
		build.VPADDD(t.result(shiftBytes, operand.U8(4), v), v, v)
		build.VPADDD(t.result(shiftBytes, operand.U8(8), v), v, v)
		totals := t.result(build.VPSHUFD, operand.U8(0xff), v)
		build.VPADDD(t.result(ofFour(build.VPERM2I128), operand.U8(0x08), totals, totals), v, v)
		build.VMOVUPS(t.flipped(t.result(build.VPADDD, key, v)), operand.Mem{Base: values, Disp: i * t.width()})
		build.VPADDD(t.result(build.VPERMPS, v, last), key, key)
	}
	build.VMOVD(key.AsX(), first.As32())
	build.Store(first.As32(), build.ReturnIndex(0))
	endKernel()
}
