package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["samples"] = func(t target) {
		emitColumnMoments(t)
		emitColumnAffine(t)
	}
}

// emitColumnMoments writes the kernel that adds some rows to the running sums and extremes of each of n columns.
func emitColumnMoments(t target) {
	t.beginKernel("columnMoments", "func(x *byte, centres, scales, sums, squares, least, greatest *float64, rows, n int)")
	w, first, down := t.wide(), loadArgument("x"), loadArgument("n")
	build.IMUL3Q(operand.U8(t.size), down, down)
	// The processor cannot foresee a walk down short columns, so as many following rows are asked for, in order.
	ahead := loadArgument("rows")
	build.IMULQ(down, ahead)
	build.ADDQ(first, ahead)
	stepLoop("column", w.lanes(), func(i reg.Register) {
		home := func(name string) operand.Mem { return w.elementAt(loadArgument(name), i) }
		centre, scale, held := w.fetch(home("centres")), w.fetch(home("scales")), map[string]reg.VecVirtual{}
		names := []string{"sums", "squares", "least", "greatest"}
		for _, name := range names {
			held[name] = w.fetch(home(name))
		}
		x, rows := copyOfRegister(first), loadArgument("rows")
		build.Label("row")
		t.gatherMoments(t.widened(t.elementAt(x, i)), centre, scale, held["sums"], held["squares"], held["least"], held["greatest"])
		build.PREFETCHT1(operand.Mem{Base: ahead})
		build.ADDQ(operand.U8(w.lanes()*t.size), ahead)
		build.ADDQ(down, x)
		build.DECQ(rows)
		build.JNZ(operand.LabelRef("row"))
		for _, name := range names {
			build.VMOVUPD(held[name], home(name))
		}
	})
	endKernel()
}

// emitColumnAffine writes the kernel for one row of at least a vector of float64.
func emitColumnAffine(t target) {
	t.beginKernel("columnAffine", "func(dst, x *byte, centres, scales *float64, n int)")
	w := t.wide()
	dst, x, centres, scales := loadArgument("dst"), loadArgument("x"), loadArgument("centres"), loadArgument("scales")
	w.coverLoop(func(i reg.Register) {
		build.PREFETCHT0(t.elementAt(x, i).Offset(streamAhead))
		t.storeAffine(t.elementAt(dst, i), t.widened(t.elementAt(x, i)), w.elementAt(centres, i), w.elementAt(scales, i))
	})
	endKernel()
}
