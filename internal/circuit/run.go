package circuit

import (
	"context"
	"errors"
	"math"

	"github.com/connectome/connectome/internal/kernel"
)

// Stimulus is a set of sequences of spike counts.
type Stimulus struct {
	// Counts are sequences x bins x input neurons.
	Counts []float32
	Bins   int
	// Training is how many of the first sequences, at least 2, give the means and deviations that standardise all of them.
	// So no later sequence affects another.
	Training int
	// Probe is how many of the last sequences the hidden neurons are recorded on.
	Probe int
}

// Response is what a circuit does, as sequences x bins x neurons.
type Response struct {
	// Outputs are standardised for each neuron and bin.
	Outputs []float32
	// Hidden holds the wide layers side by side.
	Hidden []float32
}

// Run makes one bottom-up pass for each bin. Lagged inputs are zero in the first.
func (c *Circuit) Run(ctx context.Context, s Stimulus) (Response, error) {
	sequences, hidden := len(s.Counts)/(s.Bins*c.Inputs), c.Layers*c.Width
	r := Response{make([]float32, sequences*s.Bins*c.Outputs), make([]float32, s.Probe*s.Bins*hidden)}
	// Activity is neurons x sequences, so that a neuron's transfer function and statistics run along a row.
	activity := map[int]kernel.Matrix[float32]{}
	newLayer := func(i int) kernel.Matrix[float32] {
		return kernel.MatrixOf(kernel.Aligned[float32](c.size(i)*sequences), c.size(i), sequences)
	}
	for i := inputLayer; i <= c.Layers; i++ {
		activity[i] = newLayer(i)
	}
	previous := map[int]kernel.Matrix[float32]{}
	for _, l := range c.layers {
		for _, p := range l.projections {
			if p.lagged {
				previous[p.source] = newLayer(p.source)
			}
		}
	}

	for bin := range s.Bins {
		if err := context.Cause(ctx); err != nil {
			return Response{}, err
		}
		binOf := func(values []float32, rows, neurons int) kernel.Matrix[float32] {
			return kernel.MatrixOf(values, rows, s.Bins*neurons).Slice(0, rows, bin*neurons, (bin+1)*neurons)
		}
		kernel.Copy(activity[inputLayer], binOf(s.Counts, sequences, c.Inputs).T())
		for i, l := range c.layers {
			l.fire(activity[i], activity, previous)
		}
		for i := range c.Layers {
			probed := activity[i].Slice(0, c.Width, sequences-s.Probe, sequences)
			kernel.Copy(binOf(r.Hidden, s.Probe, hidden).Slice(0, s.Probe, i*c.Width, (i+1)*c.Width), probed.T())
		}
		for source, lagged := range previous {
			standardise(lagged, activity[source], s.Training, c.RecurrentGain)
		}
		outputs := activity[c.Layers]
		standardise(outputs, outputs, s.Training, 1)
		kernel.Copy(binOf(r.Outputs, sequences, c.Outputs), outputs.T())
	}
	for _, v := range r.Outputs {
		if math.IsNaN(float64(v)) {
			return Response{}, errors.New("the circuit's activity overflows: it grows with each layer, so use fewer layers or less noise")
		}
	}
	return r, nil
}

func (l layer) fire(rates kernel.Matrix[float32], activity, previous map[int]kernel.Matrix[float32]) {
	multiply := kernel.Multiply[float32]
	for _, p := range l.projections {
		source := activity[p.source]
		if p.lagged {
			source = previous[p.source]
		}
		multiply(rates, kernel.MatrixOf(p.weights, rates.Rows, source.Rows), source)
		multiply = kernel.MultiplyAdd[float32]
	}
	for i, n := range l.neurons {
		kernel.Transfer(rates.Row(i), n.curve, n.bias, n.slope)
	}
}

// standardise sets each row of dst to gain times the z-scores of src's, by the mean and n-1 variance of its first n
// elements. A row that is constant there gives 0.
//
// A neuron that all but never fires has a tiny deviation, and one later sequence could then score 1e20. So scores are
// held to (n-1)/sqrt(n), which none of the first n can pass.
func standardise(dst, src kernel.Matrix[float32], n int, gain float64) {
	limit := gain * float64(n-1) / math.Sqrt(float64(n))
	for i := range src.Rows {
		row, scores := src.Row(i), dst.Row(i)
		m := moments{origin: float64(row[0])}
		for _, v := range row[:n] {
			m = m.with(float64(v))
		}
		var scale float64
		mean, spread := m.of(n)
		if spread > 0 {
			scale = gain * math.Sqrt(float64(n-1)/spread)
		}
		for j, v := range row {
			z := (float64(v) - mean) * scale
			if math.Abs(z) > limit {
				z = math.Copysign(limit, z)
			}
			scores[j] = float32(z)
		}
	}
}
