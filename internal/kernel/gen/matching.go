package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["matching"] = func(t target) {
		if t.size == 8 {
			emitRelax(t)
			for _, norm := range []string{"Sum", "Euclidean", "Greatest"} {
				emitPlaneDistances(t, norm, 1)
				emitPlaneDistances(t, norm, 2)
			}
		}
	}
}

// matchingStep is kernel.MatchingStep.
const matchingStep = 16

// A matchingLoop walks float64 arrays of n elements, matchingStep at a time.
type matchingLoop struct {
	target
	at, n reg.Register
}

func newMatchingLoop(t target, name, signature string) matchingLoop {
	build.TEXT(t.name(name), build.NOSPLIT, signature)
	build.Pragma("noescape")
	return matchingLoop{t, build.GP64(), build.Load(build.Param("n"), build.GP64())}
}

func (l matchingLoop) array(name string) operand.Mem {
	return operand.Mem{Base: build.Load(build.Param(name), build.GP64()), Index: l.at, Scale: 8}
}

func (l matchingLoop) broadcast(name string) reg.VecVirtual {
	v := l.vector()
	build.VBROADCASTSD(build.Load(build.Param(name), build.XMM()), v)
	return v
}

// each calls body for every vector of a step, with its offset in bytes.
func (l matchingLoop) each(body func(offset int)) {
	build.XORQ(l.at, l.at)
	build.Label("step")
	for offset := 0; offset < 8*matchingStep; offset += l.width() {
		body(offset)
	}
	build.ADDQ(operand.Imm(matchingStep), l.at)
	build.CMPQ(l.at, l.n)
	build.JLT(operand.LabelRef("step"))
}

func emitPlaneDistances(t target, norm string, power int) {
	l := newMatchingLoop(t, fmt.Sprint("plane", norm, power), "func(dst, xs, ys *float64, n int, x, y float64)")
	dst, xs, ys, x, y := l.array("dst"), l.array("xs"), l.array("ys"), l.broadcast("x"), l.broadcast("y")
	l.each(func(offset int) {
		dx, dy := t.vector(), t.vector()
		build.VSUBPD(xs.Offset(offset), x, dx)
		build.VSUBPD(ys.Offset(offset), y, dy)
		if norm == "Euclidean" {
			build.VMULPD(dx, dx, dx)
			build.VMULPD(dy, dy, dy)
		} else {
			build.VANDPD(t.magnitudeMask(), dx, dx)
			build.VANDPD(t.magnitudeMask(), dy, dy)
		}
		if norm == "Greatest" {
			build.VMAXPD(dx, dy, dx)
		} else {
			build.VADDPD(dx, dy, dx)
		}
		if norm == "Euclidean" && power == 1 {
			build.VSQRTPD(dx, dx)
		} else if norm != "Euclidean" && power == 2 {
			build.VMULPD(dx, dx, dx)
		}
		build.VMOVUPD(dx, dst.Offset(offset))
	})
	build.VZEROUPPER()
	build.RET()
}

func emitRelax(t target) {
	l := newMatchingLoop(t, "relax", "func(lengths, costs, prices *float64, n int, offset float64) (index int, least float64)")
	lengths, costs, prices, shift := l.array("lengths"), l.array("costs"), l.array("prices"), l.broadcast("offset")
	minima := make([]reg.VecVirtual, matchingStep/t.lanes())
	for i := range minima {
		minima[i] = t.vector()
		build.VBROADCASTSD(operand.Mem{Base: lengths.Base}, minima[i])
	}
	l.each(func(offset int) {
		length, least := t.vector(), minima[offset/t.width()]
		build.VMOVUPD(costs.Offset(offset), length)
		build.VADDPD(prices.Offset(offset), length, length)
		build.VADDPD(shift, length, length)
		build.VMINPD(lengths.Offset(offset), length, length)
		build.VMOVUPD(length, lengths.Offset(offset))
		build.VMINPD(length, least, least)
	})

	least, swapped := minima[0], t.vector()
	for _, other := range minima[1:] {
		build.VMINPD(other, least, least)
	}
	if t.avx512 {
		build.VSHUFF64X2(operand.Imm(0b01001110), least, least, swapped)
		build.VMINPD(swapped, least, least)
	}
	for _, pattern := range []uint64{0b01001110, 0b10110001} {
		build.VPERMPD(operand.Imm(pattern), least, swapped)
		build.VMINPD(swapped, least, least)
	}

	found := build.GP64()
	build.MOVQ(operand.I32(-t.lanes()), l.at)
	build.Label("find")
	build.ADDQ(operand.Imm(uint64(t.lanes())), l.at)
	const equalOrUnordered = 8 // so that the search ends even on NaN
	if t.avx512 {
		mask := build.K()
		build.VCMPPD(operand.Imm(equalOrUnordered), lengths, least, mask)
		build.KMOVW(mask, found.As32())
	} else {
		build.VCMPPD(operand.Imm(equalOrUnordered), lengths, least, swapped)
		build.VMOVMSKPD(swapped, found.As32())
	}
	build.TESTL(found.As32(), found.As32())
	build.JZ(operand.LabelRef("find"))
	build.TZCNTL(found.As32(), found.As32())
	build.ADDQ(found, l.at)
	build.Store(l.at, build.Return("index"))
	build.VZEROUPPER()
	build.Store(least.AsX(), build.Return("least"))
	build.RET()
}
