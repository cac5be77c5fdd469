// Package circuit simulates approximate biological neural networks: fixed, random circuits that turn spike counts into rates.
package circuit

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/connectome/connectome/internal/kernel"
	"github.com/connectome/connectome/internal/seed"
)

// Properties are the seven that a circuit can have. The wide layers are counted from h0.
type Properties struct {
	// MixedTransfer draws each neuron's transfer function from nine. Otherwise all are ReLU.
	MixedTransfer bool
	// SignedWeights draws weights from N(0, 1). Otherwise they are its absolute value, but for the lateral ones.
	SignedWeights bool
	// FeedForward chains the wide layers. Otherwise each reads the inputs, and the outputs read them all.
	FeedForward bool
	// Skip lets h3 and each later wide layer read the one two before it.
	Skip bool
	// Feedback lets h1 read the last wide layer, one bin late and standardised.
	Feedback bool
	// Sparse drops each connection with probability 1/2.
	Sparse bool
	// Lateral lets h2 read itself, one bin late and standardised, with weights from N(-1 + |i-j|/width, 1) for i != j.
	Lateral bool
}

// FewestLayers is how many wide layers it takes for every property to have an effect.
const FewestLayers = 4

// Design describes a circuit, up to its random draws.
type Design struct {
	Properties
	Inputs, Width, Layers, Outputs int
	// RecurrentGain scales the feedback and lateral inputs.
	RecurrentGain float64
}

// Circuit is a drawn design.
type Circuit struct {
	Design
	// layers are the wide ones, then the outputs.
	layers []layer
}

type layer struct {
	projections []projection
	neurons     []neuron
}

// inputLayer is the source of a projection from the spike counts.
const inputLayer = -1

type projection struct {
	source int
	lagged bool
	// weights are neurons x the source's neurons.
	weights []float32
}

type neuron struct {
	curve       kernel.Curve
	slope, bias float32
}

// transferFunctions begins with ReLU. It lists ELU twice, since CELU with alpha 1 is the same function.
var transferFunctions = []neuron{
	{curve: kernel.LeakyCurve},
	{curve: kernel.ELUCurve},
	{curve: kernel.SiLUCurve},
	{curve: kernel.ELUCurve},
	{curve: kernel.SigmoidCurve},
	{curve: kernel.TanhCurve},
	{curve: kernel.LeakyCurve, slope: 0.1},
	{curve: kernel.LeakyCurve, slope: 0.2},
	{curve: kernel.LeakyCurve, slope: 0.3},
}

// New draws a circuit. Each part has a random stream of its own, so designs that differ in one property share the rest.
func New(d Design, base uint64) *Circuit {
	c := &Circuit{Design: d, layers: make([]layer, d.Layers+1)}
	for i := range c.layers {
		c.layers[i].neurons = d.drawNeurons(d.size(i), seed.Rand(base, "neurons", i))
		for _, p := range d.projections(i) {
			p.weights = d.drawWeights(i, p.source, seed.Rand(base, "weights", i, p.source))
			c.layers[i].projections = append(c.layers[i].projections, p)
		}
	}
	return c
}

func (d Design) size(layer int) int {
	switch layer {
	case inputLayer:
		return d.Inputs
	case d.Layers:
		return d.Outputs
	default:
		return d.Width
	}
}

// projections lists what a layer reads, without the weights.
func (d Design) projections(layer int) (list []projection) {
	switch {
	case d.FeedForward:
		list = append(list, projection{source: layer - 1})
	case layer < d.Layers:
		list = append(list, projection{source: inputLayer})
	default:
		for source := range d.Layers {
			list = append(list, projection{source: source})
		}
	}
	if d.Skip && layer >= 3 && layer < d.Layers {
		list = append(list, projection{source: layer - 2})
	}
	if d.Feedback && layer == 1 {
		list = append(list, projection{source: d.Layers - 1, lagged: true})
	}
	if d.Lateral && layer == 2 {
		list = append(list, projection{source: layer, lagged: true})
	}
	return list
}

func (d Design) drawNeurons(count int, random *rand.Rand) []neuron {
	neurons := make([]neuron, count)
	for i := range neurons {
		if drawn := transferFunctions[random.IntN(len(transferFunctions))]; d.MixedTransfer {
			neurons[i] = drawn
		}
		neurons[i].bias = float32(random.NormFloat64())
	}
	return neurons
}

func (d Design) drawWeights(layer, source int, random *rand.Rand) []float32 {
	columns := d.size(source)
	weights := make([]float32, d.size(layer)*columns)
	for at := range weights {
		weight, dropped := random.NormFloat64(), random.IntN(2) == 0 && d.Sparse
		if source == layer {
			apart := at/columns - at%columns
			weight, dropped = weight-1+math.Abs(float64(apart))/float64(columns), dropped || apart == 0
		} else if !d.SignedWeights {
			weight = math.Abs(weight)
		}
		if !dropped {
			weights[at] = float32(weight)
		}
	}
	return weights
}

// Perturb returns a copy of c with N(0, sigma^2) added to the weight of each connection that exists.
func (c *Circuit) Perturb(sigma float64, random *rand.Rand) *Circuit {
	changed := &Circuit{Design: c.Design}
	for _, l := range c.layers {
		l.projections = slices.Clone(l.projections)
		for i, p := range l.projections {
			weights := slices.Clone(p.weights)
			for at, weight := range weights {
				if weight != 0 {
					weights[at] += float32(sigma * random.NormFloat64())
				}
			}
			l.projections[i].weights = weights
		}
		changed.layers = append(changed.layers, l)
	}
	return changed
}
