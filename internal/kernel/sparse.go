package kernel

import (
	"math/bits"
	"slices"
)

//go:generate go run ./gen -family sparse -out sparse_amd64.s -stubs sparse_stubs_amd64.go -pkg kernel

// StripWidth is the number of columns in a strip: the compact matrices that a [Sparse] multiplies.
const StripWidth = 128

type sparseKernels struct {
	nonzeros func(groups int, masks *uint64, x *float32)
	product  func(c, a, strip *float32, masks *uint64, rows, cDown, aDown, masksDown int)
	descent  func(weights, velocity, a, dy *float32, masks *uint64, rows, aDown int, decay, momentum, rate float32)
}

// Sparse is a batch of at most 64 rows whose products skip its zeros, such as the background of images.
// It has no portable twin: [MultiplyAdd] and [Descend] do the same work wherever [Sparse.Set] declines.
type Sparse struct {
	x Matrix[float32]
	// Bit j of rowMasks[i*words+w] and bit i of colMasks[64*w+j] mark the nonzero element (i, 64*w+j).
	rowMasks, colMasks []uint64
	words              int
	dy                 []float32
}

// Set makes s stand for x, and reports whether skipping its zeros pays. If not, s is not to be used.
func (s *Sparse) Set(x Matrix[float32]) bool {
	k := sparseAt[level]
	if k == nil || x.Rows > 64 || x.Cols < 16 {
		return false
	}
	s.x, s.words = x, (x.Cols+63)/64
	s.rowMasks = slices.Grow(s.rowMasks[:0], 64*s.words)[:64*s.words]
	clear(s.rowMasks)
	for i := range x.Rows {
		row, masks := x.Row(i), s.rowMasks[i*s.words:]
		k.nonzeros(len(row)/16, &masks[0], &row[0])
		for j := len(row) &^ 15; j < len(row); j++ {
			if row[j] != 0 {
				masks[j/64] |= 1 << (j % 64)
			}
		}
	}
	nonzeros := 0
	for _, mask := range s.rowMasks {
		nonzeros += bits.OnesCount64(mask)
	}
	if 4*nonzeros > 3*x.Rows*x.Cols {
		return false
	}

	s.colMasks = slices.Grow(s.colMasks[:0], 64*s.words)[:64*s.words]
	for w := range s.words {
		square := (*[64]uint64)(s.colMasks[64*w:])
		for i := range square {
			square[i] = s.rowMasks[i*s.words+w]
		}
		transposeBits(square)
	}
	return true
}

// transposeBits swaps the off-diagonal quarters of ever smaller squares.
func transposeBits(square *[64]uint64) {
	for side, low := 32, uint64(1<<32-1); side > 0; side, low = side/2, low^low<<(side/2) {
		for i := 0; i < 64; i = (i + side + 1) &^ side {
			upper, lower := &square[i&63], &square[(i+side)&63]
			differing := (*upper>>(side&63) ^ *lower) & low
			*upper ^= differing << (side & 63)
			*lower ^= differing
		}
	}
}

// MultiplyAdd adds to c the product of s and a strip, in runs of 64 terms.
func (s *Sparse) MultiplyAdd(c Matrix[float32], strip []float32) {
	x := &s.x
	if c.check(); c.Transposed || c.Rows != x.Rows || c.Cols != StripWidth || len(strip) != x.Cols*StripWidth {
		panic("kernel: product of mismatched shapes")
	}
	for w := range s.words {
		sparseAt[level].product(&c.Data[0], &x.Data[64*w], &strip[64*w*StripWidth], &s.rowMasks[w], x.Rows, 4*c.Stride, 4*x.Stride, 8*s.words)
	}
}

// Descend is [Descend] on a strip of weights, with a Gain of 1 and no Lead. The gradient, the product of the transpose
// of s and dy, never leaves the registers.
func (s *Sparse) Descend(weights, velocity []float32, dy Matrix[float32], d Descent) {
	x := &s.x
	s.dy = Resize(s.dy, x.Rows*StripWidth)
	Copy(MatrixOf(s.dy, x.Rows, StripWidth), dy)
	n := x.Cols * StripWidth
	sparseAt[level].descent(firstOf(weights, n), firstOf(velocity, n), &x.Data[0], &s.dy[0], &s.colMasks[0], x.Cols, 4*x.Stride,
		d.Decay, d.Momentum, d.Rate)
}
