// Package torchfile saves networks for PyTorch.
package torchfile

import (
	"io"

	"github.com/connectome/connectome/internal/arrayio"
	"github.com/connectome/connectome/internal/nn"
)

// Write writes the state_dict of a network of that architecture as safetensors. Its metadata's "module" is the
// nn.Sequential that loads it.
func Write(w io.Writer, a nn.Architecture, network *nn.Network) error {
	var tensors []arrayio.Output
	for _, t := range network.Tensors() {
		tensors = append(tensors, arrayio.Slice(t.Name, t.Values, t.Shape...))
	}
	return arrayio.WriteSafetensors(w, map[string]string{"format": "pt", "module": a.Torch()}, tensors...)
}
