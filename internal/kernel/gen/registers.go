package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Arguments, results and pointers, for every family.

func loadArgument(name string) reg.Register { return build.Load(build.Param(name), build.GP64()) }

func copyOfRegister(r reg.Register) reg.Register {
	copied := build.GP64()
	build.MOVQ(r, copied)
	return copied
}

// stridedRows addresses rows that lie step bytes apart, with one register for every three.
type stridedRows struct {
	bases []reg.Register
	step  reg.Register
}

func rowsFrom(first, step reg.Register, count int) stridedRows {
	s := stridedRows{[]reg.Register{copyOfRegister(first)}, step}
	for 3*len(s.bases) < count {
		next := build.GP64()
		build.LEAQ(s.row(3*len(s.bases)-1), next)
		build.ADDQ(step, next)
		s.bases = append(s.bases, next)
	}
	return s
}

func (s stridedRows) row(i int) operand.Mem {
	if i%3 == 0 {
		return operand.Mem{Base: s.bases[i/3]}
	}
	return operand.Mem{Base: s.bases[i/3], Index: s.step, Scale: uint8(i % 3)}
}

func (s stridedRows) advance(bytes operand.Op) {
	for _, base := range s.bases {
		build.ADDQ(bytes, base)
	}
}

// skipRows moves pointer down by count rows.
func skipRows(pointer, step reg.Register, count int) {
	bytes := build.GP64()
	build.IMUL3Q(operand.U8(count), step, bytes)
	build.ADDQ(bytes, pointer)
}

func storeScalar(x reg.Register, result int) {
	home, err := build.ReturnIndex(result).Resolve()
	if err != nil {
		panic(err)
	}
	build.VMOVSD(x, home.Addr)
}
