package nn

import (
	"fmt"
	"slices"

	"github.com/connectome/connectome/internal/kernel"
	"github.com/connectome/connectome/internal/seed"
)

// Network is an architecture with its parameters.
type Network struct {
	*plan
	architecture Architecture
	// x holds the inputs of a pass, and dy the loss's gradient by its outputs.
	x, dy matrix
	// touched keeps the compiler from dropping loads that only warm the cache.
	touched int32
}

// New returns an untrained network. Its weights depend on the seed, the layers' sizes and Init alone.
func New(a Architecture, base uint64) (*Network, error) {
	n, err := allocate(a)
	if err != nil {
		return nil, err
	}
	drawn := 0
	for _, p := range n.parameters {
		if p.role == weightRole || p.role == biasRole {
			p.load(a.Init.draw(p, seed.Rand(base, "parameter", drawn)))
			drawn++
			continue
		}
		for i := range p.values {
			p.values[i] = p.constant
		}
	}
	return n, nil
}

// Restore returns the network whose [Network.State] that is.
func Restore(a Architecture, state []float32) (*Network, error) {
	if want := a.Cost(1).Parameters; want != 0 && len(state) != want {
		return nil, fmt.Errorf("the saved network has %d parameters, but its architecture has %d", len(state), want)
	}
	n, err := allocate(a)
	if err != nil {
		return nil, err
	}
	for _, p := range n.parameters {
		p.load(state[:len(p.values)])
		state = state[len(p.values):]
	}
	return n, nil
}

func allocate(a Architecture) (*Network, error) {
	p, err := a.plan()
	if err != nil {
		return nil, err
	}
	for _, q := range p.parameters {
		q.values = kernel.Aligned[float32](q.size())
	}
	return &Network{plan: p, architecture: a}, nil
}

// State returns a copy of the values of all [Network.Tensors], one after the other.
func (n *Network) State() []float32 {
	state := make([]float32, 0, int(n.parameterCount()))
	for _, p := range n.parameters {
		state = p.appendTo(state)
	}
	return state
}

// Tensor is an entry of PyTorch's state_dict, such as "0.weight" of shape outputs x inputs.
type Tensor struct {
	Name   string
	Shape  []int
	Values []float32
}

// Tensors returns a copy of the parameters and of batch norm's running statistics, from the input on.
func (n *Network) Tensors() []Tensor {
	tensors := make([]Tensor, len(n.parameters))
	for i, p := range n.parameters {
		tensors[i] = Tensor{p.name, slices.Clone(p.shape), p.appendTo(make([]float32, 0, len(p.values)))}
	}
	return tensors
}
