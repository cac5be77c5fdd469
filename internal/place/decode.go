package place

import (
	"math"
	"slices"

	"github.com/connectome/connectome/internal/kernel"
)

// Likelihood is a model of the rates r at a position where the maps hold m.
type Likelihood int

// The likelihoods, whose logarithms are sums over cells.
const (
	// Poisson sums r*ln(m) - m, with r and m raised to max(0, .) + 0.001.
	Poisson Likelihood = iota
	// Gaussian sums -(r - m)^2 / 2, which is least squares.
	Gaussian
)

func (l Likelihood) String() string { return [...]string{"poisson", "gaussian"}[l] }

// observed returns the rate as l takes it.
func (l Likelihood) observed(rate float32) float64 {
	if l == Poisson {
		return max(0, float64(rate)) + 1e-3
	}
	return float64(rate)
}

// terms writes a cell's log-likelihood as slope*r + offset, less what does not depend on m.
func (l Likelihood) terms(m float64) (slope, offset float64) {
	if l == Poisson {
		return math.Log(m), -m
	}
	return m, -m * m / 2
}

// Decode returns, for each row of rates, the most probable row of maps under a uniform prior. Ties go to the first.
func (l Likelihood) Decode(maps, rates []float32, cells int) []int {
	// With the offsets as one more cell, whose rate is 1, the scores are a matrix product.
	points := len(maps) / cells
	model := kernel.MatrixOf(make([]float64, (cells+1)*points), cells+1, points)
	for i, m := range maps {
		slope, offset := l.terms(l.observed(m))
		model.Row(i % cells)[i/cells] = slope
		model.Row(cells)[i/cells] += offset
	}

	const stepsAtOnce = 6
	observations, scores := make([]float64, 0, stepsAtOnce*(cells+1)), make([]float64, stepsAtOnce*points)
	var decoded []int
	for steps := range slices.Chunk(rates, stepsAtOnce*cells) {
		observations = observations[:0]
		for i, r := range steps {
			if observations = append(observations, l.observed(r)); i%cells == cells-1 {
				observations = append(observations, 1)
			}
		}
		n := len(steps) / cells
		kernel.Multiply(kernel.MatrixOf(scores, n, points), kernel.MatrixOf(observations, n, cells+1), model)
		for row := range slices.Chunk(scores[:n*points], points) {
			decoded = append(decoded, firstGreatest(row))
		}
	}
	return decoded
}

// firstGreatest is floats.MaxIdx at the speed of vectors, since few scores beat all those before them.
func firstGreatest(scores []float64) (best int) {
	for next := 1; next < len(scores); next++ {
		if next += kernel.FirstAbove(scores[next:], scores[best]); next < len(scores) {
			best = next
		}
	}
	return best
}
