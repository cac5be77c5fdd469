package kernel

import (
	"runtime"

	"golang.org/x/sys/cpu"
)

// Float is a precision that the kernels serve.
type Float interface{ float32 | float64 }

// Level is an instruction set.
type Level int

// The levels, in rising order.
const (
	Portable Level = iota
	AVX2
	AVX512
)

func (l Level) String() string { return [...]string{"portable", "avx2", "avx512"}[l] }

// The cpu package honours GODEBUG=cpu.avx512f=off and cpu.avx2=off, which is how a user steps down.
var level = hostLevel()

func hostLevel() Level {
	x := &cpu.X86
	switch {
	case !x.HasAVX2 || !x.HasFMA || !x.HasBMI2 || !x.HasPOPCNT:
		return Portable
	case x.HasAVX512F && x.HasAVX512DQ && x.HasAVX512BW && x.HasAVX512VL:
		return AVX512
	default:
		return AVX2
	}
}

// Active returns the level in use.
func Active() Level { return level }

// Levels yields each level that the host offers, and makes it the active one meanwhile.
// It is for tests and benchmarks: no other goroutine may be inside a kernel when the level changes.
func Levels(yield func(Level) bool) {
	defer func(was Level) { level = was }(level)
	for level = Portable; level <= hostLevel(); level++ {
		if !yield(level) {
			return
		}
	}
}

// Class names the way this process rounds. Processes of one class compute the same bits.
func Class() string {
	class := runtime.GOARCH
	if level >= AVX2 {
		class += "-fma"
	}
	if compilerFuses(1+0x1p-30, 1-0x1p-30, -1) {
		class += "-fused"
	}
	return class
}

// compilerFuses reports whether plain Go code keeps the product unrounded, as on arm64 and with GOAMD64=v3.
//
//go:noinline
func compilerFuses(x, y, z float64) bool { return x*y+z != 0 }
