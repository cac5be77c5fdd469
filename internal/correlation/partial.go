package correlation

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/connectome/connectome/internal/kernel"
)

// leastShrinkage keeps the matrix invertible where the estimate is 0, as it is for two samples.
const leastShrinkage = 1e-9

// Partial sets the neurons x neurons matrix dst, above its diagonal, to the correlation of each pair given all other
// neurons. The correlation matrix is shrunk by Ledoit and Wolf's rule first, so neurons may outnumber samples.
// A dead neuron's edges are 0. The activations x are finite, and samples x neurons unless transposed.
func Partial[T kernel.Float](dst, x []T, samples, neurons int, transposed bool) {
	// The inverse magnifies rounding, so float32 will not do.
	z := zeros(neurons, samples)
	for i, values := range neuronsOf(byNeuron(x, samples, neurons, transposed)) {
		kernel.Widen(z.Row(i), values)
	}
	dead, _ := Standardize(z, nil) // fails only on values that are not finite
	precision := precisionOf(z, neurons-len(dead))
	scales := make([]float64, neurons)
	for j := range neurons {
		row := precision.Row(j)[:j+1]
		scales[j] = 1 / math.Sqrt(row[j])
		for i, p := range row {
			row[i] = 0 - max(-1, min(1, p*scales[i]*scales[j]))
		}
	}
	for i, column := range neuronsOf(precision.T()) {
		for j := i + 1; j < neurons; j++ {
			dst[i*neurons+j] = T(column[j])
		}
	}
}

// precisionOf returns the lower triangle of a multiple of the inverse of (1-s) zz' + sI, where s is the shrinkage.
func precisionOf(z matrix, live int) matrix {
	if z.Rows < 2*z.Cols {
		r, _ := shrunkProduct(z, z, live)
		invert(r)
		return r
	}
	// With few samples it is cheaper to invert g = (1-s) z'z + sI: by Woodbury's identity, I - (1-s) z inv(g) z' will do.
	g, s := shrunkProduct(z.T(), z, live)
	w, y, precision := zeros(g.Rows, g.Rows), zeros(z.Cols, z.Rows), zeros(z.Rows, z.Rows)
	invertFactor(w, g)
	multiplyLower(y, w, z.T())
	negated := kernel.MatrixOf(floats.ScaleTo(z.Data, s-1, y.Data), y.Rows, y.Cols)
	for i := range z.Rows {
		precision.Row(i)[i] = 1
	}
	addLower(precision, y.T(), negated)
	return precision
}

// shrunkProduct returns the lower triangle of (1-s) aa' + sI, where a is z or its transpose, and the shrinkage s:
// the squared error to expect of the correlations zz', over their sum of squares.
func shrunkProduct(a, z matrix, live int) (product matrix, s float64) {
	product = zeros(a.Rows, a.Rows)
	addLower(product, a, a.T())
	var total float64 // of the squares of zz', which z'z shares
	for i := range a.Rows {
		row := product.Row(i)
		total += 2*floats.Dot(row[:i], row[:i]) + row[i]*row[i]
	}
	lengths := make([]float64, z.Cols) // of each sample, squared
	for i := range z.Rows {
		for sample, v := range z.Row(i) {
			lengths[sample] += v * v
		}
	}
	s = 1
	if noise, signal := floats.Dot(lengths, lengths)-total/float64(z.Cols), total-float64(live); signal > max(0, noise) {
		s = max(leastShrinkage, noise/signal)
	}
	for i := range a.Rows {
		floats.Scale(1-s, product.Row(i)[:i+1])
		product.Row(i)[i] += s
	}
	return product, s
}
