package correlation

import (
	"errors"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/connectome/connectome/internal/kernel"
	"github.com/connectome/connectome/internal/seed"
)

func TestPearsonAgreesWithGonum(t *testing.T) {
	testPearson[float32](t, 5e-6, 1e-30, 1e30)
	testPearson[float64](t, 1e-12, 1e-300, 1e300)
}

func testPearson[T kernel.Float](t *testing.T, tolerance float64, tiny, huge T) {
	const samples, neurons = 3001, 21
	rng, rows := seed.Rand(1), make([]T, neurons*samples)
	for s := range samples {
		shared := rng.NormFloat64()
		for i := range neurons {
			// The means are large beside the deviations, as in raw fMRI.
			rows[i*samples+s] = T(float64(i%3)*1e4 + float64(i%5-2)*shared + rng.NormFloat64())
		}
		rows[4*samples+s], rows[5*samples+s], rows[6*samples+s] = 0.1, rows[s], -rows[s]
	}
	wide := make([]float64, len(rows))
	kernel.Widen(wide, rows)
	for s := range samples {
		rows[9*samples+s] *= tiny
		rows[12*samples+s] *= huge
	}
	x := make([]T, len(rows))
	kernel.Copy(kernel.MatrixOf(x, samples, neurons), kernel.MatrixOf(rows, neurons, samples).T())

	for level := range kernel.Levels {
		condensed, dead, err := AbsoluteCondensed(x, samples, neurons, false)
		transposed, _, other := AbsoluteCondensed(rows, samples, neurons, true)
		if errors.Join(err, other) != nil || !slices.Equal(dead, []int32{4}) || !slices.Equal(condensed, transposed) {
			t.Fatalf("%v: dead %v, errors %v and %v, or the layout matters", level, dead, err, other)
		}
		got := make([]T, neurons*neurons)
		kernel.Expand(kernel.MatrixOf(got, neurons, neurons), condensed)
		for k, r := range got {
			var want float64
			if i, j := k/neurons, k%neurons; i != j && i != 4 && j != 4 {
				want = math.Abs(stat.Correlation(wide[i*samples:][:samples], wide[j*samples:][:samples], nil))
			}
			if !(math.Abs(float64(r)-want) <= tolerance) || r > 1 {
				t.Fatalf("%v, %T, (%d, %d): got %v, want %v", level, r, k/neurons, k%neurons, r, want)
			}
		}
	}

	x[70*neurons+2] = T(math.Inf(-1))
	if _, _, err := AbsoluteCondensed(x, samples, neurons, false); err == nil || err.Error() != "sample 71, neuron 3 is -Inf" {
		t.Errorf("with a gap: %v", err)
	}
}
