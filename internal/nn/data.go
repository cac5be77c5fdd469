package nn

import (
	"errors"
	"fmt"

	"github.com/connectome/connectome/internal/kernel"
)

// Data is a set of examples, which is only ever read. An example has an input, and a label or targets, for each step.
type Data struct {
	// The inputs are either Pixels, which count as their value over 255, or Values.
	Pixels []uint8
	Values []float32
	// Labels, from 0, ask for the cross-entropy of the outputs' softmax; Targets, one for each output, for the mean
	// squared error. Outputs and activations need neither.
	Labels  []int32
	Targets []float32
	// Samples picks examples by number. Nil means all of them, in order.
	Samples []int32
}

// samples checks that d suits the network, and returns a new list of the examples to use.
func (n *Network) samples(d *Data, supervised bool) ([]int32, error) {
	a := &n.architecture
	steps, values := a.steps(), len(d.Pixels)+len(d.Values)
	size := steps * a.Input.Size()
	count := values / size
	switch {
	case len(d.Pixels) > 0 && len(d.Values) > 0:
		return nil, errors.New("the data has both pixels and values")
	case values%size != 0:
		return nil, fmt.Errorf("the data has %d values, which is no multiple of the network's input of %d", values, size)
	case count == 0 || d.Samples != nil && len(d.Samples) == 0:
		return nil, errors.New("the data has no examples")
	case !supervised:
	case (len(d.Labels) > 0) == (len(d.Targets) > 0):
		return nil, errors.New("the data needs either labels or targets")
	case len(d.Labels) > 0 && len(d.Labels) != count*steps:
		return nil, fmt.Errorf("the data has %d labels for %d inputs", len(d.Labels), count*steps)
	case len(d.Targets) > 0 && len(d.Targets) != count*steps*a.Outputs:
		return nil, fmt.Errorf("the data has %d targets for %d inputs and %d outputs", len(d.Targets), count*steps, a.Outputs)
	}

	samples := append([]int32(nil), d.Samples...)
	if d.Samples == nil {
		samples = make([]int32, count)
		for i := range samples {
			samples[i] = int32(i)
		}
	}
	for _, s := range samples {
		if s < 0 || int(s) >= count {
			return nil, fmt.Errorf("there is no example %d among %d", s, count)
		}
		if !supervised || len(d.Labels) == 0 {
			continue
		}
		for _, label := range d.Labels[int(s)*steps:][:steps] {
			if label < 0 || int(label) >= a.Outputs {
				return nil, fmt.Errorf("example %d has the label %d, but the network's classes are 0 to %d", s, label, a.Outputs-1)
			}
		}
	}
	return samples, nil
}

// eachRow yields each row of a pass over the samples, with the number of its input in the data.
func (n *Network) eachRow(samples []int32) func(yield func(row, input int) bool) {
	return func(yield func(row, input int) bool) {
		steps := n.architecture.steps()
		for step := range steps {
			for i, s := range samples {
				if !yield(step*len(samples)+i, int(s)*steps+step) {
					return
				}
			}
		}
	}
}

// gather returns the inputs of the samples.
func (n *Network) gather(d *Data, samples []int32) matrix {
	size, steps := n.architecture.Input.Size(), n.architecture.steps()
	x := reshape(&n.x, len(samples)*steps, size)
	// Shuffled examples lie far apart. In so short a loop, the waits for their pages overlap.
	for _, s := range samples {
		first := int(s) * steps
		if len(d.Pixels) > 0 {
			n.touched += int32(d.Pixels[first*size] + d.Pixels[first*size+size-1])
		}
		if first < len(d.Labels) {
			n.touched += d.Labels[first]
		}
	}
	for row, input := range n.eachRow(samples) {
		if len(d.Pixels) == 0 {
			copy(x.Row(row), d.Values[input*size:])
			continue
		}
		next := int(samples[min(row+3, len(samples)-1)]) * steps
		kernel.ScalePixels(x.Row(row), d.Pixels[input*size:][:size], d.Pixels[next*size:])
	}
	return x
}
