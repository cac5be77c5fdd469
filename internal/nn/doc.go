// Package nn trains and evaluates small neural networks in float32, each on one core.
//
// An [Architecture] describes a network, [New] builds it, and [Network.Train] fits it to [Data]. Results depend on the
// seeds, the data and the numeric class of package kernel, and on nothing else. A network is not safe for concurrent use.
//
// Layers, initialisation and updates follow PyTorch: [Network.Tensors] is the state of the torch.nn.Sequential that
// [Architecture.Torch] spells.
//
// Inside, a batch is a matrix with a column for each feature or channel. It has a row for each example, for each step of
// a sequence (ordered by step, then example), or for each position in an image (by example, then line, then column).
package nn
