// Package winograd holds the matrices of the minimal filtering algorithm F(4x4, 3x3) of Lavin and Gray (2016), for the
// kernels and their generator.
//
// Write L(X) for L·X·Lᵀ. The 4x4 correlation of a 6x6 patch d with a 3x3 filter g is Output(Input(d) ⊙ Filter(g)), which
// takes 36 multiplications where the definition takes 144. Gradients go back through each transform's adjoint.
package winograd

// The sides of an output tile, and of its patch of the input.
const (
	Tile  = 4
	Patch = 6
)

// Transform names a matrix L, and the map L(X).
type Transform int

// The transforms. The matrix of an adjoint is the transpose.
const (
	Input Transform = iota
	Filter
	Output
	InputAdjoint
	FilterAdjoint
	OutputAdjoint
	Transforms
)

// They interpolate at 0, ±1, ±2 and infinity.
var matrices = [...][][]float32{
	Input: {
		{4, 0, -5, 0, 1, 0},
		{0, -4, -4, 1, 1, 0},
		{0, 4, -4, -1, 1, 0},
		{0, -2, -1, 2, 1, 0},
		{0, 2, -1, -2, 1, 0},
		{0, 4, 0, -5, 0, 1},
	},
	Filter: {
		{1. / 4, 0, 0},
		{-1. / 6, -1. / 6, -1. / 6},
		{-1. / 6, 1. / 6, -1. / 6},
		{1. / 24, 1. / 12, 1. / 6},
		{1. / 24, -1. / 12, 1. / 6},
		{0, 0, 1},
	},
	Output: {
		{1, 1, 1, 1, 1, 0},
		{0, 1, -1, 2, -2, 0},
		{0, 1, 1, 4, 4, 0},
		{0, 1, -1, 8, -8, 1},
	},
}

// Dims returns the shape of the matrix: the sides of the result and of the argument.
func (t Transform) Dims() (rows, cols int) {
	if t >= InputAdjoint {
		cols, rows = (t - InputAdjoint).Dims()
		return rows, cols
	}
	return len(matrices[t]), len(matrices[t][0])
}

// At returns an element of the matrix.
func (t Transform) At(i, j int) float32 {
	if t >= InputAdjoint {
		return matrices[t-InputAdjoint][j][i]
	}
	return matrices[t][i][j]
}

// Adds reports whether the result is added to its destination, as gradients of overlapping patches and of filters are.
func (t Transform) Adds() bool { return t == InputAdjoint || t == FilterAdjoint }
