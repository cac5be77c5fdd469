package nn

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"
)

// Init is a way to draw the first weights and biases.
type Init int

// All but Uniform draw the biases from a Gaussian of deviation 0.1.
const (
	// Uniform is PyTorch's default: weights and biases within 1/sqrt(fan-in) of zero.
	Uniform Init = iota
	// Normal weights are Gaussian, of deviation 0.1.
	Normal
	// Orthogonal matrices are drawn uniformly from those with orthonormal rows or columns, whichever are fewer.
	Orthogonal
	// Glorot weights are Gaussian, cut at two deviations and scaled to a variance of 2/(fan-in + fan-out).
	Glorot
)

// cutDeviation is that of a standard Gaussian cut at -2 and 2.
const cutDeviation = 0.87962566103423978

// draw returns the first values of a weight or bias, in PyTorch's order.
func (scheme Init) draw(p *parameter, random *rand.Rand) []float32 {
	size, units := p.size(), p.shape[0]
	next := func(int) float64 { return 0.1 * random.NormFloat64() }
	switch {
	case scheme == Uniform:
		bound := 1 / math.Sqrt(float64(p.fanIn))
		next = func(int) float64 { return bound * (2*random.Float64() - 1) }
	case p.role == biasRole:
	case scheme == Orthogonal:
		q, cols := orthogonal(units, size/units, random), size/units
		next = func(i int) float64 { return q.At(i/cols, i%cols) }
	case scheme == Glorot:
		deviation := math.Sqrt(2/float64(size/units+size/p.shape[1])) / cutDeviation
		next = func(int) float64 {
			for {
				if z := random.NormFloat64(); math.Abs(z) <= 2 {
					return deviation * z
				}
			}
		}
	}
	values := make([]float32, size)
	for i := range values {
		values[i] = float32(next(i))
	}
	return values
}

// orthogonal returns the orthogonal factor in the polar decomposition of a Gaussian matrix. Unlike either factor of the
// singular value decomposition alone, it does not depend on a convention for signs.
func orthogonal(rows, cols int, random *rand.Rand) mat.Matrix {
	gaussian := mat.NewDense(rows, cols, nil)
	var svd mat.SVD
	for converged := false; !converged; converged = svd.Factorize(gaussian, mat.SVDThin) {
		gaussian.Apply(func(_, _ int, _ float64) float64 { return random.NormFloat64() }, gaussian)
	}
	var u, v, q mat.Dense
	svd.UTo(&u)
	svd.VTo(&v)
	q.Mul(&u, v.T())
	return &q
}
