package nn

import (
	"fmt"

	"github.com/connectome/connectome/internal/kernel"
)

// lstm is one layer of torch.nn.LSTM, as wide as its input. Its state starts at zero in each sequence, and gradients
// flow back through every step.
type lstm struct {
	width int
	// These are in PyTorch's layout: 4*width rows, for the input, forget, candidate and output gates.
	inputWeight, hiddenWeight, inputBias, hiddenBias parameter

	// cells starts with one step of zeros. backward overwrites gates with their gradients.
	x, gates, cells, y matrix
	dx, dCell          matrix
	bias               []float32
	recurrent          strips
}

// lstmChunk is the fewest sequences in a pass: each step reads all the recurrent weights for only that many rows.
const lstmChunk = 24

func (p *plan) addLSTM() {
	width := p.shape.Size()
	l := &lstm{
		width:        width,
		inputWeight:  parameter{name: "weight_ih_l0", shape: []int{4 * width, width}, role: weightRole, fanIn: width},
		hiddenWeight: parameter{name: "weight_hh_l0", shape: []int{4 * width, width}, role: weightRole, fanIn: width},
		inputBias:    parameter{name: "bias_ih_l0", shape: []int{4 * width}, role: biasRole, fanIn: width},
		hiddenBias:   parameter{name: "bias_hh_l0", shape: []int{4 * width}, role: biasRole, fanIn: width},
	}
	p.chunk = max(p.chunk, lstmChunk)
	p.multiplyAdds += 8 * float64(width) * float64(width)
	p.values += 3 * float64(width) // the gates and the cells, which have no separate gradients
	// nn.LSTM also returns its last state, which a Sequential cannot pass on.
	module := fmt.Sprintf(`type("LSTM", (nn.LSTM,), {"forward": lambda self, x: nn.LSTM.forward(self, x)[0]})(%d, %d, batch_first=True)`, width, width)
	p.add(l, []*parameter{&l.inputWeight, &l.hiddenWeight, &l.inputBias, &l.hiddenBias}, module)
	p.neurons = append(p.neurons, neuronLayer{layer: l, width: width})
}

func (l *lstm) matrixOf(weights []float32) matrix {
	return kernel.MatrixOf(weights, 4*l.width, l.width)
}

// span returns the rows of the steps [first, end).
func (p *pass) span(m matrix, first, end int) matrix {
	return m.Slice(first*p.examples, end*p.examples, 0, m.Cols)
}

func (l *lstm) forward(x matrix, p *pass) matrix {
	l.x, l.bias = x, kernel.Resize(l.bias, 4*l.width)
	for i := range l.bias {
		l.bias[i] = l.inputBias.values[i] + l.hiddenBias.values[i]
	}
	gates, cells, y := reshape(&l.gates, x.Rows, 4*l.width), reshape(&l.cells, p.examples+x.Rows, l.width), reshape(&l.y, x.Rows, l.width)
	clear(cells.Data[:p.examples*l.width])
	kernel.Multiply(gates, x, l.matrixOf(l.inputWeight.values).T())
	l.recurrent.set(l.matrixOf(l.hiddenWeight.values).T())
	for step := range p.steps {
		if step > 0 {
			l.recurrent.multiplyAdd(p.span(gates, step, step+1), p.span(y, step-1, step))
		}
		for row := step * p.examples; row < (step+1)*p.examples; row++ {
			kernel.LSTMForward(gates.Row(row), l.bias, cells.Row(row), cells.Row(p.examples+row), y.Row(row))
		}
	}
	return y
}

func (l *lstm) backward(dy matrix, p *pass) matrix {
	gates, dCell := l.gates, reshape(&l.dCell, p.examples, l.width)
	clear(dCell.Data)
	l.recurrent.set(l.matrixOf(l.hiddenWeight.values))
	for step := p.steps - 1; step >= 0; step-- {
		if step < p.steps-1 {
			l.recurrent.multiplyAdd(p.span(dy, step, step+1), p.span(gates, step+1, step+2))
		}
		for i := range p.examples {
			row := step*p.examples + i
			kernel.LSTMBackward(gates.Row(row), l.inputBias.gradient, dCell.Row(i), l.cells.Row(row), l.cells.Row(p.examples+row), dy.Row(row))
		}
	}
	copy(l.hiddenBias.gradient, l.inputBias.gradient)
	kernel.MultiplyAdd(l.matrixOf(l.hiddenWeight.gradient), p.span(gates, 1, p.steps).T(), p.span(l.y, 0, p.steps-1))
	kernel.MultiplyAdd(l.matrixOf(l.inputWeight.gradient), gates.T(), l.x)
	kernel.Multiply(reshape(&l.dx, dy.Rows, l.width), gates, l.matrixOf(l.inputWeight.values))
	return l.dx
}

// strips is a copy of a matrix in compact strips of columns, which the product of each step reads in place.
type strips struct {
	values []float32
	list   []matrix
}

func (s *strips) set(m matrix) {
	s.values, s.list = kernel.Resize(s.values, m.Rows*m.Cols), s.list[:0]
	for left := 0; left < m.Cols; left += kernel.StripWidth {
		columns := m.Slice(0, m.Rows, left, min(left+kernel.StripWidth, m.Cols))
		strip := kernel.MatrixOf(s.values[left*m.Rows:], m.Rows, columns.Cols)
		kernel.Copy(strip, columns)
		s.list = append(s.list, strip)
	}
}

// multiplyAdd adds a times the matrix to c.
func (s *strips) multiplyAdd(c, a matrix) {
	for i, strip := range s.list {
		kernel.MultiplyAdd(c.Slice(0, c.Rows, i*kernel.StripWidth, i*kernel.StripWidth+strip.Cols), a, strip)
	}
}
