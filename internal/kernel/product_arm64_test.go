package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestProductWithNEONHasTheBitsOfItsTwin(t *testing.T) {
	t.Run("float32", testNEON[float32])
	t.Run("float64", testNEON[float64])
}

func testNEON[E Float](t *testing.T) {
	defer func() { productAt[Portable] = neonProduct }()
	random := rand.New(rand.NewPCG(7, 8))
	for m := 1; m <= 13; m++ {
		for n := 1; n <= 21; n++ {
			depth := 1 + random.IntN(300)
			a, b, got := scatteredMatrix[E](random, m, depth), scatteredMatrix[E](random, depth, n), scatteredMatrix[E](random, m, n)
			want := clonedMatrix(got)
			productAt[Portable] = [2]*productKernels{}
			MultiplyAdd(want, a, b)
			productAt[Portable] = neonProduct
			if MultiplyAdd(got, a, b); !slices.Equal(got.Data, want.Data) {
				t.Fatalf("%d x %d x %d differs", m, n, depth)
			}
		}
	}
}
