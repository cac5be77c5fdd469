package nn

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

// Shape is that of one input: an image, stored channel after channel and line after line.
type Shape struct{ Channels, Height, Width int }

// Features returns the shape of a plain vector.
func Features(n int) Shape { return Shape{n, 1, 1} }

// Size returns the number of values.
func (s Shape) Size() int { return s.Channels * s.Height * s.Width }

// Architecture describes a network: convolutional blocks if any, hidden dense layers, and a linear output.
type Architecture struct {
	Input Shape
	// Steps is the number of inputs, and of outputs, in an example that is a sequence. Zero means one.
	Steps int
	// Blocks lists the channels of each block's padded 3x3 convolutions. A block ends in a 2x2 max-pool.
	Blocks  [][]int
	Hidden  []int
	Outputs int
	// LSTM puts a recurrent layer of the same width after the first hidden one.
	LSTM bool
	// Slope is the leaky ReLU's, below zero.
	Slope float64
	// BatchNorm follows each activation.
	BatchNorm bool
	// Dropout is a rate. It follows the first hidden layer of a perceptron, and each pool and hidden layer of a
	// convolutional network.
	Dropout float64
	Init    Init
}

// Limits, far above what one core trains in a day. They keep a mistyped size from exhausting memory.
const (
	maxSize       = 1 << 24
	maxLayers     = 1000
	maxParameters = 1 << 30
)

// Validate reports why no network can be built.
func (a Architecture) Validate() error {
	_, err := a.plan()
	return err
}

func (a Architecture) checkSettings() error {
	widths := slices.Concat(slices.Concat(a.Blocks...), a.Hidden, []int{a.Outputs})
	in := a.Input
	switch {
	case min(in.Channels, in.Height, in.Width) < 1 || float64(in.Channels)*float64(in.Height)*float64(in.Width) > maxSize:
		return fmt.Errorf("an input must have 1 to %d values, not %d x %d x %d", maxSize, in.Channels, in.Height, in.Width)
	case a.Steps < 0 || a.Steps > maxSize:
		return fmt.Errorf("a sequence must have 1 to %d steps, not %d", maxSize, a.Steps)
	case len(widths) > maxLayers:
		return fmt.Errorf("a network has at most %d layers, not %d", maxLayers, len(widths))
	case slices.Min(widths) < 1 || slices.Max(widths) > maxSize:
		return fmt.Errorf("each layer must be 1 to %d wide, but the widths are %v", maxSize, widths)
	case slices.ContainsFunc(a.Blocks, func(block []int) bool { return len(block) == 0 }):
		return errors.New("a block needs at least one convolution")
	case min(in.Height, in.Width)>>len(a.Blocks) == 0:
		return fmt.Errorf("an input of %d x %d pixels is too small for %d blocks, each of which halves it", in.Height, in.Width, len(a.Blocks))
	case !(a.Slope >= 0 && a.Slope <= 1):
		return fmt.Errorf("the slope must be from 0 to 1, not %g", a.Slope)
	case !(a.Dropout >= 0 && float32(a.Dropout) < 1):
		return fmt.Errorf("the dropout rate must be at least 0 and below 1, not %g", a.Dropout)
	case a.Init < Uniform || a.Init > Glorot:
		return fmt.Errorf("unknown initialisation %d", a.Init)
	}
	return nil
}

// A plan is a network without its memory.
type plan struct {
	layers     []layer
	parameters []*parameter
	// modules are the arguments of torch.nn.Sequential.
	modules []string
	// neurons are the layers whose outputs count as such.
	neurons []neuronLayer
	// shape is that of the last layer's output.
	shape Shape
	// chunk is the most examples that pass through the layers together, unless batch norm needs the whole batch.
	chunk int
	// multiplyAdds and values count the arithmetic of the layers and their outputs, for one input.
	multiplyAdds, values float64
	// scratch counts the values that layers keep whatever the batch.
	scratch float64
}

type neuronLayer struct {
	layer   layer
	width   int
	channel bool
}

// add appends a layer, which stands for some of PyTorch's modules. The first of them holds the parameters.
func (p *plan) add(l layer, parameters []*parameter, modules ...string) {
	for _, q := range parameters {
		q.name = fmt.Sprintf("%d.%s", len(p.modules), q.name)
	}
	p.layers, p.parameters, p.modules = append(p.layers, l), append(p.parameters, parameters...), append(p.modules, modules...)
	p.values += float64(p.shape.Size())
}

func (a Architecture) plan() (*plan, error) {
	if err := a.checkSettings(); err != nil {
		return nil, err
	}
	// Some hundreds of rows amortise a pass over the weights, and still fit in the cache.
	p := &plan{shape: a.Input, chunk: max(1, 480/a.steps()), values: float64(a.Input.Size())}
	if len(a.Blocks) > 0 {
		p.addBlocks(a)
	}
	p.shape = Features(p.shape.Size())
	for i, width := range a.Hidden {
		p.addDense(width, a.Slope, a.activation())
		p.neurons = append(p.neurons, neuronLayer{layer: p.layers[len(p.layers)-1], width: width})
		if a.BatchNorm {
			p.addBatchNorm("BatchNorm1d")
		}
		if i == 0 || len(a.Blocks) > 0 {
			p.addDropout(a.Dropout)
		}
		if i == 0 && a.LSTM {
			p.addLSTM()
		}
	}
	p.addDense(a.Outputs, 1)
	if count := p.parameterCount(); count > maxParameters {
		return nil, fmt.Errorf("a network has at most %d parameters, not %.0f", maxParameters, count)
	}
	return p, nil
}

func (p *plan) addBlocks(a Architecture) {
	for _, block := range a.Blocks {
		for _, channels := range block {
			p.addConvolution(channels, a.Slope, a.activation())
			p.neurons = append(p.neurons, neuronLayer{layer: p.layers[len(p.layers)-1], width: channels, channel: true})
			if a.BatchNorm {
				p.addBatchNorm("BatchNorm2d")
			}
		}
		p.addPool()
		p.addDropout(a.Dropout)
	}
	p.addFlatten()
	p.chunk = max(1, chunkPixels/(a.steps()*a.Input.Height*a.Input.Width))
}

// chunkPixels is the size of the images whose activations stay in the last cache level between the two directions.
const chunkPixels = 32 << 10

func (a Architecture) steps() int { return max(a.Steps, 1) }

func (a Architecture) activation() string { return fmt.Sprintf("nn.LeakyReLU(%g)", a.Slope) }

func (p *plan) parameterCount() (count float64) {
	for _, q := range p.parameters {
		size := 1.0
		for _, n := range q.shape {
			size *= float64(n)
		}
		count += size
	}
	return count
}

// Torch returns the Python expression of the same network, or "" if the architecture is not valid.
func (a Architecture) Torch() string {
	p, err := a.plan()
	if err != nil {
		return ""
	}
	return "nn.Sequential(" + strings.Join(p.modules, ", ") + ")"
}

// Cost estimates what a network needs.
type Cost struct {
	// Parameters is the length of [Network.State].
	Parameters int
	// MultiplyAdds counts those of evaluating one example directly. Training takes up to three times as many.
	MultiplyAdds float64
	// Bytes bounds the memory of training, without the data.
	Bytes int64
}

// Cost returns the estimates for a batch size, or zeros if the architecture is not valid.
func (a Architecture) Cost(batch int) Cost {
	p, err := a.plan()
	if err != nil {
		return Cost{}
	}
	examples := p.chunk
	if a.BatchNorm {
		examples = max(examples, batch)
	}
	// A parameter has a gradient, two moments and a copy; an output has a gradient.
	parameters, steps := p.parameterCount(), float64(a.steps())
	bytes := 4*(5*parameters+p.scratch+2*p.values*steps*float64(examples)) + 8<<20
	return Cost{int(parameters), p.multiplyAdds * steps, int64(math.Min(bytes, 1<<62))}
}
