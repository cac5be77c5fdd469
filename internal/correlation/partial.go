package correlation

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/connectome/connectome/internal/kernel"
)

// PartialMemory returns the most bytes that [Partial] holds beside its arguments.
func PartialMemory(samples, neurons int64) int64 {
	held := min(samples, max(neurons, int64(kernel.Run(int(samples))))) // of each neuron's samples at once
	return 8 * (samples + (neurons+bandRows)*(held+2*neurons) + 128*neurons)
}

// Partial sets the square dst, above its diagonal, to the correlation of each pair of neurons given all the others.
// The correlation matrix is shrunk by Ledoit and Wolf's rule first, so neurons may outnumber samples.
// The inverse magnifies rounding, so the work is done in float64.
func Partial[T kernel.Float](dst, x kernel.Matrix[T]) (dead []int32, err error) {
	z, err := newStandardized(x)
	if err != nil {
		return nil, err
	}
	precisionOf := z.precision
	if x.Rows >= 2*x.Cols {
		precisionOf = z.precisionOfFewSamples
	}
	precision, scales := precisionOf(x.Rows-len(z.dead)), make([]float64, x.Rows)
	for j := range scales {
		scales[j] = 1 / math.Sqrt(precision.Row(j)[j])
	}
	for i, column := range rowsOf(precision.T()) {
		for j, row := i+1, dst.Row(i); j < len(row); j++ {
			r := 0 - column[j]*scales[i]*scales[j]
			if math.Abs(r) > 1 {
				r = math.Copysign(1, r)
			}
			row[j] = T(r)
		}
	}
	return z.dead, nil
}

// widen sets dst to the samples from first on, and adds the squared length of each to its element of lengths.
func (z standardized[T]) widen(dst matrix, first int, lengths []float64) {
	lengths = lengths[first:][:dst.Cols]
	for i, samples := range rowsOf(z.x.Slice(0, dst.Rows, first, first+dst.Cols)) {
		row := dst.Row(i)[:len(lengths)]
		kernel.Widen(row, samples)
		kernel.Affine(row, z.centres[i], z.scales[i])
		for sample, v := range row {
			lengths[sample] += v * v
		}
	}
}

// precision returns the lower triangle of the inverse of (1-s) zz' + sI, where s is the shrinkage.
func (z standardized[T]) precision(live int) matrix {
	neurons, samples := z.x.Rows, z.x.Cols
	// One run of the product at a time stays in the cache.
	run := kernel.Run(samples)
	r, block, lengths := zeros(neurons, neurons), zeros(neurons, run), make([]float64, samples)
	for first := 0; first < samples; first += run {
		block.Cols = min(run, samples-first)
		z.widen(block, first, lengths)
		kernel.MultiplyAddUpper(r, block, block.T())
	}
	kernel.Mirror(r)
	shrink(r, lengths, live)
	invert(r)
	return r
}

// precisionOfFewSamples returns a multiple of that, and inverts only the smaller g = (1-s) z'z + sI.
// By Woodbury's identity, I - (1-s) z inv(g) z' will do.
func (z standardized[T]) precisionOfFewSamples(live int) matrix {
	neurons, samples := z.x.Rows, z.x.Cols
	all, g, lengths := zeros(neurons, samples), zeros(samples, samples), make([]float64, samples)
	z.widen(all, 0, lengths)
	addLower(g, all.T(), all)
	s := shrink(g, lengths, live)
	w, y, precision := zeros(samples, samples), zeros(samples, neurons), zeros(neurons, neurons)
	invertFactor(w, g)
	multiplyLower(y, w, all.T())
	negated := kernel.MatrixOf(floats.ScaleTo(all.Data, s-1, y.Data), samples, neurons)
	for i := range neurons {
		precision.Row(i)[i] = 1
	}
	addLower(precision, y.T(), negated)
	return precision
}

// leastShrinkage keeps the matrix invertible where the estimate is 0, as it is for two samples.
const leastShrinkage = 1e-9

// shrink replaces the lower triangle of p, which is zz' or z'z, with that of (1-s) p + sI, and returns the shrinkage s:
// the squared error to expect of the correlations, over their sum of squares. lengths has each sample's, squared.
func shrink(p matrix, lengths []float64, live int) (s float64) {
	var total float64 // of the squares of zz', which z'z shares
	for i := range p.Rows {
		row := p.Row(i)
		total += 2*floats.Dot(row[:i], row[:i]) + row[i]*row[i]
	}
	s = 1
	if noise, signal := floats.Dot(lengths, lengths)-total/float64(len(lengths)), total-float64(live); signal > max(0, noise) {
		s = max(leastShrinkage, noise/signal)
	}
	for i := range p.Rows {
		floats.Scale(1-s, p.Row(i)[:i+1])
		p.Row(i)[i] += s
	}
	return s
}
