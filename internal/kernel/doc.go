// Package kernel holds the hot loops. Each has AVX2 and AVX-512 assembly, written by the generator in gen and chosen at
// run time, and a portable twin that doubles as its specification.
//
// The two assembly levels agree bit for bit: they do the same fused operations in the same order. The portable level
// rounds differently, so it is another numeric [Class].
//
// Kernels run on the calling goroutine and panic on slices that are too short.
package kernel
