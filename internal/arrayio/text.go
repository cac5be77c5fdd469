package arrayio

import "errors"

// EdgeList is a file of rows "i j weight".
type EdgeList struct{}

func (f *File) readText([]byte, Options) error {
	return errors.New("it is not npy, npz, safetensors, MAT or PyTorch")
}
