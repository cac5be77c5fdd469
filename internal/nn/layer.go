package nn

import (
	"math/rand/v2"

	"github.com/connectome/connectome/internal/kernel"
)

// A matrix that passes between layers is compact: its Data holds exactly its rows.
type matrix = kernel.Matrix[float32]

// A layer returns matrices in its own memory, which stay valid until its next call of that method.
type layer interface {
	// forward leaves x unchanged. Both x and the result stay so until backward.
	forward(x matrix, p *pass) matrix
	// backward takes the loss's gradient by the last result, which it may overwrite. It adds to its parameters'
	// gradients and returns the gradient by x, which the first layer need not compute.
	backward(dy matrix, p *pass) matrix
}

// A pass takes some examples through the layers.
type pass struct {
	examples, steps int
	training        bool
	// first and last mark the ends of a series of passes with the same parameters, such as the chunks of a batch.
	first, last bool
	// random is set in training.
	random *rand.Rand
	// descent is set when the pass covers a whole batch and the optimizer is plain momentum. A layer may then update
	// the first values of a parameter itself, and says how many in its field "updated".
	descent *kernel.Descent
}

// reshape gives m a shape, with elements of no particular value, and returns it. It allocates only to grow.
func reshape(m *matrix, rows, cols int) matrix {
	*m = kernel.MatrixOf(kernel.Resize(m.Data, rows*cols), rows, cols)
	return *m
}

// A role says how a parameter starts and whether it learns.
type role int

const (
	weightRole    role = iota // drawn as Init says
	biasRole                  // likewise
	constantRole              // starts at its constant
	statisticRole             // starts at its constant, and is no business of the optimizer
)

type parameter struct {
	// name and shape are PyTorch's.
	name  string
	shape []int
	// position maps an index in PyTorch's order to one in values. Nil keeps the order.
	position func(i int) int

	role role
	// fanIn is the number of inputs of each unit.
	fanIn    int
	constant float32

	values []float32
	// gradient and the optimizer's moments exist in training, in the order of values.
	gradient []float32
	moments  [][]float32
	updated  int
}

func (p *parameter) size() int {
	size := 1
	for _, n := range p.shape {
		size *= n
	}
	return size
}

// load takes values in PyTorch's order.
func (p *parameter) load(values []float32) {
	if p.position == nil {
		copy(p.values, values)
		return
	}
	for i, v := range values {
		p.values[p.position(i)] = v
	}
}

// appendTo appends the values in PyTorch's order.
func (p *parameter) appendTo(values []float32) []float32 {
	if p.position == nil {
		return append(values, p.values...)
	}
	for i := range p.values {
		values = append(values, p.values[p.position(i)])
	}
	return values
}
