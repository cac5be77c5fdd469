package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/reg"
)

// A target is an instruction set and a precision.
type target struct {
	avx512 bool
	size   int // bytes in an element
}

var targets = []target{{false, 4}, {false, 8}, {true, 4}, {true, 8}}

// name spells a kernel's name for this target, such as sortAVX512F32.
func (t target) name(kernel string) string {
	level := "AVX2"
	if t.avx512 {
		level = "AVX512"
	}
	return fmt.Sprintf("%s%sF%d", kernel, level, 8*t.size)
}

// width returns the bytes in a vector.
func (t target) width() int {
	if t.avx512 {
		return 64
	}
	return 32
}

func (t target) lanes() int { return t.width() / t.size }

func (t target) vector() reg.VecVirtual {
	if t.avx512 {
		return build.ZMM()
	}
	return build.YMM()
}

// pick chooses between the single- and double-precision forms of an instruction.
func pick[F any](t target, single, double F) F {
	if t.size == 4 {
		return single
	}
	return double
}
