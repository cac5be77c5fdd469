package kernel

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/floats/scalar"
)

// agreeFrom fails unless compute gives one result at every level from first up.
func agreeFrom(t *testing.T, first Level, compute func() any) {
	t.Helper()
	var want any
	for level := range Levels {
		if got := compute(); level == first {
			want = got
		} else if level > first && !reflect.DeepEqual(got, want) {
			t.Fatalf("%v gives %v, and %v gives %v", level, got, first, want)
		}
	}
}

func TestWeigh(t *testing.T) {
	testWeigh[float32](t)
	testWeigh[float64](t)
}

func testWeigh[T Float](t *testing.T) {
	for n := 1; n < 70; n++ {
		src, mirror := drawn[T](n, sortInputs[1].draw), drawn[T](n, sortInputs[0].draw)
		src[n/2], mirror[n/2] = T(math.Copysign(0, -1)), T(math.Copysign(0, -1))
		for _, rule := range []Rule[T]{{true, -2, 2}, {false, 0, 9}, {false, -1, 1}} {
			agreeFrom(t, Portable, func() any {
				dst, e := make([]T, n+1), new(Extremes[T])
				Weigh(dst, src, mirror, rule, e)
				if math.Signbit(float64(dst[n/2])) || slices.Max(dst) > rule.High || !e.Finite() {
					t.Fatalf("%v: got %v", rule, dst)
				}
				upper, lower, mismatch := e.Magnitudes()
				return []any{dst, upper, lower, mismatch, e.Negative()}
			})
		}
		for level := range Levels {
			for _, gap := range []float64{math.NaN(), math.Inf(-1)} {
				gappy, e := slices.Clone(src), new(Extremes[T])
				gappy[n/3] = T(gap)
				if Weigh(make([]T, n), src, gappy, Rule[T]{}, e); e.Finite() {
					t.Fatalf("%v: %v among %d passes", level, gap, n)
				}
			}
		}
	}
}

func TestMomentsAndAffine(t *testing.T) {
	testMoments[float32](t)
	testMoments[float64](t)
}

func testMoments[T Float](t *testing.T) {
	for n := 1; n < 100; n += 3 {
		x := drawn[T](n, sortInputs[0].draw)
		agreeFrom(t, AVX2, func() any {
			wide, moved := make([]float64, n), slices.Clone(x)
			Widen(wide, x)
			Affine(moved, 3, 0.25)
			m := MomentsOf(x, 3, 0.25)
			for i, v := range x {
				if wide[i] != float64(v) || moved[i] != T((float64(v)-3)/4) {
					t.Fatalf("%v: wrong element %d of %d", Active(), i, n)
				}
				wide[i] = (wide[i] - 3) / 4
			}
			if !floats.EqualApprox([]float64{m.Sum, m.Squares}, []float64{floats.Sum(wide), floats.Dot(wide, wide)}, 1e-14) ||
				m.Least != float64(slices.Min(x)) || m.Greatest != float64(slices.Max(x)) {
				t.Fatalf("%v, %d values: got %+v", Active(), n, m)
			}
			return m
		})
	}
}

func TestDifferences(t *testing.T) {
	const rows, cols, length = 9, 6, 40
	values := drawn[float64]((rows+cols)*length, sortInputs[0].draw)
	a, b := MatrixOf(values, rows, length), MatrixOf(values[rows*length:], cols, length)
	for norm, order := range map[Norm]float64{SumOfMagnitudes: 1, SumOfSquares: 2, GreatestMagnitude: math.Inf(1)} {
		agreeFrom(t, AVX2, func() any {
			got := MatrixOf(slices.Repeat([]float64{3}, rows*cols), rows, cols)
			Differences(got, a, b, norm)
			for k, value := range got.Data {
				i, j := k/cols, k%cols
				alone, want := MatrixOf([]float64{3}, 1, 1), floats.Distance(a.Row(i), b.Row(j), order)
				if norm == SumOfSquares {
					want *= want
				}
				Differences(alone, b.Slice(j, j+1, 0, length), a.Slice(i, i+1, 0, length), norm)
				if !scalar.EqualWithinRel(value, norm.Join(3, want), 1e-14) || alone.Data[0] != value {
					t.Fatalf("%v, order %v, (%d, %d): got %v, alone %v, want %v", Active(), order, i, j, value, alone.Data[0], want)
				}
			}
			return got.Data
		})
	}
}

func TestExpandUndoesCondense(t *testing.T) {
	for _, n := range []int{2, 15, 33, 300} {
		condensed, square := drawn[float32](n*(n-1)/2, sortInputs[2].draw), MatrixOf(drawn[float32](n*n, sortInputs[0].draw), n, n)
		Expand(square, condensed)
		for k, got := range square.Data {
			if i, j := k/n, k%n; i == j && got != 0 || i != j && got != float32(CondensedIndex(n, min(i, j), max(i, j))) {
				t.Fatalf("%d nodes: (%d, %d) is %v", n, i, j, got)
			}
		}
		again := make([]float32, len(condensed))
		if Condense(again, square, Rule[float32]{High: 1e9}, new(Extremes[float32])); !slices.Equal(again, condensed) {
			t.Errorf("%d nodes: wrong weights", n)
		}
	}
}
