// Package arrayio reads the arrays, edge lists and tables that users bring, and writes arrays that NumPy and PyTorch load.
//
// [Open] maps a file and reads its headers. An [Array] is a strided view, so transposing or slicing one costs nothing, and
// [Values] copies only what is not already laid out as asked. Every error names its file.
//
// The package assumes a little-endian host.
package arrayio
