package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
)

// scatteredMatrix returns a random matrix in a random layout, amid other values that nothing may change.
func scatteredMatrix[E Float](random *rand.Rand, rows, cols int) Matrix[E] {
	if random.IntN(2) == 0 {
		return paddedMatrix[E](random, cols, rows).T()
	}
	return paddedMatrix[E](random, rows, cols)
}

func paddedMatrix[E Float](random *rand.Rand, rows, cols int) Matrix[E] {
	stride := cols + []int{0, 3, 300}[random.IntN(3)]
	data := make([]E, rows*stride+40)
	for i := range data {
		data[i] = E(2*random.Float64() - 1)
	}
	return Matrix[E]{Data: data[random.IntN(16):], Rows: rows, Cols: cols, Stride: stride}
}

func elementOf[E Float](m Matrix[E], i, j int) *E { return &m.Slice(i, i+1, j, j+1).Data[0] }

func clonedMatrix[E Float](m Matrix[E]) Matrix[E] {
	m.Data = slices.Clone(m.Data)
	return m
}

func gonumMatrix[E Float](m Matrix[E]) *mat.Dense {
	dense := mat.NewDense(m.Rows, m.Cols, nil)
	dense.Apply(func(i, j int, _ float64) float64 { return float64(*elementOf(m, i, j)) }, dense)
	return dense
}

func TestProduct(t *testing.T) {
	t.Run("float32", func(t *testing.T) { testProduct[float32](t, 1e-6) })
	t.Run("float64", func(t *testing.T) { testProduct[float64](t, 2e-15) })
}

func testProduct[E Float](t *testing.T, tolerance float64) {
	random := rand.New(rand.NewPCG(1, 2))
	shapes := [][3]int{{50, 256, 784}, {250, 300, 270}, {7, 4200, 3}, {4200, 7, 3}, {1, 1, 1000}}
	for range 300 {
		shapes = append(shapes, [3]int{1 + random.IntN(20), 1 + random.IntN(140), 1 + random.IntN(20)})
	}
	for _, shape := range shapes {
		m, n, depth := shape[0], shape[1], shape[2]
		a, b, start := scatteredMatrix[E](random, m, depth), scatteredMatrix[E](random, depth, n), scatteredMatrix[E](random, m, n)
		var exact mat.Dense
		exact.Mul(gonumMatrix(a), gonumMatrix(b))
		product := Multiply[E]
		if random.IntN(2) == 0 {
			product = MultiplyAdd[E]
			exact.Add(&exact, gonumMatrix(start))
		}
		want := clonedMatrix(start)
		for i := range m * n {
			*elementOf(want, i/n, i%n) = E(exact.At(i/n, i%n))
		}

		results := map[Level][]E{}
		for level := range Levels {
			c := clonedMatrix(start)
			product(c, a, b)
			for i, got := range c.Data {
				if !(math.Abs(float64(got-want.Data[i])) <= tolerance*float64(depth)) {
					t.Fatalf("%v, %v: value %d is %g, want %g", level, shape, i, got, want.Data[i])
				}
			}
			results[level] = c.Data

			tiled, i, j := clonedMatrix(start), random.IntN(m), random.IntN(n)
			for _, part := range [][4]int{{0, i, 0, n}, {i, m, 0, j}, {i, m, j, n}} {
				product(tiled.Slice(part[0], part[1], part[2], part[3]), a.Slice(part[0], part[1], 0, depth), b.Slice(0, depth, part[2], part[3]))
			}
			if !slices.Equal(tiled.Data, c.Data) {
				t.Fatalf("%v, %v: tiling at (%d, %d) changes the result", level, shape, i, j)
			}
		}
		if wide, ok := results[AVX512]; ok && !slices.Equal(wide, results[AVX2]) {
			t.Fatalf("%v: AVX2 and AVX-512 differ", shape)
		}
	}
}

func TestMultiplyUpper(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for level := range Levels {
		for _, shape := range [][3]int{{1, 1, 1}, {70, 70, 9}, {300, 300, 260}, {270, 100, 5}, {130, 2100, 3}} {
			m, n := shape[0], shape[1]
			a, b := scatteredMatrix[float64](random, m, shape[2]), scatteredMatrix[float64](random, shape[2], n)
			whole, upper := paddedMatrix[float64](random, m, n), paddedMatrix[float64](random, m, n)
			Multiply(whole, a, b)
			MultiplyUpper(upper, a, b)
			for i := range min(m, n) {
				if !slices.Equal(upper.Row(i)[i:], whole.Row(i)[i:]) {
					t.Fatalf("%v, %v: row %d differs", level, shape, i)
				}
			}
		}
	}
}

func TestProductOfNoTermsIsZero(t *testing.T) {
	c, none := MatrixOf([]float32{1, 2}, 1, 2), []float32{}
	MultiplyAdd(c, MatrixOf(none, 1, 0), MatrixOf(none, 0, 2))
	kept := slices.Clone(c.Data)
	Multiply(c, MatrixOf(none, 1, 0), MatrixOf(none, 0, 2))
	if !slices.Equal(kept, []float32{1, 2}) || !slices.Equal(c.Data, []float32{0, 0}) {
		t.Errorf("added: %v, set: %v", kept, c.Data)
	}
}

func TestProductRefusesShortData(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("no panic")
		}
	}()
	square := MatrixOf(make([]float32, 256), 16, 16)
	Multiply(Matrix[float32]{Data: make([]float32, 255), Rows: 16, Cols: 16, Stride: 16}, square, square)
}

func TestCopy(t *testing.T) {
	t.Run("float32", testCopy[float32])
	t.Run("float64", testCopy[float64])
}

func testCopy[E Float](t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for level := range Levels {
		for range 200 {
			m, n := random.IntN(40), random.IntN(40)
			dst, src := scatteredMatrix[E](random, m, n), scatteredMatrix[E](random, m, n)
			want := clonedMatrix(dst)
			for i := range m * n {
				*elementOf(want, i/n, i%n) = *elementOf(src, i/n, i%n)
			}
			if Copy(dst, src); !slices.Equal(dst.Data, want.Data) {
				t.Fatalf("%v: wrong copy of %d x %d", level, m, n)
			}
		}
	}
}

func BenchmarkProduct(b *testing.B) {
	for _, shape := range [][3]int{{50, 256, 784}, {50, 128, 256}, {256, 128, 50}, {50, 10, 128}, {200, 256, 256}, {2048, 2048, 2048}} {
		for _, layout := range []string{"NN", "TN", "NT"} {
			b.Run(fmt.Sprint("float32/", shape, layout), func(b *testing.B) { benchmarkProduct[float32](b, shape, layout) })
			b.Run(fmt.Sprint("float64/", shape, layout), func(b *testing.B) { benchmarkProduct[float64](b, shape, layout) })
		}
	}
}

func benchmarkProduct[E Float](b *testing.B, shape [3]int, layout string) {
	operand := func(rows, cols int, layout byte) Matrix[E] {
		data := Aligned[E](rows * cols)
		for i := range data {
			data[i] = E(rand.Float64())
		}
		if layout == 'T' {
			return MatrixOf(data, cols, rows).T()
		}
		return MatrixOf(data, rows, cols)
	}
	m, n, depth := shape[0], shape[1], shape[2]
	z, x, y := operand(m, n, 'N'), operand(m, depth, layout[0]), operand(depth, n, layout[1])
	b.ReportAllocs()
	for b.Loop() {
		Multiply(z, x, y)
	}
	b.ReportMetric(2*float64(m*n*depth)*float64(b.N)/float64(b.Elapsed()), "GFLOP/s")
}
