package nn

import (
	"fmt"

	"github.com/connectome/connectome/internal/kernel"
)

// convolution is what the two forms of a padded 3x3 convolution with its leaky ReLU share.
type convolution struct {
	in      Shape
	outputs int
	slope   float32
	// The weights are 3 x 3 x input channels x outputs.
	weight, bias parameter
	x, y         matrix
}

const taps = 3 * 3

func (p *plan) addConvolution(outputs int, slope float64, activation string) {
	in := p.shape
	c := &convolution{in: in, outputs: outputs, slope: float32(slope)}
	c.weight = parameter{name: "weight", shape: []int{outputs, in.Channels, 3, 3}, role: weightRole, fanIn: taps * in.Channels, position: c.position}
	c.bias = parameter{name: "bias", shape: []int{outputs}, role: biasRole, fanIn: taps * in.Channels}
	var l layer
	if len(p.layers) == 0 {
		l = &planarConvolution{convolution: c}
		p.scratch += taps * float64(in.Size())
	} else {
		w := newWinogradConvolution(c)
		l = w
		p.scratch += w.scratch()
	}
	p.shape.Channels = outputs
	p.multiplyAdds += taps * float64(in.Size()) * float64(outputs)
	p.add(l, []*parameter{&c.weight, &c.bias}, fmt.Sprintf("nn.Conv2d(%d, %d, 3, padding=1)", in.Channels, outputs), activation)
}

func (c *convolution) position(i int) int {
	output, channel, tap := i/taps/c.in.Channels, i/taps%c.in.Channels, i%taps
	return (tap*c.in.Channels+channel)*c.outputs + output
}

func (c *convolution) pixels() int { return c.in.Height * c.in.Width }

// image returns the rows of one image in a batch.
func (c *convolution) image(batch matrix, i int) matrix {
	return kernel.MatrixOf(batch.Data[i*c.pixels()*batch.Cols:], c.pixels(), batch.Cols)
}

// planarConvolution is the first layer. It reads each image as the data holds it, channel after channel, and multiplies
// directly, since a few channels would not fill the vectors of Winograd's transforms.
type planarConvolution struct {
	*convolution
	shifted matrix
}

// shift returns a row for each tap and channel: that channel of the image, moved by the tap's offset.
func (c *planarConvolution) shift(image []float32) matrix {
	channels, height, width := c.in.Channels, c.in.Height, c.in.Width
	if c.shifted.Data == nil {
		stride := c.pixels() + cacheLineValues
		c.shifted = matrix{Data: kernel.Aligned[float32](taps * channels * stride), Rows: taps * channels, Cols: c.pixels(), Stride: stride}
	}
	for row := range c.shifted.Rows {
		down, right := row/channels/3-1, row/channels%3-1
		to, from := c.shifted.Row(row), image[row%channels*c.pixels():][:c.pixels()]
		// The lines that nothing is copied to stay zero. A sideways move wraps one column around, which is cleared.
		offset := down*width + right
		copy(to[max(-offset, 0):], from[max(offset, 0):])
		if right != 0 {
			for line := range height {
				to[line*width+max(right, 0)*(width-1)] = 0
			}
		}
	}
	return c.shifted
}

func (c *planarConvolution) forward(x matrix, _ *pass) matrix {
	c.x = x
	reshape(&c.y, x.Rows*c.pixels(), c.outputs)
	weights := kernel.MatrixOf(c.weight.values, taps*c.in.Channels, c.outputs)
	for i := range x.Rows {
		y := c.image(c.y, i)
		kernel.Multiply(y, c.shift(x.Row(i)).T(), weights)
		kernel.Activate(y.Data, c.bias.values, c.slope)
	}
	return c.y
}

func (c *planarConvolution) backward(dy matrix, _ *pass) matrix {
	gradient := kernel.MatrixOf(c.weight.gradient, taps*c.in.Channels, c.outputs)
	for i := range c.x.Rows {
		d := c.image(dy, i)
		kernel.ActivateBackward(d.Data, c.image(c.y, i).Data, c.bias.gradient, c.slope)
		kernel.MultiplyAdd(gradient, c.shift(c.x.Row(i)), d)
	}
	return matrix{}
}

// cacheLineValues is added to strides that would otherwise be powers of two, whose rows collide in the caches.
const cacheLineValues = 16
