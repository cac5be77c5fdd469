package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// emitRepeat writes the kernel that stores successive float32 values, each as often as its count says, and clears the counts.
// It takes 32 counts at a time. Each place in the output finds its value by bisecting their running sums.
func emitRepeat(t target) {
	const lanes = 32
	t.beginKernel("repeat", "func(dst *byte, counts *uint16, n, first int)")
	dst, counts := loadArgument("dst"), loadArgument("counts")
	halves := func(half func(lane int) int) reg.VecVirtual {
		return t.fetch(wordTable(lanes/2, func(i int) int { return half(2*i) | half(2*i+1)<<16 }))
	}
	all := func(value int) reg.VecVirtual { return halves(func(int) int { return value }) }
	places, last, stride, zero := halves(func(lane int) int { return lane }), all(lanes-1), all(lanes), zeroVector(t)
	base, baseStride := t.spreadWord(loadArgument("first")), t.fetch(t.filled(lanes, 0))
	steps := map[int]reg.VecVirtual{}
	for step := 1; step < lanes; step *= 2 {
		steps[step] = all(step)
	}
	belowMiddle := all(lanes/2 - 1)
	// Where a lane has the bit step, it adds the last sum of the step lanes before its own.
	sources, adders := map[int]reg.VecVirtual{}, map[int]reg.Register{}
	for step, set := range [...]uint32{4: 0xf0f0f0f0, 8: 0xff00ff00, 16: 0xffff0000} {
		if set != 0 {
			bits := build.GP32()
			sources[step], adders[step] = halves(func(lane int) int { return max(lane&-step-1, 0) }), build.K()
			build.MOVL(operand.U32(set), bits)
			build.KMOVD(bits, adders[step])
		}
	}

	stepLoop("counts", lanes, func(i reg.Register) {
		home := operand.Mem{Base: counts, Index: i, Scale: 2}
		sums := t.fetch(home)
		build.VMOVUPS(zero, home)
		build.VPADDW(t.result(build.VPSLLQ, operand.U8(16), sums), sums, sums)
		build.VPADDW(t.result(build.VPSLLQ, operand.U8(32), sums), sums, sums)
		for step := 4; step < lanes; step *= 2 {
			build.VPADDW(t.result(build.VPERMW, sums, sources[step]), sums, adders[step], sums)
		}
		totals, place, out, total := t.result(build.VPERMW, sums, last), t.fetch(places), copyOfRegister(dst), build.GP64()
		build.VMOVD(totals.AsX(), total.As32())
		build.MOVWQZX(total.As16(), total)
		build.LEAQ(t.elementAt(dst, total), dst)

		build.Label("places")
		// probe is the last lane of the lower half of those that are still possible.
		probe := t.fetch(belowMiddle)
		for step := lanes / 2; step > 0; step /= 2 {
			passed := build.K()
			build.VPCMPUW(operand.U8(2), place, t.result(build.VPERMW, sums, probe), passed)
			if step > 1 {
				build.VPSUBW(steps[step/2], probe, probe)
			}
			build.VPADDW(steps[step], probe, passed, probe)
		}
		within, upper := build.K(), t.vector()
		build.VPCMPUW(operand.U8(1), totals, place, within)
		build.VEXTRACTI64X4(operand.U8(1), probe, upper.AsY())
		build.VMOVUPS(t.result(build.VPADDD, base, t.result(build.VPMOVZXWD, probe.AsY())), within, operand.Mem{Base: out})
		build.KSHIFTRD(operand.U8(lanes/2), within, within)
		build.VMOVUPS(t.result(build.VPADDD, base, t.result(build.VPMOVZXWD, upper.AsY())), within, operand.Mem{Base: out, Disp: t.width()})
		build.VPADDW(stride, place, place)
		build.ADDQ(operand.U32(2*t.width()), out)
		build.CMPQ(out, dst)
		build.JCS(operand.LabelRef("places"))
		build.VPADDD(baseStride, base, base)
	})
	endKernel()
}
