package nn

import (
	"fmt"

	"github.com/connectome/connectome/internal/kernel"
)

// dense is a fully connected layer with its leaky ReLU. A slope of 1 makes it linear.
type dense struct {
	inputs, outputs int
	slope           float32
	first           bool
	// The weights are inputs x outputs, cut into compact strips of columns, which the products read in place.
	weight, bias parameter

	x, y, dx matrix
	sparse   kernel.Sparse
	// skipping is the number of outputs for which this pass skips the zeros of x.
	skipping int
}

func (p *plan) addDense(outputs int, slope float64, activation ...string) {
	inputs := p.shape.Size()
	d := &dense{inputs: inputs, outputs: outputs, slope: float32(slope), first: len(p.layers) == 0}
	d.weight = parameter{name: "weight", shape: []int{outputs, inputs}, role: weightRole, fanIn: inputs, position: d.position}
	d.bias = parameter{name: "bias", shape: []int{outputs}, role: biasRole, fanIn: inputs}
	p.shape = Features(outputs)
	p.multiplyAdds += float64(inputs) * float64(outputs)
	p.add(d, []*parameter{&d.weight, &d.bias}, append([]string{fmt.Sprintf("nn.Linear(%d, %d)", inputs, outputs)}, activation...)...)
}

func (d *dense) position(i int) int {
	output, input := i/d.inputs, i%d.inputs
	left := output / kernel.StripWidth * kernel.StripWidth
	return left*d.inputs + input*min(kernel.StripWidth, d.outputs-left) + output - left
}

// strip returns the strip that starts at an output, from values in the weights' order, and its columns of y.
func (d *dense) strip(values []float32, y matrix, left int) (strip, columns matrix) {
	right := min(left+kernel.StripWidth, d.outputs)
	return kernel.MatrixOf(values[left*d.inputs:], d.inputs, right-left), y.Slice(0, y.Rows, left, right)
}

func (d *dense) forward(x matrix, p *pass) matrix {
	d.x, d.skipping = x, 0
	y := reshape(&d.y, x.Rows, d.outputs)
	if d.first && p.descent != nil && d.outputs >= kernel.StripWidth && d.sparse.Set(x) {
		d.skipping = d.outputs / kernel.StripWidth * kernel.StripWidth
		clear(y.Data)
	}
	for left := 0; left < d.outputs; left += kernel.StripWidth {
		if weights, columns := d.strip(d.weight.values, y, left); left < d.skipping {
			d.sparse.MultiplyAdd(columns, weights.Data)
		} else {
			kernel.Multiply(columns, x, weights)
		}
	}
	kernel.Activate(y.Data, d.bias.values, d.slope)
	return y
}

func (d *dense) backward(dy matrix, p *pass) matrix {
	kernel.ActivateBackward(dy.Data, d.y.Data, d.bias.gradient, d.slope)
	// The last strip is the likeliest to be in the cache still.
	for left := (d.outputs - 1) / kernel.StripWidth * kernel.StripWidth; left >= 0; left -= kernel.StripWidth {
		weights, columns := d.strip(d.weight.values, dy, left)
		if left < d.skipping {
			d.sparse.Descend(weights.Data, d.weight.moments[0][left*d.inputs:], columns, *p.descent)
			continue
		}
		gradient, _ := d.strip(d.weight.gradient, dy, left)
		kernel.MultiplyAdd(gradient, d.x.T(), columns)
		switch {
		case d.first:
		case left+kernel.StripWidth >= d.outputs:
			kernel.Multiply(reshape(&d.dx, dy.Rows, d.inputs), columns, weights.T())
		default:
			kernel.MultiplyAdd(d.dx, columns, weights.T())
		}
	}
	d.weight.updated = d.skipping * d.inputs
	return d.dx
}
