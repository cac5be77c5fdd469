package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["edges"] = func(t target) {
		emitWeigh(t)
		emitFrontierRelax(t)
		emitFrontierLeastKey(t)
		emitFirstAbove(t)
		emitMoments(t)
		emitAffine(t)
		emitWiden(t)
		if t == targets[0] {
			emitPrefetch()
		}
		for norm := 0; norm < 3 && t.size == 8; norm++ {
			emitDifferences(t, norm, 1)
			emitDifferences(t, norm, 4)
		}
	}
}

// streamAhead is how many bytes ahead a pass over memory asks for its data.
const streamAhead = 2048

func emitPrefetch() {
	build.TEXT("prefetch", attr.NOSPLIT, "func(x *byte, n int)")
	build.Pragma("noescape")
	x := loadArgument("x")
	stepLoop("line", 64, func(i reg.Register) { build.PREFETCHT1(operand.Mem{Base: x, Index: i, Scale: 1}) })
	build.RET()
}

func emitWeigh(t target) {
	t.beginKernel("weigh", "func(dst, src, mirror *byte, n int, absolute bool, low, high float64, extremes *byte)")
	dst, src, mirror, extremes := loadArgument("dst"), loadArgument("src"), loadArgument("mirror"), loadArgument("extremes")
	low, high, zero, magnitude := t.spread("low"), t.spread("high"), zeroVector(t), t.fetch(t.magnitudeMask())
	absolute := build.GP64()
	build.MOVBQZX(build.Load(build.Param("absolute"), build.GP8()), absolute)
	build.DECQ(absolute)
	keep := t.result(build.VORPS, magnitude, t.spreadWord(absolute))

	var seen [5]reg.VecVirtual
	home := func(i int) operand.Mem { return operand.Mem{Base: extremes, Disp: 16 * t.size * i} }
	for i := range seen {
		seen[i] = t.fetch(home(i))
	}
	upper, lower, mismatch, least, poison := seen[0], seen[1], seen[2], seen[3], seen[4]
	t.coverLoop(func(i reg.Register) {
		w, other := t.fetch(t.elementAt(src, i)), t.fetch(t.elementAt(mirror, i))
		difference := t.result(t.subtract(), other, w)
		t.maximum()(t.result(build.VANDPS, magnitude, w), upper, upper)
		t.maximum()(t.result(build.VANDPS, magnitude, other), lower, lower)
		t.maximum()(t.result(build.VANDPS, magnitude, difference), mismatch, mismatch)
		build.VORPS(t.result(t.subtract(), difference, difference), poison, poison)
		t.replace(w, t.where(w, isEqual, zero), other)
		t.minimum()(w, least, least)
		build.VANDPS(keep, w, w)
		t.maximum()(low, w, w)
		t.minimum()(high, w, w)
		pick(t, build.VADDPS, build.VADDPD)(zero, w, w)
		build.VMOVUPS(w, t.elementAt(dst, i))
	})
	for i, v := range seen {
		build.VMOVUPS(v, home(i))
	}
	endKernel()
}

func emitFrontierRelax(t target) {
	t.beginKernel("frontierRelax", "func(best *byte, keys *uint32, row *byte, n, first, node int) float64")
	best, keys, row, first := loadArgument("best"), loadArgument("keys"), loadArgument("row"), loadArgument("first")
	node := t.spreadWord(loadArgument("node"))
	offsets := t.fetch(wordTable(t.words(), func(i int) int { return i * 4 / t.size }))
	peak := t.fetch(t.minusInfinity())
	copies := 0
	t.coverLoop(func(i reg.Register) {
		build.PREFETCHT0(t.elementAt(row, i).Offset(streamAhead))
		w, old := t.fetch(t.elementAt(row, i)), t.fetch(t.elementAt(best, i))
		// A node's best edge changes only a few times, so most vectors need nothing more.
		copies++
		unchanged := fmt.Sprint("unchanged", copies)
		if improved := t.where(w, isAtLeast, old); t.avx512 {
			build.KORTESTW(improved, improved)
		} else {
			build.VTESTPS(improved, improved)
		}
		build.JZ(operand.LabelRef(unchanged))

		start := build.GP64()
		build.LEAQ(operand.Mem{Base: first, Index: i, Scale: 1}, start)
		others := t.result(build.VPADDD, offsets, t.spreadWord(start))
		key := t.result(build.VPSLLD, operand.U8(16), t.result(build.VPMINUD, node, others))
		build.VORPS(t.result(build.VPMAXUD, node, others), key, key)
		oldKey := t.fetch(t.elementAt(keys, i))
		t.replace(oldKey, t.where(w, isEqual, old), t.result(build.VPMINUD, key, oldKey))
		t.replace(oldKey, t.where(w, isGreater, old), key)
		build.VMOVUPS(oldKey, t.elementAt(keys, i))
		// Where either operand is NaN, a maximum is the first one here.
		t.maximum()(old, w, old)
		build.VMOVUPS(old, t.elementAt(best, i))

		build.Label(unchanged)
		t.maximum()(peak, old, peak)
	})
	result := t.fold(t.maximum(), t.size, peak)
	if t.size == 4 {
		build.VCVTSS2SD(result, result, result)
	}
	storeScalar(result, 0)
	endKernel()
}

func emitFrontierLeastKey(t target) {
	t.beginKernel("frontierLeastKey", "func(best *byte, keys *uint32, n int, peak float64) uint32")
	best, keys, peak := loadArgument("best"), loadArgument("keys"), t.spread("peak")
	none := t.fetch(t.filled(1<<32-1, 1<<64-1))
	least := t.fetch(none)
	t.coverLoop(func(i reg.Register) {
		key := t.fetch(none)
		t.replace(key, t.where(peak, isEqual, t.elementAt(best, i)), t.fetch(t.elementAt(keys, i)))
		build.VPMINUD(key, least, least)
	})
	result := build.GP32()
	build.VMOVD(t.fold(build.VPMINUD, 4, least), result)
	build.Store(result, build.ReturnIndex(0))
	endKernel()
}

func emitFirstAbove(t target) {
	t.beginKernel("firstAbove", "func(x *byte, n int, limit float64) int")
	x, limit, set, at := loadArgument("x"), t.spread("limit"), build.GP64(), build.GP64()
	t.coverLoop(func(i reg.Register) {
		build.PREFETCHT0(t.elementAt(x, i).Offset(2 * streamAhead))
		t.setLanes(set, t.where(limit, isLess, t.elementAt(x, i)))
		build.MOVQ(i, at)
		build.TESTQ(set, set)
		build.JNZ(operand.LabelRef("found"))
	})
	build.MOVQ(operand.U32(1<<t.lanes()), set)
	build.Label("found")
	build.TZCNTQ(set, set)
	build.ADDQ(set, at)
	build.Store(at, build.ReturnIndex(0))
	endKernel()
}

// momentLanes is the kernels' sumLanes.
const momentLanes = 16

// eachWidened emits a loop that visits the argument x as vectors of float64, momentLanes elements at a time.
func (t target) eachWidened(visit func(part int, wide reg.VecVirtual, i reg.Register, home operand.Mem)) {
	x, lanes := loadArgument("x"), t.width()/8
	stepLoop("lanes", momentLanes, func(i reg.Register) {
		for part := range momentLanes / lanes {
			home := t.elementAt(x, i).Offset(part * lanes * t.size)
			if part*lanes*t.size%64 == 0 {
				build.PREFETCHT0(home.Offset(streamAhead))
			}
			visit(part, t.widened(home), i, home)
		}
	})
}

func (t target) wide() target { return target{t.avx512, 8} }

func emitMoments(t target) {
	t.beginKernel("moments", "func(x *byte, n int, centre, scale float64) (sum, squares, least, greatest float64)")
	w := t.wide()
	centre, scale := w.spread("centre"), w.spread("scale")
	least, greatest := w.fetch(w.plusInfinity()), w.fetch(w.minusInfinity())
	var sums, squares []reg.VecVirtual
	for range momentLanes / w.lanes() {
		sums, squares = append(sums, zeroVector(w)), append(squares, zeroVector(w))
	}
	t.eachWidened(func(part int, v reg.VecVirtual, _ reg.Register, _ operand.Mem) {
		t.gatherMoments(v, centre, scale, sums[part], squares[part], least, greatest)
	})
	storeScalar(w.fold(build.VADDPD, 8, sums...), 0)
	storeScalar(w.fold(build.VADDPD, 8, squares...), 1)
	storeScalar(w.fold(build.VMINPD, 8, least), 2)
	storeScalar(w.fold(build.VMAXPD, 8, greatest), 3)
	endKernel()
}

func (t target) gatherMoments(v, centre, scale, sum, squares, least, greatest reg.Register) {
	build.VMINPD(v, least, least)
	build.VMAXPD(v, greatest, greatest)
	build.VSUBPD(centre, v, v)
	build.VMULPD(scale, v, v)
	build.VADDPD(v, sum, sum)
	build.VFMADD231PD(v, v, squares)
}

// widened returns a vector of float64 from as many elements.
func (t target) widened(from operand.Mem) reg.VecVirtual {
	return t.result(pick(t, build.VCVTPS2PD, build.VMOVUPD), from)
}

func emitAffine(t target) {
	t.beginKernel("affine", "func(x *byte, n int, centre, scale float64)")
	centre, scale := t.wide().spread("centre"), t.wide().spread("scale")
	t.eachWidened(func(_ int, v reg.VecVirtual, _ reg.Register, home operand.Mem) {
		t.storeAffine(home, v, centre, scale)
	})
	endKernel()
}

func (t target) storeAffine(home operand.Mem, v reg.VecVirtual, centre, scale operand.Op) {
	build.VSUBPD(centre, v, v)
	build.VMULPD(scale, v, v)
	switch {
	case t.size == 8:
		build.VMOVUPD(v, home)
	case t.avx512:
		build.VCVTPD2PS(v, v.AsY())
		build.VMOVUPS(v.AsY(), home)
	default:
		build.VCVTPD2PSY(v, v.AsX())
		build.VMOVUPS(v.AsX(), home)
	}
}

func emitWiden(t target) {
	t.beginKernel("widen", "func(dst *float64, x *byte, n int)")
	dst := loadArgument("dst")
	t.eachWidened(func(part int, v reg.VecVirtual, i reg.Register, _ operand.Mem) {
		build.VMOVUPD(v, t.wide().elementAt(dst, i).Offset(part*t.width()))
	})
	endKernel()
}

// emitDifferences writes the kernel for side x side pairs of rows. Each pair has 8 running sums, at both levels.
func emitDifferences(t target, norm, side int) {
	const squares = 1
	t.beginKernel(fmt.Sprintf("differences%s%d", [...]string{"Sum", "Squares", "Greatest"}[norm], side),
		"func(dst, a, b *float64, dstStride, aStride, bStride, n int)")
	combine, combineScalar := build.VADDPD, build.VADDSD
	if norm > squares {
		combine, combineScalar = build.VMAXPD, build.VMAXSD
	}
	rowsOf := func(name string) stridedRows { return rowsFrom(loadArgument(name), loadArgument(name+"Stride"), side) }
	magnitude, parts := t.fetch(t.magnitudeMask()), 8/t.lanes()
	held := max(side/parts, 1) // the rows and columns whose sums fit the registers
	for block := range side / held * side / held {
		top, left := block/(side/held)*held, block%(side/held)*held
		sums := make([]reg.VecVirtual, held*held*parts)
		for i := range sums {
			sums[i] = zeroVector(t)
		}
		a, b := rowsOf("a"), rowsOf("b")
		stepLoop(fmt.Sprint("block", block), 8, func(reg.Register) {
			for part := range parts {
				var columns []reg.VecVirtual
				for j := range held {
					columns = append(columns, t.fetch(b.row(left+j).Offset(part*t.width())))
				}
				for i := range held {
					row := t.fetch(a.row(top + i).Offset(part * t.width()))
					for j, column := range columns {
						d, sum := t.result(build.VSUBPD, column, row), sums[(i*held+j)*parts+part]
						if norm == squares {
							build.VFMADD231PD(d, d, sum)
						} else {
							build.VANDPD(magnitude, d, d)
							combine(d, sum, sum)
						}
					}
				}
			}
			a.advance(operand.U8(64))
			b.advance(operand.U8(64))
		})
		dst := rowsOf("dst")
		for pair := range held * held {
			total, home := t.fold(combine, 8, sums[pair*parts:][:parts]...), dst.row(top+pair/held).Offset(8*(left+pair%held))
			combineScalar(home, total, total)
			build.VMOVSD(total, home)
		}
	}
	endKernel()
}
