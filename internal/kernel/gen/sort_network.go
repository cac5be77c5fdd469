package main

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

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
	n.v[i], n.v[j] = n.result(n.minimum(), n.v[i], n.v[j]), n.result(n.maximum(), n.v[j], n.v[i])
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
	n.settle()
}

// settle brings the low bits to the lanes, in order. Those that are among the registers' go first, which takes one trade each.
func (n *network) settle() {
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

// vectorAt returns vector k of a settled network's values.
func (n *network) vectorAt(k int) reg.VecVirtual {
	register := 0
	for i, bit := range n.registerBits {
		register |= k >> (bit - len(n.laneBits)) & 1 << i
	}
	return n.v[register]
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
		switch {
		case within == nil:
			build.VMOVUPS(n.vectorAt(k), home)
		case t.avx512:
			build.VMOVUPS(n.vectorAt(k), within, home)
		default:
			build.VMASKMOVPS(n.vectorAt(k), within, home)
		}
	})
	endKernel()
}

// emitMerge writes the kernel that stores the least block of the values in two ascending blocks, and counts those of a.
// The lesser of each value of a and its mirror image in b make up that block, which rises and then falls.
func emitMerge(t target) {
	const vectorBits = 3
	t.beginKernel("merge", "func(dst, a, b *byte) int")
	n := &network{target: t, v: make([]reg.VecVirtual, 1<<vectorBits)}
	var steps []int
	for bit := range bits.Len(uint(t.lanes())) - 1 + vectorBits {
		if steps = slices.Insert(steps, 0, bit); 1<<bit < t.lanes() {
			n.laneBits = append(n.laneBits, bit)
		} else {
			n.registerBits = append(n.registerBits, bit)
		}
	}
	a, b, taken := loadArgument("a"), loadArgument("b"), build.GP64()
	reversal := t.fetch(wordTable(t.words(), func(w int) int { return w ^ (t.words() - t.size/4) }))
	build.XORQ(taken, taken)
	for line := 0; line < len(n.v)*t.width(); line += 64 {
		build.PREFETCHT0(operand.Mem{Base: a, Disp: streamAhead + line})
		build.PREFETCHT0(operand.Mem{Base: b, Disp: streamAhead + line})
	}
	for k := range n.v {
		own := t.fetch(operand.Mem{Base: a, Disp: k * t.width()})
		n.v[k] = t.result(build.VPERMPS, operand.Mem{Base: b, Disp: (len(n.v) - 1 - k) * t.width()}, reversal)
		lesser := t.where(n.v[k], isAtLeast, own)
		t.replace(n.v[k], lesser, own)
		set := build.GP64()
		t.setLanes(set, lesser)
		build.POPCNTQ(set, set)
		build.ADDQ(set, taken)
	}
	build.Store(taken, build.ReturnIndex(0))
	for i, bit := range steps {
		n.eachPair(n.bring(bit, steps[i:]), n.order)
	}
	n.settle()
	dst := loadArgument("dst")
	for k := range n.v {
		build.VMOVUPS(n.vectorAt(k), operand.Mem{Base: dst, Disp: k * t.width()})
	}
	endKernel()
}
