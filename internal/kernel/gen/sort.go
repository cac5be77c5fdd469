package main

import (
	"math/bits"
	"slices"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["sort"] = func(t target) {
		emitSplit(t)
		emitMerge(t)
		if t.avx512 && t.size == 4 {
			emitRepeat(t)
		}
		for vectors := 2; vectors <= t.width()/4; vectors *= 2 {
			emitNetwork(t, vectors)
		}
	}
}

// partitionTable has, for each set of 8 lanes, the bytes that number its lanes and then the others.
func partitionTable() operand.Mem {
	return wordTable(2*256, func(i int) (word int) {
		var inside, outside []int
		for lane := range 8 {
			if i/2>>lane&1 == 1 {
				inside = append(inside, lane)
			} else {
				outside = append(outside, lane)
			}
		}
		for k, lane := range slices.Concat(inside, outside)[i%2*4:][:4] {
			word |= lane << (8 * k)
		}
		return word
	})
}

// splitAhead is how many bytes ahead a split asks for its values.
const splitAhead = 4096

// emitSplit writes the kernel that moves values below the pivot up from left, and the others down from right.
// Each vector is reordered to hold the lesser values first, and stored whole at both ends.
func emitSplit(t target) {
	t.beginKernel("split", "func(src, left, right *byte, n, step int, pivot float64) int")
	src, left, right, n, step := loadArgument("src"), loadArgument("left"), loadArgument("right"), loadArgument("n"), loadArgument("step")
	pivot, table := t.spread("pivot"), build.GP64()
	build.LEAQ(partitionTable(), table)
	compress := t.avx512 && t.size == 4 // 16 lanes are too many for a table
	reversal := t.fetch(wordTable(t.words(), func(i int) int { return t.words() - 1 - i }))
	unit := 4 // the bytes that one bit of a set of lanes stands for
	if t.avx512 {
		unit = t.size
	}

	lesser := func(v reg.VecVirtual) (lanes reg.Register, set reg.GPVirtual) {
		lanes, set = t.where(v, isLess, pivot), build.GP64()
		if t.avx512 {
			build.KMOVW(lanes, set.As32())
		} else {
			build.VMOVMSKPS(lanes, set.As32())
		}
		return lanes, set
	}
	reordered := func(v reg.VecVirtual, lanes, set reg.Register) reg.VecVirtual {
		if !compress {
			expand, permute := build.VPMOVZXBD, build.VPERMPS
			if t.avx512 {
				expand, permute = build.VPMOVZXBQ, build.VPERMPD
			}
			return t.result(permute, v, t.result(expand, operand.Mem{Base: table, Index: set, Scale: 8}))
		}
		if lanes == nil {
			lanes = build.K()
			build.KMOVW(set.(reg.GPVirtual).As32(), lanes)
		}
		// Compressing with zeroing would wait, on Zen 5, for the last value of its destination.
		others, out := build.K(), t.fetch(v)
		build.KNOTW(lanes, others)
		build.VCOMPRESSPS(v, others, out)
		build.VPERMPS(out, reversal, out)
		build.VCOMPRESSPS(v, lanes, out)
		return out
	}
	advance := func(pointer, set reg.Register, bytes int) {
		build.LEAQ(operand.Mem{Base: pointer, Index: set, Scale: uint8(unit), Disp: bytes}, pointer)
	}

	// A part of a vector goes first, while there is room. Its spare lanes join whichever side is not being stored.
	part, spare := copyOfRegister(n), build.GP64()
	build.ANDQ(operand.U8(t.lanes()-1), part)
	build.JZ(operand.LabelRef("whole"))
	v := t.fetch(operand.Mem{Base: src})
	build.LEAQ(t.elementAt(src, part), src)
	if t.size > unit {
		build.ADDQ(part, part)
	}
	build.MOVQ(operand.U32(1<<(t.width()/unit)-1), spare)
	valid := build.GP64()
	build.BZHIQ(part, spare, valid)
	build.XORQ(valid, spare)
	_, set := lesser(v)
	build.ANDQ(valid, set)
	build.ORQ(set, spare)
	build.VMOVUPS(reordered(v, nil, set), operand.Mem{Base: left})
	build.VMOVUPS(reordered(v, nil, spare), operand.Mem{Base: right})
	build.POPCNTQ(set, set)
	build.POPCNTQ(spare, spare)
	advance(left, set, 0)
	advance(right, spare, -t.width())

	build.Label("whole")
	build.SHRQ(operand.U8(bits.Len(uint(t.lanes()))-1), n)
	ahead := build.GP64()
	build.IMUL3Q(operand.U32(splitAhead/t.width()), step, ahead)
	build.Label("vector")
	v = t.fetch(operand.Mem{Base: src})
	build.PREFETCHT0(operand.Mem{Base: src, Index: ahead, Scale: 1})
	build.ADDQ(step, src)
	lanes, set := lesser(v)
	out := reordered(v, lanes, set)
	build.POPCNTQ(set, set)
	build.VMOVUPS(out, operand.Mem{Base: left})
	build.VMOVUPS(out, operand.Mem{Base: right})
	advance(left, set, 0)
	advance(right, set, -t.width())
	build.DECQ(n)
	build.JNZ(operand.LabelRef("vector"))

	build.SUBQ(loadArgument("left"), left)
	build.SHRQ(operand.U8(bits.Len(uint(t.size))-1), left)
	build.Store(left, build.ReturnIndex(0))
	endKernel()
}
