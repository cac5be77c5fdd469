package circuit

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/connectome/connectome/internal/kernel"
	"github.com/connectome/connectome/internal/seed"
)

var everything = Properties{true, true, true, true, true, true, true}

func small(p Properties) Design {
	return Design{Properties: p, Inputs: 3, Width: 9, Layers: 5, Outputs: 4, RecurrentGain: 2}
}

func stimulus(sequences, bins, training int) Stimulus {
	return Stimulus{SpikeCounts([]float64{1, 2, 4}, sequences*bins, seed.Rand(1)), bins, training, sequences}
}

func run(t *testing.T, c *Circuit, s Stimulus) Response {
	t.Helper()
	r, err := c.Run(t.Context(), s)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Fatalf("%s is %v, want %v", what, got, want)
	}
}

// The complex circuit, written out neuron by neuron as the paper's code wires it.
func TestComplexCircuitFollowsItsEquations(t *testing.T) {
	const sequences, bins, width = 30, 4, 9
	c, s := New(small(everything), 7), stimulus(sequences, bins, sequences)
	r := run(t, c, s)
	hidden := func(sequence, bin, layer, i int) float64 {
		return float64(r.Hidden[((sequence*bins+bin)*5+layer)*width+i])
	}
	score := func(of func(sequence int) float64, sequence int) float64 {
		values := make([]float64, sequences)
		for i := range values {
			values[i] = of(i)
		}
		if floats.Min(values) == floats.Max(values) {
			return 0
		}
		mean, deviation := stat.MeanStdDev(values, nil)
		return (values[sequence] - mean) / deviation
	}
	sources := [][]int{{inputLayer}, {0, 4}, {1, 2}, {2, 1}, {3, 2}, {4}}
	rate := func(sequence, bin, layer, i int) float64 {
		var drive float64
		for k, source := range sources[layer] {
			for j, w := range c.layers[layer].projections[k].weights[i*c.size(source):][:c.size(source)] {
				switch {
				case source == inputLayer:
					drive += float64(w * s.Counts[(sequence*bins+bin)*3+j])
				case source < layer:
					drive += float64(w) * hidden(sequence, bin, source, j)
				case bin > 0:
					drive += float64(w) * 2 * score(func(other int) float64 { return hidden(other, bin-1, source, j) }, sequence)
				}
			}
		}
		n, out := c.layers[layer].neurons[i], []float32{float32(drive)}
		kernel.Transfer(out, n.curve, n.bias, n.slope)
		return float64(out[0])
	}
	for row := range sequences * bins {
		sequence, bin := row/bins, row%bins
		for i := range 5 * width {
			near(t, "a hidden rate", hidden(sequence, bin, i/width, i%width), rate(sequence, bin, i/width, i%width), 1e-3)
		}
		for i := range 4 {
			near(t, "an output", float64(r.Outputs[row*4+i]), score(func(other int) float64 { return rate(other, bin, 5, i) }, sequence), 1e-3)
		}
	}
}

func TestEachPropertyMatters(t *testing.T) {
	s := stimulus(10, 3, 10)
	all := run(t, New(small(everything), 1), s)
	for i := range 7 {
		p := everything
		*[]*bool{&p.MixedTransfer, &p.SignedWeights, &p.FeedForward, &p.Skip, &p.Feedback, &p.Sparse, &p.Lateral}[i] = false
		if slices.Equal(run(t, New(small(p), 1), s).Outputs, all.Outputs) {
			t.Errorf("property %d changes nothing", i+1)
		}
	}
}

func TestHeldOutSequencesAffectNoOther(t *testing.T) {
	c, s := New(small(everything), 2), stimulus(20, 5, 12)
	whole := run(t, c, s).Outputs
	s.Counts, s.Probe = s.Counts[:15*5*3], 0
	if part := run(t, c, s).Outputs; !slices.Equal(part, whole[:len(part)]) {
		t.Error("dropping the last sequences changed the others")
	}
}

func TestScoresAreBounded(t *testing.T) {
	m := kernel.MatrixOf([]float32{0, 0, 0, 1e-20, 5, 0.1, 0.1, 0.1, 0.1, 7}, 2, 5)
	standardise(m, m, 4, 1)
	if want := []float32{-0.5, -0.5, -0.5, 1.5, 1.5, 0, 0, 0, 0, 0}; !slices.Equal(m.Data, want) {
		t.Errorf("got %v, want %v", m.Data, want)
	}
}

func TestOverflowIsAnError(t *testing.T) {
	d := Design{Properties: Properties{FeedForward: true}, Inputs: 3, Width: 64, Layers: 30, Outputs: 2}
	if _, err := New(d, 1).Run(t.Context(), stimulus(4, 1, 4)); err == nil || !strings.Contains(err.Error(), "overflows") {
		t.Errorf("got %v", err)
	}
}

func TestWeightsAndTheirNoise(t *testing.T) {
	d := small(everything)
	d.Width = 256
	c := New(d, 3)
	lateral, changed := c.layers[2].projections[1].weights, c.Perturb(0.1, seed.Rand(1)).layers[2].projections[1].weights
	var residuals, noise []float64
	for at, w := range lateral {
		i, j := at/256, at%256
		if w == 0 != (changed[at] == 0) || i == j && w != 0 {
			t.Fatalf("weight (%d, %d) was %v and is %v", i, j, w, changed[at])
		}
		if w != 0 {
			residuals = append(residuals, float64(w)+1-math.Abs(float64(i-j))/256)
			noise = append(noise, float64(changed[at]-w))
		}
	}
	near(t, "the density", float64(len(residuals))/(256*255), 0.5, 0.01)
	near(t, "the mean residual", stat.Mean(residuals, nil), 0, 0.02)
	near(t, "the weights' deviation", stat.StdDev(residuals, nil), 1, 0.02)
	near(t, "the noise's deviation", stat.StdDev(noise, nil), 0.1, 0.002)
}

func TestSpikeStatistics(t *testing.T) {
	near(t, "the mean of the rates", stat.Mean(DrawRates(10_000, seed.Rand(1)), nil), 5, 0.06)
	var counts, firsts []float64
	random := seed.Rand(2)
	for _, count := range SpikeCounts([]float64{5}, 50_000, random) {
		counts, firsts = append(counts, float64(count)), append(firsts, float64(SpikeCounts([]float64{5}, 1, random)[0]))
	}
	near(t, "the mean count", stat.Mean(counts, nil), 5, 0.03)
	near(t, "the mean count of the first bin", stat.Mean(firsts, nil), 5, 0.03)
	near(t, "the variance", stat.Variance(counts, nil), 5.0/2+1.0/8, 0.06)
}

func TestDiagnostics(t *testing.T) {
	values := []float32{1, 7, 1, 2, 7, -1, 3, 7, -1, 4, 7, 1}
	if got := Entropies(values, 3); !floats.EqualApprox(got, []float64{math.Log(4), 0, math.Log(2)}, 1e-12) {
		t.Errorf("entropies %v", got)
	}
	if got := PrincipalVariances(values, 3); !floats.EqualApprox(got, []float64{5.0 / 3, 4.0 / 3, 0}, 1e-12) {
		t.Errorf("variances %v", got)
	}
}

func BenchmarkComplexCircuit(b *testing.B) {
	c := New(Design{everything, 16, 256, 5, 16, 1}, 1)
	s := Stimulus{Counts: SpikeCounts(DrawRates(16, seed.Rand(1)), 5000*5, seed.Rand(2)), Bins: 5, Training: 4000}
	for b.Loop() {
		if _, err := c.Run(b.Context(), s); err != nil {
			b.Fatal(err)
		}
	}
}
