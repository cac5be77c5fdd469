package correlation

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/connectome/connectome/internal/kernel"
	"github.com/connectome/connectome/internal/rank"
	"github.com/connectome/connectome/internal/seed"
)

type measuresCase struct {
	Samples, Neurons                  int
	X, Spearman, Partial, Information []float64
}

func TestMeasuresAgreeWithSciPyAndScikitLearn(t *testing.T) {
	var cases []measuresCase
	text, err := os.ReadFile("testdata/measures.json")
	if err == nil {
		err = json.Unmarshal(text, &cases)
	}
	if err != nil || len(cases) == 0 {
		t.Fatal("no cases:", err)
	}
	for range kernel.Levels {
		for _, c := range cases {
			checkMeasures[float32](t, c, 1e-6)
			checkMeasures[float64](t, c, 1e-12)
		}
	}
}

func rankCorrelation[T kernel.Float](dst, x kernel.Matrix[T]) ([]int32, error) {
	z := kernel.MatrixOf(make([]T, x.Rows*x.Cols), x.Rows, x.Cols)
	kernel.Copy(z, x)
	dead, err := Standardize(z, new(rank.Sorter[T]).Midranks)
	kernel.MultiplyUpper(dst, z, z.T())
	return dead, err
}

func checkMeasures[T kernel.Float](t *testing.T, c measuresCase, tolerance float64) {
	t.Helper()
	layouts := map[bool][]T{false: make([]T, len(c.X)), true: make([]T, len(c.X))}
	for at, v := range c.X {
		layouts[false][at], layouts[true][at%c.Neurons*c.Samples+at/c.Neurons] = T(v), T(v)
	}
	for name, measure := range map[string]struct {
		compute func(dst, x kernel.Matrix[T]) ([]int32, error)
		want    []float64
	}{"spearman": {rankCorrelation[T], c.Spearman}, "partial": {Partial[T], c.Partial}, "information": {MutualInformation[T], c.Information}} {
		for transposed, x := range layouts {
			got := make([]T, c.Neurons*c.Neurons)
			if _, err := measure.compute(kernel.MatrixOf(got, c.Neurons, c.Neurons), ByNeuron(x, c.Samples, c.Neurons, transposed)); err != nil {
				t.Fatal(err)
			}
			for j := range c.Neurons {
				for i := range j {
					if want := measure.want[kernel.CondensedIndex(c.Neurons, i, j)]; !(math.Abs(float64(got[i*c.Neurons+j])-want) <= tolerance) {
						t.Fatalf("%v %s of %T, %d samples: (%d, %d) is %v, want %v", kernel.Active(), name, x, c.Samples, i, j, got[i*c.Neurons+j], want)
					}
				}
			}
		}
	}
}

func TestMeasuresFindDeadNeuronsAndGaps(t *testing.T) {
	for i, measure := range []func(dst, x matrix) ([]int32, error){Pearson[float64], rankCorrelation[float64], Partial[float64], MutualInformation[float64]} {
		x := kernel.MatrixOf([]float64{1, 2, 4, 3, 3, 3, 5, 0, 1}, 3, 3)
		if dead, err := measure(zeros(3, 3), x); err != nil || !slices.Equal(dead, []int32{1}) {
			t.Errorf("measure %d: dead %v, error %v", i, dead, err)
		}
		x.Row(2)[1] = math.NaN()
		if _, err := measure(zeros(3, 3), x); err == nil || err.Error() != "sample 2, neuron 3 is NaN" {
			t.Errorf("measure %d, with a gap: %v", i, err)
		}
	}
}

func TestInverseAgreesWithGonum(t *testing.T) {
	rng := seed.Rand(1)
	for _, n := range []int{1, 2, 7, 97, 210} {
		factor := mat.NewDense(n, n+5, nil)
		factor.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, factor)
		var a, want mat.Dense
		a.Mul(factor, factor.T())
		if err := want.Inverse(&a); err != nil {
			t.Fatal(err)
		}
		invert(kernel.MatrixOf(a.RawMatrix().Data, n, n))
		for i := range n {
			for j := range i + 1 {
				if !(math.Abs(a.At(i, j)-want.At(i, j)) < 1e-10) {
					t.Fatalf("size %d: (%d, %d) is %v, want %v", n, i, j, a.At(i, j), want.At(i, j))
				}
			}
		}
	}
}

func TestTwoSamplesShareTheirDependence(t *testing.T) {
	got := make([]float64, 9)
	_, err := Partial(kernel.MatrixOf(got, 3, 3), kernel.MatrixOf([]float64{1, 2, 5, 7, 2, 0}, 3, 2))
	if err != nil || !(math.Abs(got[1]-0.5) < 1e-5 && math.Abs(got[2]+0.5) < 1e-5) {
		t.Errorf("got %v, want 0.5 and -0.5 in the first row", got)
	}
}
