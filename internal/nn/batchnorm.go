package nn

import (
	"fmt"
	"math"

	"github.com/connectome/connectome/internal/kernel"
)

// PyTorch's defaults.
const (
	batchNormEpsilon  = 1e-5
	batchNormMomentum = 0.1
)

// batchNorm standardises each column: a neuron over the batch, or a channel over the batch and all positions.
type batchNorm struct {
	weight, bias, runningMean, runningVariance parameter

	x, y matrix
	// Each of these has one element for each column.
	mean, precision, scale, sums, products, zeros []float32
}

func (p *plan) addBatchNorm(module string) {
	shape := []int{p.shape.Channels}
	b := &batchNorm{
		weight:          parameter{name: "weight", shape: shape, role: constantRole, constant: 1},
		bias:            parameter{name: "bias", shape: shape, role: constantRole},
		runningMean:     parameter{name: "running_mean", shape: shape, role: statisticRole},
		runningVariance: parameter{name: "running_var", shape: shape, role: statisticRole, constant: 1},
	}
	p.add(b, []*parameter{&b.weight, &b.bias, &b.runningMean, &b.runningVariance}, fmt.Sprintf("nn.%s(%d)", module, shape[0]))
}

func (b *batchNorm) forward(x matrix, p *pass) matrix {
	if b.zeros == nil {
		for _, vector := range []*[]float32{&b.mean, &b.precision, &b.scale, &b.sums, &b.products, &b.zeros} {
			*vector = kernel.Aligned[float32](x.Cols)
		}
	}
	b.x = x
	mean, variance := b.runningMean.values, b.runningVariance.values
	if p.training {
		mean, variance = b.measure(x)
	}
	for j, v := range variance {
		b.precision[j] = 1 / float32(math.Sqrt(float64(v+batchNormEpsilon)))
		b.scale[j] = b.weight.values[j] * b.precision[j]
	}
	kernel.Normalize(reshape(&b.y, x.Rows, x.Cols).Data, x.Data, mean, b.scale, b.bias.values)
	return b.y
}

// measure returns the batch's statistics, and moves the running ones towards them.
func (b *batchNorm) measure(x matrix) (mean, variance []float32) {
	// Squares are taken about the mean of the first rows, which is close enough to avoid cancellation.
	head := min(x.Rows, 1024)
	b.moments(x.Data[:head*x.Cols], x.Data, b.zeros, b.zeros)
	share := 1 / float32(head)
	for j, sum := range b.sums {
		b.mean[j] = sum * share
	}
	b.moments(x.Data, x.Data, b.mean, b.mean)

	mean, variance, share = b.mean, b.products, 1/float32(x.Rows)
	unbiased := float32(x.Rows) / float32(x.Rows-1)
	runningMean, runningVariance := b.runningMean.values, b.runningVariance.values
	for j, sum := range b.sums {
		offset := sum * share
		mean[j] += offset
		variance[j] = max(b.products[j]*share-offset*offset, 0)
		runningMean[j] += batchNormMomentum * (mean[j] - runningMean[j])
		runningVariance[j] += batchNormMomentum * (variance[j]*unbiased - runningVariance[j])
	}
	return mean, variance
}

func (b *batchNorm) moments(u, v, uCentre, vCentre []float32) {
	clear(b.sums)
	clear(b.products)
	kernel.AddMoments(b.sums, b.products, u, v, uCentre, vCentre)
}

func (b *batchNorm) backward(dy matrix, _ *pass) matrix {
	b.moments(dy.Data, b.x.Data, b.zeros, b.mean)
	share, tilt, shift := 1/float32(dy.Rows), b.products, b.sums
	for j, precision := range b.precision {
		dWeight := b.products[j] * precision
		b.weight.gradient[j] += dWeight
		b.bias.gradient[j] += b.sums[j]
		tilt[j], shift[j] = dWeight*precision*share, b.sums[j]*share
	}
	kernel.NormalizeBackward(dy.Data, b.x.Data, b.mean, b.scale, tilt, shift)
	return dy
}
