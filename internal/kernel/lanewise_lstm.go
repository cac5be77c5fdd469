package kernel

// LSTMForward takes one step of n = len(cell) LSTM units, from the cell state before.
//
// gates and bias hold four runs of n in PyTorch's order: input, forget, candidate, output. The gates come in as weighted
// sums and leave as activations.
func LSTMForward[T Float](gates, bias, before, cell, hidden []T) {
	n := len(cell)
	if k := lanewiseFor[T](); k != nil {
		k.lstmForward(n, firstOf(gates, 4*n), firstOf(bias, 4*n), firstOf(before, n), firstOf(cell, n), firstOf(hidden, n))
		return
	}
	for j := range cell {
		input, forget := sigmoid(gates[j]+bias[j]), sigmoid(gates[n+j]+bias[n+j])
		candidate, output := tanh(gates[2*n+j]+bias[2*n+j]), sigmoid(gates[3*n+j]+bias[3*n+j])
		gates[j], gates[n+j], gates[2*n+j], gates[3*n+j] = input, forget, candidate, output
		cell[j] = forget*before[j] + input*candidate
		hidden[j] = output * tanh(cell[j])
	}
}

// LSTMBackward takes back the step of [LSTMForward] that left gates and cell, given the gradient of the hidden state.
//
// dCell comes in as the gradient of cell and leaves as that of before. The weighted sums' gradients replace the gates,
// and are added to dBias.
func LSTMBackward[T Float](gates, dBias, dCell, before, cell, dHidden []T) {
	n := len(cell)
	if k := lanewiseFor[T](); k != nil {
		k.lstmBackward(n, firstOf(gates, 4*n), firstOf(dBias, 4*n), firstOf(dCell, n), firstOf(before, n), firstOf(cell, n), firstOf(dHidden, n))
		return
	}
	for j := range cell {
		input, forget, candidate, output := gates[j], gates[n+j], gates[2*n+j], gates[3*n+j]
		squashed, dh := tanh(cell[j]), dHidden[j]
		dc := dCell[j] + dh*output*(1-squashed*squashed)
		for gate, d := range [...]T{
			dc * candidate * input * (1 - input),
			dc * before[j] * forget * (1 - forget),
			dc * input * (1 - candidate*candidate),
			dh * squashed * output * (1 - output),
		} {
			gates[gate*n+j] = d
			dBias[gate*n+j] += d
		}
		dCell[j] = dc * forget
	}
}
