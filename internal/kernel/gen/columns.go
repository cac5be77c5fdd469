package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["columns"] = func(t target) {
		if t.size == 8 {
			emitExchange(t)
			emitColumnDistances(t)
		}
	}
}

// octetShift turns a count of rows into bytes.
const octetShift, octetBytes = 6, 1 << 6

func octetsParameter(name string) reg.Register {
	bytes := build.Load(build.Param(name), build.GP64())
	build.SHLQ(operand.Imm(octetShift), bytes)
	return bytes
}

func emitExchange(t target) {
	build.TEXT(t.name("exchange"), build.NOSPLIT, "func(rows *[8]float64, n, skip, half, mask int)")
	build.Pragma("noescape")
	rows := build.Load(build.Param("rows"), build.GP64())
	end, skip, half, mask := octetsParameter("n"), octetsParameter("skip"), octetsParameter("half"), octetsParameter("mask")
	a := build.GP64()
	build.XORQ(a, a)
	build.Label("four")
	flip := func(row, by reg.Register) reg.Register {
		flipped := build.GP64()
		build.MOVQ(row, flipped)
		build.XORQ(by, flipped)
		return flipped
	}
	b, c := flip(a, half), flip(a, mask)
	d, lower := flip(c, half), build.GP64()
	build.ANDNQ(c, half, lower)
	upper := flip(lower, half)
	order := func(x, y reg.VecVirtual) (low, high reg.VecVirtual) {
		low, high = t.vector(), t.vector()
		build.VMINPD(x, y, low)
		build.VMAXPD(x, y, high)
		return low, high
	}
	for offset := 0; offset < octetBytes; offset += t.width() {
		at := func(row reg.Register) operand.Mem { return operand.Mem{Base: rows, Index: row, Scale: 1, Disp: offset} }
		var v [4]reg.VecVirtual
		for i, row := range []reg.Register{a, b, c, d} {
			v[i] = t.vector()
			build.VMOVUPD(at(row), v[i])
		}
		for _, pair := range [][2]int{{0, 2}, {1, 3}, {0, 1}, {2, 3}} {
			v[pair[0]], v[pair[1]] = order(v[pair[0]], v[pair[1]])
		}
		for i, row := range []reg.Register{a, b, lower, upper} {
			build.VMOVUPD(v[i], at(row))
		}
	}
	build.ORQ(skip, a) // so that the carry passes over those bits
	build.ADDQ(operand.Imm(octetBytes), a)
	build.ANDNQ(a, skip, a)
	build.CMPQ(a, end)
	build.JLT(operand.LabelRef("four"))
	build.VZEROUPPER()
	build.RET()
}

func emitColumnDistances(t target) {
	build.TEXT(t.name("columnDistances"), build.NOSPLIT, "func(sums, a, b *[8]float64, n int)")
	build.Pragma("noescape")
	at := build.GP64()
	rows := func(name string) operand.Mem {
		return operand.Mem{Base: build.Load(build.Param(name), build.GP64()), Index: at, Scale: 1}
	}
	result, a, b, end := operand.Mem{Base: rows("sums").Base}, rows("a"), rows("b"), octetsParameter("n")
	sums := make([]reg.VecVirtual, octetBytes/t.width())
	for i := range sums {
		sums[i] = t.vector()
		build.VXORPD(sums[i], sums[i], sums[i])
	}
	build.XORQ(at, at)
	build.Label("row")
	for i, sum := range sums {
		gap := t.vector()
		build.VMOVUPD(a.Offset(i*t.width()), gap)
		build.VSUBPD(b.Offset(i*t.width()), gap, gap)
		build.VPSLLQ(operand.Imm(1), gap, gap) // drops the sign
		build.VPSRLQ(operand.Imm(1), gap, gap)
		build.VADDPD(gap, sum, sum)
	}
	build.ADDQ(operand.Imm(octetBytes), at)
	build.CMPQ(at, end)
	build.JLT(operand.LabelRef("row"))
	for i, sum := range sums {
		build.VMOVUPD(sum, result.Offset(i*t.width()))
	}
	build.VZEROUPPER()
	build.RET()
}
