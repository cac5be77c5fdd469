package kernel

import "math"

// Norm is a way to gather the differences between two vectors.
type Norm int

// The norms. No root is taken.
const (
	SumOfMagnitudes Norm = iota
	SumOfSquares
	GreatestMagnitude
	normCount
)

// Join gathers two results of the norm into one.
func (n Norm) Join(a, b float64) float64 {
	if n == GreatestMagnitude {
		return max(a, b)
	}
	return a + b
}

// DifferenceLanes divides the length of the rows that [Differences] takes. Pad them with zeros.
const DifferenceLanes = 8

// differenceSide is the rows, and the columns, of the block that assembly keeps in registers.
const differenceSide = 4

// differenceKernels join the norms of one pair of rows, and of a block of pairs, to dst. Strides are in bytes.
type differenceKernels struct {
	pair, block func(dst, a, b *float64, dstStride, aStride, bStride, n int)
}

// Differences joins to each dst[i][j] the norm of the difference between row i of a and row j of b.
// An element's bits depend on those two rows alone, and not on their order. No matrix is transposed.
func Differences(dst, a, b Matrix[float64], norm Norm) {
	if dst.Rows != a.Rows || dst.Cols != b.Rows || a.Cols != b.Cols || a.Cols%DifferenceLanes != 0 || a.Cols == 0 {
		panic("kernel: differences of mismatched shapes")
	}
	dst.check()
	a.check()
	b.check()
	k := differencesAt[level][norm]
	rows, cols := 0, 0
	if k.block != nil {
		rows, cols = a.Rows/differenceSide*differenceSide, b.Rows/differenceSide*differenceSide
	}
	for i := range a.Rows {
		out, x, first := dst.Row(i), a.Row(i), 0
		if i < rows {
			first = cols
			for j := 0; j < cols && i%differenceSide == 0; j += differenceSide {
				k.block(&out[j], &x[0], &b.Data[j*b.Stride], 8*dst.Stride, 8*a.Stride, 8*b.Stride, a.Cols)
			}
		}
		for j := first; j < b.Rows; j++ {
			if k.pair != nil {
				k.pair(&out[j], &x[0], &b.Data[j*b.Stride], 0, 0, 0, a.Cols)
			} else {
				out[j] = norm.Join(out[j], differencePortable(x, b.Row(j), norm))
			}
		}
	}
}

func differencePortable(a, b []float64, norm Norm) (total float64) {
	for i, x := range a {
		d := math.Abs(x - b[i])
		if norm == SumOfSquares {
			d *= d
		}
		total = norm.Join(total, d)
	}
	return total
}
