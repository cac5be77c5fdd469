package kernel

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
)

func randomFloats(random *rand.Rand, n int) []float32 {
	values := Aligned[float32](n)
	for i := range values {
		values[i] = 2*random.Float32() - 1
	}
	return values
}

func nearlyEqual(a, b []float32, tolerance float64) bool {
	return slices.EqualFunc(a, b, func(x, y float32) bool { return math.Abs(float64(x-y)) <= tolerance*(1+math.Abs(float64(y))) })
}

// checkLevelsAgree runs work at each level, on random operands of the given sizes. They lie in one array with gaps
// between, which a stray store would change.
func checkLevelsAgree(t *testing.T, name string, sizes []int, work func(operands [][]float32)) {
	t.Helper()
	total := 0
	for _, size := range sizes {
		total += size + 19
	}
	results := map[Level][]float32{}
	for level := range Levels {
		results[level] = randomFloats(rand.New(rand.NewPCG(uint64(total), 1)), total+19)
		var operands [][]float32
		rest := results[level]
		for _, size := range sizes {
			operands, rest = append(operands, rest[19:19+size]), rest[19+size:]
		}
		if work(operands); !nearlyEqual(results[level], results[Portable], 2e-5) {
			t.Errorf("%s of sizes %v: %v differs from its portable twin", name, sizes, level)
		}
	}
	if wide, ok := results[AVX512]; ok && !slices.Equal(wide, results[AVX2]) {
		t.Errorf("%s of sizes %v: AVX2 and AVX-512 differ", name, sizes)
	}
}

func TestTrainingLevelsAgree(t *testing.T) {
	for name, work := range map[string]func(m [][]float32, v [][]float32){
		"Activate":          func(m, v [][]float32) { Activate(m[0], v[0], 0.1) },
		"ActivateBackward":  func(m, v [][]float32) { ActivateBackward(m[0], m[1], v[0], 0.1) },
		"AddMoments":        func(m, v [][]float32) { AddMoments(v[0], v[1], m[0], m[1], v[2], v[3]) },
		"Normalize":         func(m, v [][]float32) { Normalize(m[0], m[1], v[0], v[1], v[2]) },
		"NormalizeBackward": func(m, v [][]float32) { NormalizeBackward(m[0], m[1], v[0], v[1], v[2], v[3]) },
		"Descend":           func(_, v [][]float32) { Descend(v[0], v[1], v[2], Descent{0.1, 0.9, 0.7, 0.2, 0.3}) },
		"Drop":              func(m, _ [][]float32) { Drop(m[0], m[1], 0.3, 7) },
		"Exponentiate":      func(m, _ [][]float32) { Exponentiate(m[0]) },
		"ScalePixels": func(m, _ [][]float32) {
			pixels := make([]uint8, len(m[0]))
			for i := range pixels {
				pixels[i] = uint8(7 * i)
			}
			ScalePixels(m[0], pixels, nil)
		},
	} {
		for _, n := range []int{1, 7, 8, 16, 27, 70} {
			for _, rows := range []int{1, 5, 150} {
				checkLevelsAgree(t, name, []int{rows * n, rows * n, n, n, n, n}, func(o [][]float32) { work(o[:2], o[2:]) })
			}
		}
	}
}

func TestDropIsFairAndIndependent(t *testing.T) {
	const n, rate = 1 << 18, 0.2
	ones := slices.Repeat([]float32{1}, n)
	y, other := make([]float32, n), make([]float32, n)
	Drop(y, ones, rate, 1)
	Drop(other, ones, rate, 2)
	meanProduct := func(a, b []float32) (mean float64) {
		for i, v := range b {
			mean += float64(a[i]*v) / float64(len(b))
		}
		return mean
	}
	// Independent factors of mean 1, whose product has a deviation of 0.75.
	for what, partner := range map[string][]float32{"ones": ones, "another key": other, "the neighbour": y[1:], "the next row": y[128:], "the next run": y[1024:]} {
		if mean := meanProduct(y, partner); math.Abs(mean-1) > 0.01 {
			t.Errorf("the mean product with %s is %g", what, mean)
		}
	}
	if square := meanProduct(y, y); math.Abs(square-1/(1-rate)) > 0.01 {
		t.Errorf("the mean square is %g", square)
	}
}

func TestSparseMatchesDense(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for level := range Levels {
		var s Sparse
		for _, shape := range [][2]int{{64, 200}, {1, 16}, {50, 131}} {
			rows, cols := shape[0], shape[1]
			x := MatrixOf(randomFloats(random, rows*cols), rows, cols)
			if s.Set(x) {
				t.Errorf("%v: a matrix with no zeros passes for sparse", level)
			}
			for i := range x.Data {
				x.Data[i] *= float32(random.IntN(3) / 2)
			}
			if !s.Set(x) {
				if sparseAt[level] != nil {
					t.Errorf("%v, %v: declined", level, shape)
				}
				continue
			}
			weights, velocity := randomFloats(random, cols*StripWidth), randomFloats(random, cols*StripWidth)
			y := paddedMatrix[float32](random, rows, StripWidth)
			want := clonedMatrix(y)
			s.MultiplyAdd(y, weights)
			if MultiplyAdd(want, x, MatrixOf(weights, cols, StripWidth)); !nearlyEqual(y.Data, want.Data, 1e-5) {
				t.Errorf("%v, %v: wrong product", level, shape)
			}

			d := Descent{Decay: 0.1, Momentum: 0.9, Gain: 1, Rate: 0.2}
			gradient, wantWeights, wantVelocity := make([]float32, len(weights)), slices.Clone(weights), slices.Clone(velocity)
			Multiply(MatrixOf(gradient, cols, StripWidth), x.T(), y)
			Descend(wantWeights, wantVelocity, gradient, d)
			if s.Descend(weights, velocity, y, d); !slices.Equal(weights, wantWeights) || !slices.Equal(velocity, wantVelocity) {
				t.Errorf("%v, %v: wrong step", level, shape)
			}
		}
	}
}

func TestDenormalsAreFlushedOnlyMeanwhile(t *testing.T) {
	halved := func() float32 {
		x := []float32{0x1p-126}
		Normalize(x, x, []float32{0}, []float32{0.5}, []float32{0})
		return x[0]
	}
	var inside float32
	WithoutDenormals(func() { inside = halved() })
	if runtime.GOARCH == "amd64" && inside != 0 || halved() == 0 {
		t.Errorf("half the least normal number is %g inside and %g after", inside, halved())
	}
}
