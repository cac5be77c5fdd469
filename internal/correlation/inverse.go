package correlation

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/connectome/connectome/internal/kernel"
	"github.com/connectome/connectome/internal/scratch"
)

type matrix = kernel.Matrix[float64]

// panelRows is the height of the bands in which a symmetric product skips its upper triangle.
const panelRows = 96

// addLower adds a times b to the square c, on and below the diagonal. What lies above it is undefined afterwards.
func addLower(c, a, b matrix) {
	for top := 0; top < c.Rows; top += panelRows {
		bottom := min(c.Rows, top+panelRows)
		kernel.MultiplyAdd(c.Slice(top, bottom, 0, bottom), a.Slice(top, bottom, 0, a.Cols), b.Slice(0, b.Rows, 0, bottom))
	}
}

func zeros(rows, columns int) matrix {
	return kernel.MatrixOf(scratch.New[float64](rows*columns), rows, columns)
}

// multiplyLower sets c to the lower triangular l times b.
func multiplyLower(c, l, b matrix) {
	for top := 0; top < c.Rows; top += panelRows {
		bottom := min(c.Rows, top+panelRows)
		kernel.Multiply(c.Slice(top, bottom, 0, c.Cols), l.Slice(top, bottom, 0, bottom), b.Slice(0, bottom, 0, b.Cols))
	}
}

// invert replaces the lower triangle of a positive definite matrix with that of its inverse.
func invert(a matrix) {
	n, w := a.Rows, zeros(a.Rows, a.Rows)
	invertFactor(w, a)
	for top := 0; top < n; top += panelRows { // w'w, without the zeros of w
		bottom := min(n, top+panelRows)
		kernel.Multiply(a.Slice(top, bottom, 0, bottom), w.Slice(top, n, top, bottom).T(), w.Slice(top, n, 0, bottom))
	}
}

// invertFactor sets w, which is zero, to the inverse of the Cholesky factor of a, and spoils a.
// Halving the matrix leaves nearly all the work to the matrix product.
func invertFactor(w, a matrix) {
	n, half := a.Rows, a.Rows/2
	if n == 1 {
		w.Data[0] = 1 / math.Sqrt(a.Data[0])
		return
	}
	w11, w21, w22 := w.Slice(0, half, 0, half), w.Slice(half, n, 0, half), w.Slice(half, n, half, n)
	a21, a22, spare := a.Slice(half, n, 0, half), a.Slice(half, n, half, n), a.Slice(0, half, half, n)
	invertFactor(w11, a.Slice(0, half, 0, half))
	multiplyLower(spare, w11, a21.T())
	kernel.Copy(w21, spare.T()) // the factor's own lower left block, for now
	for i := range half {
		floats.Scale(-1, spare.Row(i))
	}
	addLower(a22, w21, spare)
	invertFactor(w22, a22)
	kernel.Multiply(a21, spare.T(), w11)
	multiplyLower(w21, w22, a21)
}
