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
	z := kernel.MatrixOf(kernel.Aligned[float64](neurons*samples), neurons, samples)
	for i, values := range neuronsOf(byNeuron(x, samples, neurons, transposed)) {
		kernel.Widen(z.Row(i), values)
	}
	dead, _ := Standardize(z, nil) // fails only on values that are not finite
	r := kernel.MatrixOf(kernel.Aligned[float64](neurons*neurons), neurons, neurons)
	Within(r.T(), z)
	kept := 1 - shrinkage(r, z, neurons-len(dead))
	for i := range neurons {
		floats.Scale(kept, r.Row(i)[:i])
		r.Row(i)[i] = 1
	}
	invert(r)
	scales := make([]float64, neurons)
	for j := range neurons {
		scales[j] = 1 / math.Sqrt(r.Row(j)[j])
		for i, precision := range r.Row(j)[:j] {
			dst[i*neurons+j] = T(0 - max(-1, min(1, precision*scales[i]*scales[j])))
		}
	}
}

// shrinkage is the squared error to expect of the correlations, which r has below its diagonal, over their sum of squares.
func shrinkage(r, z matrix, live int) float64 {
	var squares float64
	lengths := make([]float64, z.Cols) // of each sample, squared
	for i := range z.Rows {
		squares += 2 * floats.Dot(r.Row(i)[:i], r.Row(i)[:i])
		for s, v := range z.Row(i) {
			lengths[s] += v * v
		}
	}
	noise := floats.Dot(lengths, lengths) - (squares+float64(live))/float64(z.Cols)
	if noise >= squares || squares == 0 {
		return 1
	}
	return max(leastShrinkage, noise/squares)
}
