package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() { families["sparse"] = emitSparse }

const (
	// stripBytes is a row of a strip: 128 float32 values.
	stripBytes = 512
	// sparseSums is the least number of independent sums that keeps two multipliers busy.
	sparseSums = 8
)

func emitSparse(t target) {
	if t.size != 4 {
		return
	}
	emitNonzeros(t)
	emitSparseProduct(t)
	emitSparseDescent(t)
}

// emitNonzeros sets a bit for each value that is not zero, in whole groups of 16.
func emitNonzeros(t target) {
	build.TEXT(t.name("nonzeros"), attr.NOSPLIT, "func(groups int, masks *uint64, x *float32)")
	build.Pragma("noescape")
	groups, masks, x, zero := loadArgument("groups"), loadArgument("masks"), loadArgument("x"), zeroVector(t)
	unequal := operand.U8(4)
	build.Label("group")
	if t.avx512 {
		mask := build.K()
		build.VCMPPS(unequal, operand.Mem{Base: x}, zero, mask)
		build.KMOVW(mask, operand.Mem{Base: masks})
	} else {
		for half := range 2 {
			v, bits := t.vector(), build.GP32()
			build.VCMPPS(unequal, operand.Mem{Base: x, Disp: 32 * half}, zero, v)
			build.VMOVMSKPS(v, bits)
			build.MOVB(bits.As8(), operand.Mem{Base: masks, Disp: half})
		}
	}
	build.ADDQ(operand.U8(64), x)
	build.ADDQ(operand.U8(2), masks)
	build.DECQ(groups)
	build.JNZ(operand.LabelRef("group"))
	build.VZEROUPPER()
	build.RET()
}

// sumMarked sums, over the set bits i of a mask, factor(i) times row i of a strip. It hands each vector of the result
// to finish, with its offset in the row.
func sumMarked(t target, masks, strip reg.Register, factor func(i reg.Register) operand.Mem, finish func(sum reg.VecVirtual, offset int)) {
	for start := 0; start < stripBytes; start += sparseSums * t.width() {
		term, summed := fmt.Sprint("term", start), fmt.Sprint("summed", start)
		var sums [sparseSums]reg.VecVirtual
		for v := range sums {
			sums[v] = zeroVector(t)
		}
		mask, i, row, x := build.GP64(), build.GP64(), build.GP64(), t.vector()
		build.MOVQ(operand.Mem{Base: masks}, mask)
		build.TESTQ(mask, mask)
		build.JZ(operand.LabelRef(summed))

		build.Label(term)
		build.TZCNTQ(mask, i)
		build.IMUL3Q(operand.U32(stripBytes), i, row)
		build.ADDQ(strip, row)
		build.VBROADCASTSS(factor(i), x)
		for v, sum := range sums {
			build.VFMADD231PS(operand.Mem{Base: row, Disp: start + v*t.width()}, x, sum)
		}
		build.BLSRQ(mask, mask)
		build.JNZ(operand.LabelRef(term))

		build.Label(summed)
		for v, sum := range sums {
			finish(sum, start+v*t.width())
		}
	}
}

// emitSparseProduct adds to each row of c the product of 64 columns of a and as many rows of a strip.
func emitSparseProduct(t target) {
	build.TEXT(t.name("sparseProduct"), attr.NOSPLIT, "func(c, a, strip *float32, masks *uint64, rows, cDown, aDown, masksDown int)")
	build.Pragma("noescape")
	c, a, strip, masks, rows := loadArgument("c"), loadArgument("a"), loadArgument("strip"), loadArgument("masks"), loadArgument("rows")
	cDown, aDown, masksDown := loadArgument("cDown"), loadArgument("aDown"), loadArgument("masksDown")
	ahead := build.GP64()
	build.LEAQ(operand.Mem{Base: strip, Disp: 64 * stripBytes}, ahead)

	build.Label("row")
	// The next 64 rows of the strip arrive meanwhile, in the course of a usual batch.
	const aheadBytes = 640
	for line := 0; line < aheadBytes; line += 64 {
		build.PREFETCHT1(operand.Mem{Base: ahead, Disp: line})
	}
	build.ADDQ(operand.U32(aheadBytes), ahead)
	sumMarked(t, masks, strip,
		func(i reg.Register) operand.Mem { return operand.Mem{Base: a, Index: i, Scale: 4} },
		func(sum reg.VecVirtual, offset int) {
			build.VADDPS(operand.Mem{Base: c, Disp: offset}, sum, sum)
			build.VMOVUPS(sum, operand.Mem{Base: c, Disp: offset})
		})
	build.ADDQ(cDown, c)
	build.ADDQ(aDown, a)
	build.ADDQ(masksDown, masks)
	build.DECQ(rows)
	build.JNZ(operand.LabelRef("row"))
	build.VZEROUPPER()
	build.RET()
}

// emitSparseDescent moves each row of a strip of weights against its gradient: a column of a times the strip dy.
func emitSparseDescent(t target) {
	build.TEXT(t.name("sparseDescent"), attr.NOSPLIT,
		"func(weights, velocity, a, dy *float32, masks *uint64, rows, aDown int, decay, momentum, rate float32)")
	build.Pragma("noescape")
	weights, velocity, a, dy := loadArgument("weights"), loadArgument("velocity"), loadArgument("a"), loadArgument("dy")
	masks, rows, aDown := loadArgument("masks"), loadArgument("rows"), loadArgument("aDown")
	scalar := func(name string) reg.VecVirtual {
		argument, _ := build.Param(name).Resolve()
		v := t.vector()
		build.VBROADCASTSS(argument.Addr, v)
		return v
	}
	decay, momentum, rate := scalar("decay"), scalar("momentum"), scalar("rate")

	build.Label("row")
	sumMarked(t, masks, dy,
		func(i reg.Register) operand.Mem {
			build.IMULQ(aDown, i)
			return operand.Mem{Base: a, Index: i, Scale: 1}
		},
		func(sum reg.VecVirtual, offset int) {
			w, wHome, vHome := t.vector(), operand.Mem{Base: weights, Disp: offset}, operand.Mem{Base: velocity, Disp: offset}
			build.VMOVUPS(wHome, w)
			build.VFMADD231PS(w, decay, sum)
			build.VFMADD231PS(vHome, momentum, sum)
			build.VFNMADD231PS(sum, rate, w)
			build.VMOVUPS(sum, vHome)
			build.VMOVUPS(w, wHome)
			if offset%64 == 0 {
				build.PREFETCHT0(wHome.Offset(4 * stripBytes))
				build.PREFETCHT0(vHome.Offset(4 * stripBytes))
			}
		})
	build.ADDQ(operand.U32(stripBytes), weights)
	build.ADDQ(operand.U32(stripBytes), velocity)
	build.ADDQ(operand.U8(4), a)
	build.ADDQ(operand.U8(8), masks)
	build.DECQ(rows)
	build.JNZ(operand.LabelRef("row"))
	build.VZEROUPPER()
	build.RET()
}
