package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() { families["product"] = emitProduct }

const productTileRows = 6

// emitProduct writes a tile of each shape whose sums fit in the registers, beside a row of b and an element of a.
func emitProduct(t target) {
	widest := 4
	if !t.avx512 {
		widest = 2
		emitTranspose(t)
	}
	for vectors := 0; vectors <= widest; vectors++ {
		for rows := 1; rows <= productTileRows; rows++ {
			emitProductTile(t, rows, vectors)
		}
	}
}

// emitProductTile writes a tileKernel. No vectors stands for a part of one.
func emitProductTile(t target, rows, vectors int) {
	build.TEXT(t.name(fmt.Sprintf("tile%dx%d", rows, vectors)), attr.NOSPLIT,
		"func(c, a, b *byte, cDown, aDown, aAcross, bDown, depth, count, cols int, add bool)")
	build.Pragma("noescape")

	// Loads and stores move bits, so those of single precision serve both.
	w := &laneWriter{target: t}
	if vectors == 0 {
		vectors = 1
		words := loadArgument("cols")
		if t.size == 8 {
			build.ADDQ(words, words)
		}
		w.maskFirst(words)
	}
	c, a, count := loadArgument("c"), loadArgument("a"), loadArgument("count")
	cDown, aDown, aAcross, bDown := loadArgument("cDown"), loadArgument("aDown"), loadArgument("aAcross"), loadArgument("bDown")

	build.Label("tile")
	sums := make([]reg.VecVirtual, rows*vectors)
	eachSum := func(visit func(sum reg.VecVirtual, home operand.Mem)) {
		cRows := rowsFrom(c, cDown, rows)
		for i, sum := range sums {
			visit(sum, cRows.row(i/vectors).Offset(i%vectors*t.width()))
		}
	}
	for i := range sums {
		sums[i] = zeroVector(t)
	}
	// A row that is not aligned ends in one more cache line.
	cRows := rowsFrom(c, cDown, rows)
	for r := range rows {
		for offset := 0; offset < vectors*t.width(); offset += 64 {
			build.PREFETCHT0(cRows.row(r).Offset(offset))
		}
		build.PREFETCHT0(cRows.row(r).Offset(vectors*t.width() - 1))
	}
	aRows, b, depth := rowsFrom(a, aDown, rows), loadArgument("b"), loadArgument("depth")

	build.Label("term")
	bRow := make([]reg.VecVirtual, vectors)
	for v := range bRow {
		bRow[v] = w.loadAt(operand.Mem{Base: b, Disp: v * t.width()})
	}
	for r := range rows {
		factor := t.vector()
		pick(t, build.VBROADCASTSS, build.VBROADCASTSD)(aRows.row(r), factor)
		for v := range bRow {
			pick(t, build.VFMADD231PS, build.VFMADD231PD)(bRow[v], factor, sums[r*vectors+v])
		}
	}
	aRows.advance(aAcross)
	build.ADDQ(bDown, b)
	build.DECQ(depth)
	build.JNZ(operand.LabelRef("term"))

	add := build.Load(build.Param("add"), build.GP8())
	build.TESTB(add, add)
	build.JZ(operand.LabelRef("store"))
	eachSum(func(sum reg.VecVirtual, home operand.Mem) {
		pick(t, build.VADDPS, build.VADDPD)(w.loadAt(home), sum, sum)
	})
	build.Label("store")
	eachSum(func(sum reg.VecVirtual, home operand.Mem) { w.storeAt(home, sum) })
	skipRows(c, cDown, rows)
	skipRows(a, aDown, rows)
	build.DECQ(count)
	build.JNZ(operand.LabelRef("tile"))
	build.VZEROUPPER()
	build.RET()
}

// emitTranspose writes the kernel that turns a row of squares of src, each a vector wide, into a column of dst.
func emitTranspose(t target) {
	build.TEXT(t.name("transpose"), attr.NOSPLIT, "func(dst, src *byte, dstStride, srcStride, squares int)")
	build.Pragma("noescape")
	side, half := t.lanes(), t.lanes()/2
	dstStride, squares := loadArgument("dstStride"), loadArgument("squares")
	from := rowsFrom(loadArgument("src"), loadArgument("srcStride"), side)
	to := loadArgument("dst")

	build.Label("square")
	for part := range 2 {
		// Loading by halves leaves only shuffles that stay within a half.
		v := make([]reg.VecVirtual, half)
		for i := range v {
			v[i] = build.YMM()
			build.VMOVUPS(from.row(i).Offset(16*part), v[i].AsX())
			build.VINSERTF128(operand.U8(1), from.row(i+half).Offset(16*part), v[i], v[i])
		}
		// Each round interleaves the first vectors with the last.
		for round := 1; round < half; round *= 2 {
			var mixed []reg.VecVirtual
			for i := range half / 2 {
				low, high := build.YMM(), build.YMM()
				pick(t, build.VUNPCKLPS, build.VUNPCKLPD)(v[i+half/2], v[i], low)
				pick(t, build.VUNPCKHPS, build.VUNPCKHPD)(v[i+half/2], v[i], high)
				mixed = append(mixed, low, high)
			}
			v = mixed
		}
		for _, row := range v {
			build.VMOVUPS(row, operand.Mem{Base: to})
			build.ADDQ(dstStride, to)
		}
	}
	from.advance(operand.U8(t.width()))
	build.DECQ(squares)
	build.JNZ(operand.LabelRef("square"))
	build.VZEROUPPER()
	build.RET()
}
