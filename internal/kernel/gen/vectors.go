package main

import (
	"fmt"
	"hash/crc32"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Operations on vectors of either precision, at either level. Each returns a new register unless it names a destination.

type instruction = func(...operand.Op)

func ofFour(emit func(a, b, c, d operand.Op)) instruction {
	return func(o ...operand.Op) { emit(o[0], o[1], o[2], o[3]) }
}

// Predicates of VCMPPS and VCMPPD, all false for NaN.
const (
	isEqual   = operand.U8(0x00)
	isLess    = operand.U8(0x11)
	isAtLeast = operand.U8(0x1d)
	isGreater = operand.U8(0x1e)
)

func (t target) beginKernel(name, signature string) {
	build.TEXT(t.name(name), attr.NOSPLIT, signature)
	build.Pragma("noescape")
}

func endKernel() {
	build.VZEROUPPER()
	build.RET()
}

// words returns the 32-bit words in a vector.
func (t target) words() int { return t.width() / 4 }

var wordTables = map[string]operand.Mem{}

// wordTable returns the address of n constant 32-bit words.
func wordTable(n int, word func(i int) int) operand.Mem {
	words := make([]uint32, n)
	for i := range words {
		words[i] = uint32(word(i))
	}
	name := fmt.Sprintf("words%08x", crc32.ChecksumIEEE(fmt.Append(nil, words)))
	if _, ok := wordTables[name]; !ok {
		wordTables[name] = build.GLOBL(name, attr.RODATA|attr.NOPTR)
		for i := 0; i < n; i += 2 {
			build.DATA(4*i, operand.U64(uint64(words[i+1])<<32|uint64(words[i])))
		}
	}
	return wordTables[name]
}

// filled returns the address of a vector whose every element has the given bits.
func (t target) filled(single uint32, double uint64) operand.Mem {
	return wordTable(t.words(), func(i int) int { return pick(t, int(single), int(uint32(double>>(i%2*32)))) })
}

func (t target) magnitudeMask() operand.Mem { return t.filled(0x7fffffff, 0x7fffffffffffffff) }
func (t target) plusInfinity() operand.Mem  { return t.filled(0x7f800000, 0x7ff0000000000000) }
func (t target) minusInfinity() operand.Mem { return t.filled(0xff800000, 0xfff0000000000000) }

// result applies an instruction whose last operand is its destination.
func (t target) result(emit instruction, operands ...operand.Op) reg.VecVirtual {
	v := t.vector()
	emit(append(operands, v)...)
	return v
}

func (t target) fetch(from operand.Op) reg.VecVirtual { return t.result(build.VMOVUPS, from) }

func zeroVector(t target) reg.VecVirtual {
	v := t.vector()
	build.VXORPS(v, v, v)
	return v
}

func (t target) minimum() instruction  { return pick(t, build.VMINPS, build.VMINPD) }
func (t target) maximum() instruction  { return pick(t, build.VMAXPS, build.VMAXPD) }
func (t target) subtract() instruction { return pick(t, build.VSUBPS, build.VSUBPD) }

// spread returns a float64 argument, which the target's precision holds exactly, in every lane.
func (t target) spread(name string) reg.VecVirtual {
	scalar := build.Load(build.Param(name), build.XMM())
	if t.size == 4 {
		build.VCVTSD2SS(scalar, scalar, scalar)
	}
	return t.result(pick(t, build.VBROADCASTSS, build.VBROADCASTSD), scalar)
}

// spreadWord returns the low 32 bits of r in every word.
func (t target) spreadWord(r reg.Register) reg.VecVirtual {
	x := build.XMM()
	build.VMOVQ(r, x)
	return t.result(build.VPBROADCASTD, x)
}

// condition returns a register for the outcome of a comparison.
func (t target) condition() reg.Register {
	if t.avx512 {
		return build.K()
	}
	return t.vector()
}

// where returns the lanes in which a stands to b as the predicate says.
func (t target) where(a reg.Register, predicate operand.U8, b operand.Op) reg.Register {
	lanes := t.condition()
	pick(t, build.VCMPPS, build.VCMPPD)(predicate, b, a, lanes)
	return lanes
}

// setLanes sets a register to the outcome of a comparison, as one bit a lane.
func (t target) setLanes(set reg.GPVirtual, lanes reg.Register) {
	if t.avx512 {
		build.KMOVW(lanes, set.As32())
	} else {
		pick(t, build.VMOVMSKPS, build.VMOVMSKPD)(lanes, set.As32())
	}
}

// replace sets the given lanes of dst to those of src.
func (t target) replace(dst, lanes, src reg.Register) {
	if t.avx512 {
		pick(t, build.VMOVAPS, build.VMOVAPD)(src, lanes, dst)
	} else {
		build.VBLENDVPS(lanes, src, dst, dst)
	}
}

// fold combines all the lanes of some vectors into the first lane of the result, by halves: an order that both levels share.
func (t target) fold(combine instruction, elementSize int, vectors ...reg.VecVirtual) reg.Register {
	for ; len(vectors) > 1; vectors = vectors[:len(vectors)/2] {
		for i, v := range vectors[:len(vectors)/2] {
			combine(vectors[len(vectors)/2+i], v, v)
		}
	}
	v, other := t.fetch(vectors[0]), t.vector()
	if t.avx512 {
		build.VEXTRACTF64X4(operand.U8(1), v, other.AsY())
		combine(other.AsY(), v.AsY(), v.AsY())
		build.VEXTRACTF64X2(operand.U8(1), v.AsY(), other.AsX())
	} else {
		build.VEXTRACTF128(operand.U8(1), v, other.AsX())
	}
	combine(other.AsX(), v.AsX(), v.AsX())
	build.VUNPCKHPD(v.AsX(), v.AsX(), other.AsX())
	combine(other.AsX(), v.AsX(), v.AsX())
	if elementSize == 4 {
		build.VMOVSHDUP(v.AsX(), other.AsX())
		combine(other.AsX(), v.AsX(), v.AsX())
	}
	return v.AsX()
}

// elementAt returns the address of element i of the array at base.
func (t target) elementAt(base, i reg.Register) operand.Mem {
	return operand.Mem{Base: base, Index: i, Scale: uint8(t.size)}
}

// coverLoop emits body for vectors that cover the argument n, which is at least one vector. The last may overlap.
func (t target) coverLoop(body func(i reg.Register)) {
	i, last := build.GP64(), loadArgument("n")
	build.XORQ(i, i)
	build.SUBQ(operand.U8(t.lanes()), last)
	build.Label("vector")
	body(i)
	build.ADDQ(operand.U8(t.lanes()), i)
	build.CMPQ(i, last)
	build.JL(operand.LabelRef("vector"))
	body(last)
}

// stepLoop emits body for each step of the argument n, which is a positive multiple of it.
func stepLoop(label string, step int, body func(i reg.Register)) {
	i, n := build.GP64(), loadArgument("n")
	build.XORQ(i, i)
	build.Label(label)
	body(i)
	build.ADDQ(operand.U8(step), i)
	build.CMPQ(i, n)
	build.JL(operand.LabelRef(label))
}
