package clustering

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/connectome/connectome/internal/seed"
)

// krylovSize is the dimension of the subspace in which Embed looks. Up to that many items it is the whole space.
const krylovSize = 96

// Embed places the items in the plane by classical multidimensional scaling: on the two leading eigenvectors of the
// centred Gram matrix. Each axis points towards the item that is farthest along it.
func (s Space) Embed() (x, y []float64) {
	basis, images := krylov(s.N, min(s.N, krylovSize), s.gramProduct())
	projected := mat.NewSymDense(len(basis), nil)
	for i := range basis {
		for j := range i + 1 {
			projected.SetSym(i, j, floats.Dot(basis[i], images[j]))
		}
	}
	axes := [2][]float64{make([]float64, s.N), make([]float64, s.N)}
	var eigen mat.EigenSym
	if !eigen.Factorize(projected, true) {
		return axes[0], axes[1]
	}
	values, vectors := eigen.RawValues(), eigen.RawQ()
	for a, axis := range axes[:min(2, s.N)] {
		leading := len(values) - 1 - a
		if values[leading] <= 1e-12*values[len(values)-1] {
			break
		}
		for i, direction := range basis {
			floats.AddScaled(axis, math.Sqrt(values[leading])*vectors.At(i, leading), direction)
		}
		if -floats.Min(axis) > floats.Max(axis) {
			floats.Scale(-1, axis)
		}
	}
	return axes[0], axes[1]
}

// gramProduct returns multiplication by the centred Gram matrix, which is never formed.
func (s Space) gramProduct() func([]float64) []float64 {
	squared := s.Squared()
	centre := func(v []float64) { floats.AddConst(-floats.Sum(v)/float64(s.N), v) }
	return func(v []float64) []float64 {
		centred, image := floats.ScaleTo(make([]float64, s.N), -0.5, v), make([]float64, s.N)
		centre(centred)
		for i := range image {
			image[i] = floats.Dot(squared[i*s.N:(i+1)*s.N], centred)
		}
		centre(image)
		return image
	}
}

// krylov returns an orthonormal basis that favours the extreme eigenvectors of a symmetric map, and the basis's images.
// It grows from two vectors, so that it also finds an eigenvalue that is double.
func krylov(n, size int, apply func([]float64) []float64) (basis, images [][]float64) {
	rng := seed.Rand(0, "krylov")
	for len(basis) < size {
		v := make([]float64, n)
		if len(basis) >= 2 {
			copy(v, images[len(basis)-2])
		}
		for !orthonormalise(v, basis) {
			for i := range v {
				v[i] = rng.NormFloat64()
			}
		}
		basis, images = append(basis, v), append(images, apply(v))
	}
	return basis, images
}

// orthonormalise makes v a unit vector at right angles to the basis, unless it lies within the basis's span.
func orthonormalise(v []float64, basis [][]float64) bool {
	before := floats.Norm(v, 2)
	for range 2 { // the second pass removes what rounding left of the first
		for _, b := range basis {
			floats.AddScaled(v, -floats.Dot(v, b), b)
		}
	}
	after := floats.Norm(v, 2)
	floats.Scale(1/after, v)
	return after > 1e-10*before
}
