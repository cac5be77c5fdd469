package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

var sortInputs = []struct {
	name string
	draw func(rng *rand.Rand, i int) float64
}{
	{"normal", func(rng *rand.Rand, _ int) float64 { return rng.NormFloat64() }},
	{"ties", func(rng *rand.Rand, _ int) float64 { return float64(rng.IntN(7) - 3) }},
	{"ascending", func(_ *rand.Rand, i int) float64 { return float64(i) }},
	{"periodic", func(_ *rand.Rand, i int) float64 { return float64(-(i % 256)) }},
	{"skewed", func(rng *rand.Rand, _ int) float64 { return math.Exp(15 * rng.NormFloat64()) }},
	{"narrow", func(rng *rand.Rand, _ int) float64 { return 1 + rng.Float64()/4096 }},
	{"rounded", func(rng *rand.Rand, _ int) float64 { return math.Round(500 * rng.Float64()) }},
	{"spiked", func(rng *rand.Rand, i int) float64 { return []float64{0.3, rng.Float64()}[min(i%100, 1)] }},
	{"widest", func(rng *rand.Rand, _ int) float64 { return math.MaxFloat32 * (2*rng.Float64() - 1) }},
	{"denormal", func(rng *rand.Rand, _ int) float64 { return 1e-40 * rng.Float64() }},
	{"constant", func(*rand.Rand, int) float64 { return 2 }},
	{"extreme", func(rng *rand.Rand, _ int) float64 {
		return math.Copysign([]float64{0, math.Inf(1), math.MaxFloat32, math.MaxFloat64, 1e-45, 5e-324, 1}[rng.IntN(7)], rng.NormFloat64())
	}},
}

func drawn[T Float](n int, draw func(*rand.Rand, int) float64) []T {
	rng, x := rand.New(rand.NewPCG(uint64(n), 1)), make([]T, n)
	for i := range x {
		x[i] = T(draw(rng, i))
	}
	return x
}

func TestSort(t *testing.T) {
	testSort[float32](t)
	testSort[float64](t)
}

func testSort[T Float](t *testing.T) {
	lengths := []int{1023, 2048, 2049, 4096, 4097, 5121, 70_001}
	for n := range 300 {
		lengths = append(lengths, n)
	}
	signs := func(x []T) (negative int) {
		for _, v := range x {
			if math.Signbit(float64(v)) {
				negative++
			}
		}
		return negative
	}
	for _, input := range sortInputs {
		for _, n := range lengths {
			const margin = 17
			padded := drawn[T](n+2*margin, input.draw)
			want := slices.Clone(padded)
			slices.Sort(want[margin : margin+n])
			for level := range Levels {
				got := slices.Clone(padded)
				if Sort(got[margin : margin+n]); !slices.Equal(got, want) || signs(got) != signs(want) {
					t.Fatalf("%v, %T, %d %s values: wrong order", level, got, n, input.name)
				}
			}
		}
	}
}

func TestMerge(t *testing.T) {
	testMerge[float32](t)
	testMerge[float64](t)
}

func testMerge[T Float](t *testing.T) {
	lengths := []int{0, 1, 31, 32, 127, 128, 129, 1000, 4099}
	for i, input := range sortInputs {
		for _, m := range lengths {
			for _, n := range lengths {
				a, b := drawn[T](m, input.draw), drawn[T](n, sortInputs[(i+m%2)%len(sortInputs)].draw)
				slices.Sort(a)
				slices.Sort(b)
				want := slices.Sorted(slices.Values(slices.Concat(a, b)))
				for level := range Levels {
					got := make([]T, m+n+1)
					if Merge(got, a, b); !slices.Equal(got[:m+n], want) || got[m+n] != 0 {
						t.Fatalf("%v, %T, %d and %d %s values: wrong order", level, got, m, n, input.name)
					}
				}
			}
		}
	}
}

func BenchmarkSort(b *testing.B) {
	benchmarkSort[float32](b)
	benchmarkSort[float64](b)
}

func benchmarkSort[T Float](b *testing.B) {
	for _, n := range []int{256, 4096, 73_536, 12_500_000} {
		for _, input := range sortInputs[:5] {
			b.Run(fmt.Sprintf("%T/%d/%s", T(0), n, input.name), func(b *testing.B) {
				// Many different inputs, so that no branch is learnt.
				source, x := drawn[T](max(n, 1<<20), input.draw), drawn[T](n, input.draw)
				for i := 0; b.Loop(); i++ {
					copy(x, source[i%(len(source)/n)*n:])
					Sort(x)
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/value")
			})
		}
	}
}
