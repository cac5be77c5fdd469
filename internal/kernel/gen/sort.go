package main

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["sort"] = func(t target) {
		emitSplit(t)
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

// A network sorts the values in some registers by bitonic merging.
//
// Each bit of a value's place in the order lives in a bit of either its register's number or its lane's. Comparing
// across a bit of the registers needs no shuffle, so a bit of the lanes first trades homes with one of the registers.
type network struct {
	target
	v []reg.VecVirtual
	// registerBits[i] is the bit of the place that bit i of the register's number holds, and laneBits likewise.
	registerBits, laneBits []int
}

// order leaves the lesser values in register i. The operands' order keeps both of two zeros of opposite signs.
func (n *network) order(i, j int) {
	lesser := n.result(n.minimum(), n.v[i], n.v[j])
	if n.avx512 {
		// The greater is the exclusive or of all three, which more of the processor's pipes can compute.
		build.VPTERNLOGD(operand.U8(0x96), lesser, n.v[i], n.v[j])
	} else {
		n.v[j] = n.result(n.maximum(), n.v[j], n.v[i])
	}
	n.v[i] = lesser
}

// eachPair visits the registers whose numbers differ in just the given bit.
func (n *network) eachPair(bit int, visit func(i, j int)) {
	for i := range n.v {
		if i>>bit&1 == 0 {
			visit(i, i|1<<bit)
		}
	}
}

// trade swaps a bit of the registers' numbers with a bit of the lanes'.
func (n *network) trade(registerBit, laneBit int) {
	n.registerBits[registerBit], n.laneBits[laneBit] = n.laneBits[laneBit], n.registerBits[registerBit]
	n.eachPair(registerBit, func(i, j int) {
		a, b := n.v[i], n.v[j]
		both := func(emit instruction, low, high operand.U8) {
			n.v[i], n.v[j] = n.result(emit, low, b, a), n.result(emit, high, b, a)
		}
		switch words := n.size / 4 << laneBit; {
		case words == 2:
			n.v[i], n.v[j] = n.result(build.VUNPCKLPD, b, a), n.result(build.VUNPCKHPD, b, a)
		case words == 8:
			both(build.VSHUFF64X2, 0x44, 0xee)
		case n.avx512:
			for half, k := range []int{i, j} {
				n.v[k] = n.fetch(wordTable(16, func(w int) int { return w&^words | half*words | w&words/words*16 }))
				build.VPERMI2PS(b, a, n.v[k])
			}
		case words == 4:
			both(ofFour(build.VPERM2F128), 0x20, 0x31)
		default:
			n.v[i] = n.result(ofFour(build.VBLENDPS), operand.U8(0xaa), n.result(build.VMOVSLDUP, b), a)
			n.v[j] = n.result(ofFour(build.VBLENDPS), operand.U8(0xaa), b, n.result(build.VMOVSHDUP, a))
		}
	})
}

// bring returns the bit of the registers' numbers that holds a bit of the place, after a trade if it is in the lanes.
// It gives up the bit that the coming comparisons need last.
func (n *network) bring(bit int, coming []int) int {
	if at := slices.Index(n.registerBits, bit); at >= 0 {
		return at
	}
	// A bit that is never needed again is best in the lanes if it is low, and worst if it is high.
	wait := func(held int) int {
		if at := slices.Index(coming, held); at >= 0 {
			return at
		}
		return len(coming) + 16 - held
	}
	at := slices.Index(n.registerBits, slices.MaxFunc(n.registerBits, func(a, b int) int { return wait(a) - wait(b) }))
	n.trade(at, slices.Index(n.laneBits, bit))
	return at
}

// reverseUpperHalves flips every lower bit of the places in which the given bit, one of the registers', is set.
func (n *network) reverseUpperHalves(bit int) {
	lower := func(held []int) (mask int) {
		for i, b := range held {
			if b < bit {
				mask |= 1 << i
			}
		}
		return mask
	}
	registers, words, before := lower(n.registerBits), lower(n.laneBits)*n.size/4, slices.Clone(n.v)
	var indices reg.VecVirtual
	if words != 0 {
		indices = n.fetch(wordTable(n.words(), func(w int) int { return w ^ words }))
	}
	n.eachPair(slices.Index(n.registerBits, bit), func(_, j int) {
		if n.v[j] = before[j^registers]; words != 0 {
			n.v[j] = n.result(build.VPERMPS, n.v[j], indices)
		}
	})
}

// sortColumns sorts each lane across the registers, by Batcher's odd-even merging.
func (n *network) sortColumns() {
	for run := 1; run < len(n.v); run *= 2 {
		for gap := run; gap > 0; gap /= 2 {
			for first := gap % run; first+gap < len(n.v); first += 2 * gap {
				for i := first; i < first+gap && i+gap < len(n.v); i++ {
					if i/(2*run) == (i+gap)/(2*run) {
						n.order(i, i+gap)
					}
				}
			}
		}
	}
}

func (n *network) sort() {
	n.sortColumns()
	var steps []int
	for top := len(n.registerBits); top < len(n.registerBits)+len(n.laneBits); top++ {
		for bit := top; bit >= 0; bit-- {
			steps = append(steps, bit)
		}
	}
	for i, bit := range steps {
		at := n.bring(bit, steps[i:])
		if i == 0 || steps[i-1] == 0 {
			n.reverseUpperHalves(bit)
		}
		n.eachPair(at, n.order)
	}
	// The low bits end in the lanes, in order. Those that are among the registers' go first, which takes one trade each.
	for !slices.IsSorted(n.laneBits) || slices.Max(n.laneBits) >= len(n.laneBits) {
		if at := slices.IndexFunc(n.registerBits, func(bit int) bool { return bit < len(n.laneBits) }); at >= 0 {
			n.trade(at, n.registerBits[at])
			continue
		}
		misplaced := 0
		for n.laneBits[misplaced] == misplaced {
			misplaced++
		}
		n.trade(0, misplaced)
	}
}

// emitNetwork writes the kernel that sorts up to so many vectors. But for the smallest kernel, the first half are full.
func emitNetwork(t target, vectors int) {
	t.beginKernel(fmt.Sprint("network", vectors), "func(dst, src *byte, n int)")
	n := &network{target: t, v: make([]reg.VecVirtual, vectors)}
	for bit := range bits.Len(uint(vectors*t.lanes())) - 1 {
		if 1<<bit < vectors {
			n.registerBits = append(n.registerBits, bit)
		} else {
			n.laneBits = append(n.laneBits, bit)
		}
	}
	counting := wordTable(256, func(i int) int { return i })
	// eachVector gives the words that lie within n, or nil if all do.
	eachVector := func(pointer string, visit func(k int, home operand.Mem, within reg.Register)) {
		base, words := loadArgument(pointer), loadArgument("n")
		if t.size == 8 {
			build.ADDQ(words, words)
		}
		limit := t.spreadWord(words)
		for k := range vectors {
			var within reg.Register
			if k >= vectors/2 || vectors == 2 {
				within = t.condition()
				build.VPCMPGTD(counting.Offset(k*t.width()), limit, within)
			}
			visit(k, operand.Mem{Base: base, Disp: k * t.width()}, within)
		}
	}

	infinity := t.fetch(t.plusInfinity())
	eachVector("src", func(k int, home operand.Mem, within reg.Register) {
		switch {
		case within == nil:
			n.v[k] = t.fetch(home)
		case t.avx512:
			n.v[k] = t.result(build.VBLENDMPS, home, infinity, within)
		default:
			n.v[k] = t.vector()
			build.VMASKMOVPS(home, within, n.v[k])
			build.VBLENDVPS(within, n.v[k], infinity, n.v[k])
		}
	})
	n.sort()
	eachVector("dst", func(k int, home operand.Mem, within reg.Register) {
		register := 0
		for i, bit := range n.registerBits {
			register |= k >> (bit - len(n.laneBits)) & 1 << i
		}
		switch {
		case within == nil:
			build.VMOVUPS(n.v[register], home)
		case t.avx512:
			build.VMOVUPS(n.v[register], within, home)
		default:
			build.VMASKMOVPS(n.v[register], within, home)
		}
	})
	endKernel()
}
