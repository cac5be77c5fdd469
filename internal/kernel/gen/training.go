package main

import (
	"math"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() { families["training"] = emitTraining }

// emitTraining writes the formulas whose portable twins are in training.go and training_neurons.go.
func emitTraining(t target) {
	if t.size != 4 {
		return
	}
	emitLanes(t, "activate", "x, last, bias", "slope", (*laneWriter).activate)
	emitLanes(t, "activateBackward", "dy, last, y, dBias", "slope", (*laneWriter).activateBackward)
	emitLanes(t, "addMoments", "a, last, b, aCentre, bCentre, sums, products", "", (*laneWriter).addMoments)
	emitLanes(t, "normalize", "y, last, x, centre, scale, shift", "", (*laneWriter).normalize)
	emitLanes(t, "normalizeBackward", "dy, last, x, centre, scale, tilt, shift", "", (*laneWriter).normalizeBackward)
	emitLanes(t, "descend", "weights, velocity, gradient", "decay, momentum, gain, rate, lead", (*laneWriter).descend)
	emitLanes(t, "drop", "y, x, counters", "key, threshold, scale", (*laneWriter).drop)
	emitLanes(t, "exponentiate", "x", "", func(w *laneWriter) {
		w.store("x", w.exp2(w.atMost(w.atLeast(w.mul(w.load("x"), w.constant(math.Log2E)), -127), 128)))
	})
	emitScalePixels(t)
	if !t.avx512 {
		emitDenormalControl()
	}
}

// downRows repeats body for the current vector of each row of n elements, until the first matrix reaches "last".
func (w *laneWriter) downRows(matrices []string, body func(row *laneWriter)) {
	row := *w
	row.pointers = map[string]reg.Register{}
	for _, name := range matrices {
		row.pointers[name] = copyOfRegister(w.pointers[name])
	}
	label := "row"
	if w.mask != nil {
		label = "partialRow"
	}
	build.Label(label)
	body(&row)
	for _, name := range matrices {
		build.ADDQ(w.strides[0], row.pointers[name])
	}
	build.CMPQ(row.pointers[matrices[0]], w.pointers["last"])
	build.JLS(operand.LabelRef(label))
}

// whereLess returns then in the lanes where a < b, and otherwise in the rest.
func (w *laneWriter) whereLess(a, b, then, otherwise reg.VecVirtual) reg.VecVirtual {
	less, v := operand.U8(0x11), w.vector()
	if w.avx512 {
		mask := build.K()
		build.VCMPPS(less, b, a, mask)
		build.VBLENDMPS(then, otherwise, mask, v)
	} else {
		build.VCMPPS(less, b, a, v)
		build.VBLENDVPS(v, then, otherwise, v)
	}
	return v
}

// leak returns x where y is positive, and slope*x elsewhere.
func (w *laneWriter) leak(x, y, zero reg.VecVirtual) reg.VecVirtual {
	return w.whereLess(zero, y, x, w.mul(x, w.scalars["slope"]))
}

func (w *laneWriter) activate() {
	bias, zero := w.load("bias"), zeroVector(w.target)
	w.downRows([]string{"x"}, func(row *laneWriter) {
		x := w.add(row.load("x"), bias)
		row.store("x", w.leak(x, x, zero))
	})
}

func (w *laneWriter) activateBackward() {
	sum, zero := zeroVector(w.target), zeroVector(w.target)
	w.downRows([]string{"dy", "y"}, func(row *laneWriter) {
		d := w.leak(row.load("dy"), row.load("y"), zero)
		row.store("dy", d)
		build.VADDPS(d, sum, sum)
	})
	w.store("dBias", w.add(w.load("dBias"), sum))
}

func (w *laneWriter) addMoments() {
	aCentre, bCentre, sum, product := w.load("aCentre"), w.load("bCentre"), zeroVector(w.target), zeroVector(w.target)
	w.downRows([]string{"a", "b"}, func(row *laneWriter) {
		a := w.sub(row.load("a"), aCentre)
		build.VADDPS(a, sum, sum)
		w.fma(a, w.sub(row.load("b"), bCentre), product)
	})
	w.store("sums", w.add(w.load("sums"), sum))
	w.store("products", w.add(w.load("products"), product))
}

func (w *laneWriter) normalize() {
	centre, scale, shift := w.load("centre"), w.load("scale"), w.load("shift")
	w.downRows([]string{"y", "x"}, func(row *laneWriter) {
		row.store("y", w.add(w.mul(w.sub(row.load("x"), centre), scale), shift))
	})
}

func (w *laneWriter) normalizeBackward() {
	centre, scale, tilt, shift := w.load("centre"), w.load("scale"), w.load("tilt"), w.load("shift")
	w.downRows([]string{"dy", "x"}, func(row *laneWriter) {
		row.store("dy", w.mul(w.fnma(w.sub(row.load("x"), centre), tilt, w.sub(row.load("dy"), shift)), scale))
	})
}

func (w *laneWriter) descend() {
	weights := w.load("weights")
	gradient := w.fma(w.scalars["decay"], weights, w.load("gradient"))
	velocity := w.fma(w.scalars["momentum"], w.load("velocity"), w.mul(w.scalars["gain"], gradient))
	w.store("velocity", velocity)
	w.store("weights", w.fnma(w.scalars["lead"], gradient, w.fnma(w.scalars["rate"], velocity, weights)))
	w.store("gradient", zeroVector(w.target))
}

func (w *laneWriter) drop() {
	bits := w.binary(build.VPADDD, w.load("counters"), w.scalars["key"])
	shifted := func(by uint8) reg.VecVirtual {
		v := w.vector()
		build.VPSRLD(operand.U8(by), bits, v)
		return v
	}
	for _, round := range []struct {
		shift  uint8
		factor uint32
	}{{16, 0x85ebca6b}, {13, 0xc2b2ae35}} {
		factor := w.constant(math.Float32frombits(round.factor))
		bits = w.binary(build.VPMULLD, w.binary(build.VXORPS, bits, shifted(round.shift)), factor)
	}
	draw := shifted(8)
	build.VCVTDQ2PS(draw, draw)
	w.store("y", w.whereLess(draw, w.scalars["threshold"], zeroVector(w.target), w.mul(w.load("x"), w.scalars["scale"])))
}

// emitScalePixels takes whole groups of 16.
func emitScalePixels(t target) {
	build.TEXT(t.name("scalePixels"), attr.NOSPLIT, "func(groups int, dst *float32, pixels, next *uint8)")
	build.Pragma("noescape")
	w := &laneWriter{target: t}
	groups, dst, pixels, next := loadArgument("groups"), loadArgument("dst"), loadArgument("pixels"), loadArgument("next")
	white := w.constant(255)
	build.Label("group")
	build.PREFETCHT1(operand.Mem{Base: next})
	for i := 0; i < 16; i += t.lanes() {
		v := t.vector()
		build.VPMOVZXBD(operand.Mem{Base: pixels, Disp: i}, v)
		build.VCVTDQ2PS(v, v)
		build.VMOVUPS(w.div(v, white), operand.Mem{Base: dst, Disp: 4 * i})
	}
	build.ADDQ(operand.U8(16), pixels)
	build.ADDQ(operand.U8(16), next)
	build.ADDQ(operand.U8(64), dst)
	build.DECQ(groups)
	build.JNZ(operand.LabelRef("group"))
	build.VZEROUPPER()
	build.RET()
}

func emitDenormalControl() {
	build.TEXT("swapFloatControl", attr.NOSPLIT, "func(control uint32) (was uint32)")
	control, _ := build.Param("control").Resolve()
	was, _ := build.Return("was").Resolve()
	build.STMXCSR(was.Addr)
	build.LDMXCSR(control.Addr)
	build.RET()
}
