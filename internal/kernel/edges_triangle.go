package kernel

// CondensedIndex returns the place of (i, j), where i < j, among the elements above the diagonal of n x n, row by row.
func CondensedIndex(n, i, j int) int { return i*(2*n-i-1)/2 + j - i - 1 }

// Condense applies [Weigh] to the elements above the diagonal of square, row by row.
func Condense[T Float](dst []T, square Matrix[T], rule Rule[T], e *Extremes[T]) {
	for i := range square.Rows {
		row := square.Row(i)[i+1:]
		Weigh(dst, row, row, rule, e)
		dst = dst[len(row):]
	}
}

// Expand sets square to the symmetric matrix with a zero diagonal that has condensed above it.
// condensed may be the end of the memory of square.
func Expand[T Float](square Matrix[T], condensed []T) {
	for i := range square.Rows {
		square.Row(i)[i] = 0
		condensed = condensed[copy(square.Row(i)[i+1:], condensed):]
	}
	Mirror(square)
}

// Mirror copies the elements above the diagonal of square to their places below it.
func Mirror[T Float](square Matrix[T]) {
	const strip, block = 16, 256
	n := square.Rows
	for top := 0; top < n; top += block {
		bottom := min(top+block, n)
		for first := top; first < bottom; first += strip {
			last := min(first+strip, bottom)
			for i := first; i < last; i++ {
				for j, row := first, square.Row(i); j < i; j++ {
					row[j] = square.Data[j*square.Stride+i]
				}
			}
			Copy(square.Slice(last, bottom, first, last), square.Slice(first, last, last, bottom).T())
		}
		Transpose(square.Slice(bottom, n, top, bottom), square.Slice(top, bottom, bottom, n))
	}
}

// Transpose is Copy(dst, src.T()) for matrices beyond the caches.
func Transpose[T Float](dst, src Matrix[T]) {
	// The processor cannot foresee such short pieces of rows, so each strip asks for a share of the next block.
	const block, strip = 128, 16
	for top := 0; top < src.Rows; top += block {
		bottom := min(top+block, src.Rows)
		for left := 0; left < src.Cols; left += block {
			right, next := min(left+block, src.Cols), min(left+2*block, src.Cols)
			for first := top; first < bottom; first += strip {
				last := min(first+strip, bottom)
				for i := first; i < last && right < next; i++ {
					Prefetch(src.Row(i)[right:next])
					if j := right + i - top; j < next {
						Prefetch(dst.Row(j)[top:bottom])
					}
				}
				Copy(dst.Slice(left, right, first, last), src.Slice(first, last, left, right).T())
			}
		}
	}
}
