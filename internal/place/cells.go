package place

import (
	"errors"
	"math/rand/v2"
	"slices"
)

// Cell is a place cell. It fires max(0, sum of Weights[i] * rate of Sources[i], less Threshold).
type Cell struct {
	Sources   []int
	Weights   []float64
	Threshold float64
}

// Wiring says how place cells are drawn.
type Wiring struct {
	// Inputs is how many distinct boundary vector cells each one takes, with weights from N(1, 1) times Gain.
	Inputs int
	Gain   float64
	// Threshold is a fraction of a cell's peak drive.
	Threshold float64
}

// Draw returns a cell that fires at some position of a map of that many boundary vector cells.
func (w Wiring) Draw(boundaryMap []float32, boundaryCells int, random *rand.Rand) (Cell, error) {
	const attempts = 100
	for range attempts {
		c := Cell{Sources: random.Perm(boundaryCells)[:w.Inputs], Weights: make([]float64, w.Inputs)}
		for i := range c.Weights {
			c.Weights[i] = w.Gain * (1 + random.NormFloat64())
		}
		var peak float64
		for rates := range slices.Chunk(boundaryMap, boundaryCells) {
			peak = max(peak, c.drive(rates))
		}
		if peak > 0 {
			c.Threshold = w.Threshold * peak
			return c, nil
		}
	}
	return Cell{}, errors.New("no place cell fires anywhere: the boundary vector cells are silent")
}

func (c Cell) drive(boundaryRates []float32) (sum float64) {
	for i, source := range c.Sources {
		sum += c.Weights[i] * float64(boundaryRates[source])
	}
	return sum
}

// Rates returns each cell's rate for each row of boundaryCells rates.
func Rates(cells []Cell, boundaryRates []float32, boundaryCells int) []float32 {
	rates := make([]float32, 0, len(boundaryRates)/boundaryCells*len(cells))
	for row := range slices.Chunk(boundaryRates, boundaryCells) {
		for _, c := range cells {
			rates = append(rates, float32(max(0, c.drive(row)-c.Threshold)))
		}
	}
	return rates
}
