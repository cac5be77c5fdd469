package nn

import (
	"math"

	"github.com/connectome/connectome/internal/kernel"
)

// loss returns the sum of the losses of the rows of y, the outputs for the samples. It leaves that sum's gradient,
// times scale, in n.dy.
func (n *Network) loss(y matrix, d *Data, samples []int32, scale float32) float64 {
	reshape(&n.dy, y.Rows, y.Cols)
	if len(d.Labels) > 0 {
		return n.crossEntropy(y, d.Labels, samples, scale)
	}
	return n.squaredError(y, d.Targets, samples, scale)
}

func (n *Network) crossEntropy(y matrix, labels, samples []int32, scale float32) (loss float64) {
	for row, input := range n.eachRow(samples) {
		logits, shifted := y.Row(row), n.dy.Row(row)
		greatest := logits[0]
		for _, v := range logits {
			greatest = max(greatest, v)
		}
		for j, v := range logits {
			shifted[j] = v - greatest
		}
		loss -= float64(shifted[labels[input]])
	}
	kernel.Exponentiate(n.dy.Data)

	// Each row's sum is from 1 to the number of classes, so many share one logarithm.
	product := 1.0
	for row, input := range n.eachRow(samples) {
		gradient := n.dy.Row(row)
		var sum float32
		for _, e := range gradient {
			sum += e
		}
		factor := scale / sum
		for j := range gradient {
			gradient[j] *= factor
		}
		gradient[labels[input]] -= scale
		if product *= float64(sum); product > 1e200 {
			loss, product = loss+math.Log(product), 1
		}
	}
	return loss + math.Log(product)
}

func (n *Network) squaredError(y matrix, targets []float32, samples []int32, scale float32) (loss float64) {
	factor := 2 * scale / float32(y.Cols)
	for row, input := range n.eachRow(samples) {
		wanted, gradient := targets[input*y.Cols:][:y.Cols], n.dy.Row(row)
		var sum float64
		for j, v := range y.Row(row) {
			miss := v - wanted[j]
			sum += float64(miss) * float64(miss)
			gradient[j] = factor * miss
		}
		loss += sum
	}
	return loss / float64(y.Cols)
}
