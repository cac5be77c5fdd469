package main

import (
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/connectome/connectome/internal/kernel/winograd"
)

func init() { families["image"] = emitImage }

// emitImage writes the kernels whose portable twins are in image.go.
func emitImage(t target) {
	if t.size != 4 {
		return
	}
	for transform, name := range [winograd.Transforms]string{"Input", "Filter", "Output", "InputAdjoint", "FilterAdjoint", "OutputAdjoint"} {
		emitWinograd(t, "winograd"+name, winograd.Transform(transform))
	}
	emitLanes(t, "maxPool", "y, top, bottom", "", func(w *laneWriter) {
		pair := func(line string) reg.VecVirtual {
			return w.binary(build.VMAXPS, w.loadRun(line, 0), w.loadRun(line, 1))
		}
		w.store("y", w.binary(build.VMAXPS, pair("top"), pair("bottom")))
	})
	emitLanes(t, "maxPoolBackward", "dTop, dBottom, top, bottom, y, dy", "", func(w *laneWriter) {
		y, unclaimed, zero := w.load("y"), w.load("dy"), zeroVector(t)
		for _, line := range [][2]string{{"top", "dTop"}, {"bottom", "dBottom"}} {
			for run := range 2 {
				claimed := w.whereLess(w.loadRun(line[0], run), y, zero, unclaimed)
				w.storeRun(line[1], run, claimed)
				unclaimed = w.sub(unclaimed, claimed)
			}
		}
	})
}

// emitWinograd writes a transform of a grid of n values a cell: first down each column, then along each row.
func emitWinograd(t target, name string, transform winograd.Transform) {
	build.TEXT(t.name(name), 0, "func(n int, dst, src *float32, dstDown, dstAcross, srcDown, srcAcross int)")
	build.Pragma("noescape")
	w := &laneWriter{target: t}
	rows, cols := transform.Dims()
	halfway := build.GP64()
	build.LEAQ(build.AllocLocal((rows*cols+1)*t.width()).Offset(t.width()-1), halfway)
	build.ANDQ(operand.I8(-t.width()), halfway)
	between := func(i, j int) operand.Mem { return operand.Mem{Base: halfway, Disp: (i*cols + j) * t.width()} }

	left, dst, src := loadArgument("n"), loadArgument("dst"), loadArgument("src")
	dstDown, dstAcross, srcDown, srcAcross := loadArgument("dstDown"), loadArgument("dstAcross"), loadArgument("srcDown"), loadArgument("srcAcross")
	combine := combiner(w, transform)
	body := func() {
		values := make([]reg.VecVirtual, cols)
		from := rowsFrom(src, srcDown, cols)
		for j := range cols {
			for k := range values {
				values[k] = w.loadAt(from.row(k))
			}
			for i := range rows {
				build.VMOVUPS(combine(i, values), between(i, j))
			}
			from.advance(srcAcross)
		}
		to := rowsFrom(dst, dstAcross, rows)
		for i := range rows {
			for k := range values {
				values[k] = t.vector()
				build.VMOVUPS(between(i, k), values[k])
			}
			for j := range rows {
				result := combine(j, values)
				if transform.Adds() {
					result = w.add(result, w.loadAt(to.row(j)))
				}
				w.storeAt(to.row(j), result)
			}
			to.advance(dstDown)
		}
	}

	build.Label("whole")
	build.CMPQ(left, operand.U8(t.lanes()))
	build.JL(operand.LabelRef("partial"))
	body()
	build.ADDQ(operand.U8(t.width()), src)
	build.ADDQ(operand.U8(t.width()), dst)
	build.SUBQ(operand.U8(t.lanes()), left)
	build.JMP(operand.LabelRef("whole"))

	build.Label("partial")
	build.TESTQ(left, left)
	build.JZ(operand.LabelRef("done"))
	w.maskFirst(left)
	body()
	build.Label("done")
	build.VZEROUPPER()
	build.RET()
}

// combiner loads the matrix's constants, and returns the function that multiplies one of its rows by some values.
func combiner(w *laneWriter, transform winograd.Transform) func(row int, values []reg.VecVirtual) reg.VecVirtual {
	rows, cols := transform.Dims()
	magnitudes := map[float32]reg.VecVirtual{1: nil}
	magnitude := func(i, j int) float32 { return float32(math.Abs(float64(transform.At(i, j)))) }
	for i := range rows * cols {
		m := magnitude(i/cols, i%cols)
		if _, loaded := magnitudes[m]; !loaded && m != 0 {
			magnitudes[m] = w.constant(m)
		}
	}
	return func(row int, values []reg.VecVirtual) reg.VecVirtual {
		// A term with a factor of one starts the sum with a move, which costs nothing.
		sum, start := w.vector(), -1
		for k := range values {
			if transform.At(row, k) == 1 {
				start = k
			}
		}
		if start >= 0 {
			build.VMOVAPS(values[start], sum)
		} else {
			build.VXORPS(sum, sum, sum)
		}
		for k, v := range values {
			switch factor := transform.At(row, k); {
			case k == start || factor == 0:
			case factor == 1:
				build.VADDPS(v, sum, sum)
			case factor == -1:
				build.VSUBPS(v, sum, sum)
			case factor > 0:
				w.fma(v, magnitudes[factor], sum)
			default:
				w.fnma(v, magnitudes[-factor], sum)
			}
		}
		return sum
	}
}
