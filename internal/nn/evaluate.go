package nn

import (
	"context"
	"slices"
)

// evaluate takes the samples through some layers in chunks, in evaluation mode. It shows visit each layer's output,
// with the chunk and its start among the samples.
func (n *Network) evaluate(ctx context.Context, d *Data, samples []int32, layers []layer, visit func(l layer, y matrix, chunk []int32, start int)) error {
	p := n.newPass(nil)
	for start := 0; start < len(samples); start += n.chunk {
		if err := ctx.Err(); err != nil {
			return err
		}
		chunk := samples[start:min(start+n.chunk, len(samples))]
		p.examples, p.first, p.last = len(chunk), start == 0, start+len(chunk) == len(samples)
		x := n.gather(d, chunk)
		for _, l := range layers {
			x = l.forward(x, &p)
			visit(l, x, chunk, start)
		}
	}
	return nil
}

// eachOutput is evaluate for the last layer alone.
func (n *Network) eachOutput(ctx context.Context, d *Data, samples []int32, visit func(y matrix, chunk []int32, start int)) error {
	return n.evaluate(ctx, d, samples, n.layers, func(l layer, y matrix, chunk []int32, start int) {
		if l == n.layers[len(n.layers)-1] {
			visit(y, chunk, start)
		}
	})
}

// resultRow returns where a row of a chunk belongs in results, which are ordered by sample and then by step.
func (n *Network) resultRow(row int, chunk []int32, start int) int {
	return (start+row%len(chunk))*n.architecture.steps() + row/len(chunk)
}

// Outputs returns a row of outputs, before any softmax, for each step of each sample.
func (n *Network) Outputs(ctx context.Context, d Data) ([]float32, error) {
	samples, err := n.samples(&d, false)
	if err != nil {
		return nil, err
	}
	outputs := make([]float32, len(samples)*n.architecture.steps()*n.architecture.Outputs)
	return outputs, n.eachOutput(ctx, &d, samples, func(y matrix, chunk []int32, start int) {
		for row := range y.Rows {
			copy(outputs[n.resultRow(row, chunk, start)*y.Cols:], y.Row(row))
		}
	})
}

// Score says how well a network fits.
type Score struct {
	// Loss is the mean cross-entropy or squared error.
	Loss float64
	// With labels, Predictions holds the class of the greatest output for each step of each sample, and Accuracy the
	// share of them that are right.
	Predictions []int32
	Accuracy    float64
}

// Evaluate scores the network on data with labels or targets.
func (n *Network) Evaluate(ctx context.Context, d Data) (Score, error) {
	samples, err := n.samples(&d, true)
	if err != nil {
		return Score{}, err
	}
	var score Score
	rows := len(samples) * n.architecture.steps()
	if len(d.Labels) > 0 {
		score.Predictions = make([]int32, rows)
	}
	err = n.eachOutput(ctx, &d, samples, func(y matrix, chunk []int32, start int) {
		score.Loss += n.loss(y, &d, chunk, 1)
		if len(d.Labels) == 0 {
			return
		}
		for row, input := range n.eachRow(chunk) {
			class := int32(max(slices.Index(y.Row(row), slices.Max(y.Row(row))), 0))
			score.Predictions[n.resultRow(row, chunk, start)] = class
			if class == d.Labels[input] {
				score.Accuracy++
			}
		}
	})
	score.Loss /= float64(rows)
	score.Accuracy /= float64(rows)
	return score, err
}

// Activations holds what the neurons do: the hidden layers' outputs just after the activation, before batch norm.
type Activations struct {
	// Values has a row for each step of each sample, and a column for each neuron, layer after layer.
	Values []float32
	// Layers holds each layer's number of neurons, and Neurons their sum.
	Layers  []int
	Neurons int
}

// Activations records the hidden dense layers in evaluation mode. With channels, each channel of each convolution is a
// neuron too, whose activation is its mean over the image.
func (n *Network) Activations(ctx context.Context, d Data, channels bool) (Activations, error) {
	samples, err := n.samples(&d, false)
	if err != nil {
		return Activations{}, err
	}
	var a Activations
	offsets, depth := map[layer]int{}, 0
	for _, l := range n.neurons {
		if channels || !l.channel {
			offsets[l.layer], depth = a.Neurons, slices.Index(n.layers, l.layer)+1
			a.Layers, a.Neurons = append(a.Layers, l.width), a.Neurons+l.width
		}
	}
	steps := n.architecture.steps()
	a.Values = make([]float32, len(samples)*steps*a.Neurons)
	return a, n.evaluate(ctx, &d, samples, n.layers[:depth], func(l layer, y matrix, chunk []int32, start int) {
		offset, ok := offsets[l]
		if !ok {
			return
		}
		rows := len(chunk) * steps
		for row := range rows {
			meanRow(a.Values[n.resultRow(row, chunk, start)*a.Neurons+offset:][:y.Cols], y.Slice(row*y.Rows/rows, (row+1)*y.Rows/rows, 0, y.Cols))
		}
	})
}

// meanRow sets mean to that of the rows of m.
func meanRow(mean []float32, m matrix) {
	copy(mean, m.Row(0))
	if m.Rows == 1 {
		return
	}
	for i := 1; i < m.Rows; i++ {
		for j, v := range m.Row(i) {
			mean[j] += v
		}
	}
	for j := range mean {
		mean[j] /= float32(m.Rows)
	}
}
