package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["groups"] = func(t target) {
		if t.size == 8 {
			emitAddWhereEqual(t)
		}
	}
}

// emitAddWhereEqual compares a vector of one-byte labels at a time. A byte that matches becomes 0x40, and shuffled to
// the top of a word of zeros that is the float64 2. So each weight is added twice or not at all, by one fused operation.
func emitAddWhereEqual(t target) {
	const labellings = 64 // kernel.Labellings
	t.beginKernel("addWhereEqual", "func(doubled, weights *float64, labels, own *byte, n int)")
	for first := 0; first < labellings; first += t.width() {
		weights, labels := loadArgument("weights"), operand.Mem{Base: loadArgument("labels"), Disp: first}
		own, two := t.fetch(operand.Mem{Base: loadArgument("own"), Disp: first}), t.fetch(t.filled(0, 0x4040404040404040))
		var sums [8]reg.VecVirtual
		var shuffles [8]operand.Op
		for k := range sums {
			sums[k] = zeroVector(t)
			shuffles[k] = wordTable(t.words(), func(i int) int {
				if i%2 == 0 {
					return 0x80808080
				}
				return (i/2%2*8+k)<<24 | 0x808080
			})
			if t.avx512 || k < 3 { // AVX2 has too few registers for all
				shuffles[k] = t.fetch(shuffles[k])
			}
		}
		stepLoop(fmt.Sprint("unit", first), 1, func(i reg.Register) {
			equal := t.vector()
			if t.avx512 {
				mask := build.K()
				build.VPCMPEQB(labels, own, mask)
				build.VMOVDQU8_Z(two, mask, equal)
			} else {
				build.VPCMPEQB(labels, own, equal)
				build.VPAND(two, equal, equal)
			}
			weight := t.result(build.VBROADCASTSD, t.elementAt(weights, i))
			for k, sum := range sums {
				build.VFMADD231PD(t.result(build.VPSHUFB, shuffles[k], equal), weight, sum)
			}
			build.ADDQ(operand.U8(labellings), labels.Base)
		})
		doubled := operand.Mem{Base: loadArgument("doubled"), Disp: first}
		for k, sum := range sums {
			build.VADDPD(doubled.Offset(k*labellings), sum, sum)
			build.VMOVUPD(sum, doubled.Offset(k*labellings))
		}
	}
	endKernel()
}
