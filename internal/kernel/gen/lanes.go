package main

import (
	"fmt"
	"math"
	"strings"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// laneWriter writes the body of a float32 kernel that treats each of n elements alone. Each operation returns a new
// register, so that a body reads like its formula.
type laneWriter struct {
	target
	pointers map[string]reg.Register
	scalars  map[string]reg.VecVirtual
	// strides holds the bytes in 1 and in 3 runs of n elements.
	strides [2]reg.GPVirtual
	// mask is set while the last, partial vector is written.
	mask reg.Register
}

// emitLanes emits name(n int, pointers *float32, scalars float32). The lists are separated by commas.
func emitLanes(t target, name, pointers, scalars string, body func(*laneWriter)) {
	signature := fmt.Sprintf("func(n int, %s *float32", pointers)
	if scalars != "" {
		signature += fmt.Sprintf(", %s float32", scalars)
	}
	build.TEXT(t.name(name), attr.NOSPLIT, signature+")")
	build.Pragma("noescape")

	w := &laneWriter{target: t, pointers: map[string]reg.Register{}, scalars: map[string]reg.VecVirtual{}}
	left := build.Load(build.Param("n"), build.GP64())
	w.strides = [2]reg.GPVirtual{build.GP64(), build.GP64()}
	build.LEAQ(operand.Mem{Base: left, Index: left, Scale: 1}, w.strides[0])
	build.ADDQ(w.strides[0], w.strides[0])
	build.LEAQ(operand.Mem{Base: w.strides[0], Index: w.strides[0], Scale: 2}, w.strides[1])
	pointerNames := strings.Split(pointers, ", ")
	for _, p := range pointerNames {
		w.pointers[p] = build.Load(build.Param(p), build.GP64())
	}
	for s := range strings.FieldsSeq(strings.ReplaceAll(scalars, ",", "")) {
		w.scalars[s] = w.argument(s)
	}

	build.Label("whole")
	build.CMPQ(left, operand.U8(t.lanes()))
	build.JL(operand.LabelRef("partial"))
	body(w)
	for _, p := range pointerNames {
		build.ADDQ(operand.U8(t.width()), w.pointers[p])
	}
	build.SUBQ(operand.U8(t.lanes()), left)
	build.JMP(operand.LabelRef("whole"))

	build.Label("partial")
	build.TESTQ(left, left)
	build.JZ(operand.LabelRef("done"))
	w.maskFirst(left)
	body(w)

	build.Label("done")
	build.VZEROUPPER()
	build.RET()
}

// argument loads a scalar anew, for a body that has no register to keep it in.
func (w *laneWriter) argument(name string) reg.VecVirtual {
	argument, err := build.Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	v := w.vector()
	build.VBROADCASTSS(argument.Addr, v)
	return v
}

func (w *laneWriter) maskFirst(count reg.Register) {
	bits := build.GP64()
	build.MOVQ(operand.I32(-1), bits)
	if w.avx512 {
		w.mask = build.K()
		build.BZHIQ(count, bits, bits)
		build.KMOVW(bits.As32(), w.mask)
		return
	}
	// One byte for each lane, widened with its sign.
	mask := build.YMM()
	build.SHLQ(operand.U8(3), count)
	build.BZHIQ(count, bits, bits)
	build.VMOVQ(bits, mask.AsX())
	build.VPMOVSXBD(mask.AsX(), mask)
	w.mask = mask
}

// address returns the current vector in one of up to four consecutive runs of n elements.
func (w *laneWriter) address(pointer string, run int) operand.Mem {
	base := w.pointers[pointer]
	return [...]operand.Mem{
		{Base: base},
		{Base: base, Index: w.strides[0], Scale: 1},
		{Base: base, Index: w.strides[0], Scale: 2},
		{Base: base, Index: w.strides[1], Scale: 1},
	}[run]
}

func (w *laneWriter) load(pointer string) reg.VecVirtual { return w.loadRun(pointer, 0) }

func (w *laneWriter) store(pointer string, v reg.VecVirtual) { w.storeRun(pointer, 0, v) }

func (w *laneWriter) loadRun(pointer string, run int) reg.VecVirtual {
	v, from := w.vector(), w.address(pointer, run)
	switch {
	case w.mask == nil:
		build.VMOVUPS(from, v)
	case w.avx512:
		build.VMOVUPS_Z(from, w.mask, v)
	default:
		build.VMASKMOVPS(from, w.mask, v)
	}
	return v
}

func (w *laneWriter) storeRun(pointer string, run int, v reg.VecVirtual) {
	to := w.address(pointer, run)
	switch {
	case w.mask == nil:
		build.VMOVUPS(v, to)
	case w.avx512:
		build.VMOVUPS(v, w.mask, to)
	default:
		build.VMASKMOVPS(v, w.mask, to)
	}
}

var laneConstants = map[uint32]operand.Mem{}

func (w *laneWriter) constant(value float32) reg.VecVirtual {
	bits := math.Float32bits(value)
	if _, ok := laneConstants[bits]; !ok {
		laneConstants[bits] = build.ConstData(fmt.Sprintf("constant%08x", bits), operand.U32(bits))
	}
	v := w.vector()
	build.VBROADCASTSS(laneConstants[bits], v)
	return v
}

func (w *laneWriter) binary(instruction func(...operand.Op), a, b reg.VecVirtual) reg.VecVirtual {
	v := w.vector()
	instruction(b, a, v)
	return v
}

func (w *laneWriter) add(a, b reg.VecVirtual) reg.VecVirtual { return w.binary(build.VADDPS, a, b) }
func (w *laneWriter) sub(a, b reg.VecVirtual) reg.VecVirtual { return w.binary(build.VSUBPS, a, b) }
func (w *laneWriter) mul(a, b reg.VecVirtual) reg.VecVirtual { return w.binary(build.VMULPS, a, b) }
func (w *laneWriter) div(a, b reg.VecVirtual) reg.VecVirtual { return w.binary(build.VDIVPS, a, b) }

// atLeast and atMost keep a NaN in x.
func (w *laneWriter) atLeast(x reg.VecVirtual, low float32) reg.VecVirtual {
	return w.binary(build.VMAXPS, w.constant(low), x)
}

func (w *laneWriter) atMost(x reg.VecVirtual, high float32) reg.VecVirtual {
	return w.binary(build.VMINPS, w.constant(high), x)
}

func (w *laneWriter) sqrt(x reg.VecVirtual) reg.VecVirtual {
	v := w.vector()
	build.VSQRTPS(x, v)
	return v
}

// fma returns a*b + c, in c's register.
func (w *laneWriter) fma(a, b, c reg.VecVirtual) reg.VecVirtual {
	build.VFMADD231PS(a, b, c)
	return c
}

// fnma returns c - a*b, in c's register.
func (w *laneWriter) fnma(a, b, c reg.VecVirtual) reg.VecVirtual {
	build.VFNMADD231PS(a, b, c)
	return c
}

// A split is 2^x as power*(1 + fraction*series), for x in [-127, 128]. The power is 0 and infinite at those ends.
type split struct{ power, fraction, series reg.VecVirtual }

// splitExp2 takes its arguments in step with each other, since one alone leaves the processor waiting for results.
func (w *laneWriter) splitExp2(xs ...reg.VecVirtual) []split {
	// Adding this rounds x to a whole number, and leaves that number's biased exponent in the low bits.
	magic := w.constant(0x1.8p23 + 127)
	splits := make([]split, len(xs))
	for i, x := range xs {
		power := w.add(x, magic)
		splits[i] = split{power: power, fraction: w.sub(x, w.sub(power, magic))}
		build.VPSLLD(operand.U8(23), power, power)
	}

	// Taylor's series: the first term left out is 1.2e-7 at most.
	const degree = 6
	coefficient := func(k float64) reg.VecVirtual { return w.constant(float32(math.Pow(math.Ln2, k) / math.Gamma(k+1))) }
	for i := range splits {
		splits[i].series = coefficient(degree)
	}
	for k := degree - 1; k > 0; k-- {
		c := coefficient(float64(k))
		for _, s := range splits {
			build.VFMADD213PS(c, s.fraction, s.series)
		}
	}
	return splits
}

func (w *laneWriter) mantissa(s split) reg.VecVirtual {
	return w.fma(s.series, s.fraction, w.constant(1))
}

func (w *laneWriter) exp2(x reg.VecVirtual) reg.VecVirtual {
	s := w.splitExp2(x)[0]
	return w.mul(s.power, w.mantissa(s))
}

// expm1 returns e^(factor*x) - 1, which keeps its precision near 0, and stays finite.
func (w *laneWriter) expm1(x reg.VecVirtual, factor float32) reg.VecVirtual {
	s := w.splitExp2(w.atMost(w.atLeast(w.mul(x, w.constant(factor*math.Log2E)), -60), 60))[0]
	return w.fma(w.mul(s.series, s.fraction), s.power, w.sub(s.power, w.constant(1)))
}

// sigmoid reaches 0 and 1 exactly.
func (w *laneWriter) sigmoid(x reg.VecVirtual) reg.VecVirtual {
	e := w.exp2(w.atMost(w.atLeast(w.mul(x, w.constant(-math.Log2E)), -60), 128))
	one := w.constant(1)
	return w.div(one, w.add(one, e))
}

func (w *laneWriter) tanh(x reg.VecVirtual) reg.VecVirtual {
	e := w.expm1(x, 2)
	return w.div(e, w.add(e, w.constant(2)))
}

// loadAt and storeAt move a vector at any address, under the mask if there is one.
func (w *laneWriter) loadAt(from operand.Mem) reg.VecVirtual {
	if w.mask != nil {
		return w.pointingAt(from).load("")
	}
	v := w.vector()
	build.VMOVUPS(from, v)
	return v
}

func (w *laneWriter) storeAt(to operand.Mem, v reg.VecVirtual) {
	if w.mask != nil {
		w.pointingAt(to).store("", v)
		return
	}
	build.VMOVUPS(v, to)
}

func (w *laneWriter) pointingAt(address operand.Mem) *laneWriter {
	pointer := build.GP64()
	build.LEAQ(address, pointer)
	return &laneWriter{target: w.target, mask: w.mask, pointers: map[string]reg.Register{"": pointer}}
}
