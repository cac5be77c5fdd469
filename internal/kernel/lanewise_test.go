package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// A lanewiseCase runs a kernel on operands of runs[i]*n elements each.
type lanewiseCase struct {
	runs []int
	run  func(operands [][]float32)
}

func lanewiseCases() map[string]lanewiseCase {
	cases := map[string]lanewiseCase{
		"LSTMForward":  {[]int{4, 4, 1, 1, 1}, func(o [][]float32) { LSTMForward(o[0], o[1], o[2], o[3], o[4]) }},
		"LSTMBackward": {[]int{4, 4, 1, 1, 1, 1}, func(o [][]float32) { LSTMBackward(o[0], o[1], o[2], o[3], o[4], o[5]) }},
		"Adam": {[]int{1, 1, 1, 1}, func(o [][]float32) {
			for i, v := range o[3] {
				o[3][i] = v * v
			}
			Adam(o[0], o[1], o[2], o[3], AdamStep{Rate: 0.1, Beta1: 0.9, Beta2: 0.999, Epsilon: 1e-8, Count: 3})
		}},
		"AddGaussians": {[]int{1, 4}, func(o [][]float32) { AddGaussians(o[0], o[1], 0.5, 0.3, [...]float32{2, 1, 0, 3}) }},
		"ShortenRays":  {[]int{1, 1, 1}, func(o [][]float32) { ShortenRays(o[0], o[1], o[2], Obstacle{0.6, 0.8, -1, 1, 0.5, -0.3, -1, 0.2}) }},
	}
	for curve := range curveCount {
		cases[fmt.Sprint("Transfer", curve)] = lanewiseCase{[]int{1}, func(o [][]float32) { Transfer(o[0], curve, 0.25, 0.2) }}
	}
	return cases
}

func TestLanewiseLevelsAgree(t *testing.T) {
	for name, c := range lanewiseCases() {
		for n := range 50 {
			// The operands lie in one array with gaps between, which a stray store would change.
			var results [][]float32
			for range Levels {
				random := rand.New(rand.NewPCG(uint64(n), 1))
				memory := make([]float32, 20*n+200)
				for i := range memory {
					memory[i] = float32(4*random.Float64() - 2)
				}
				var operands [][]float32
				for rest := memory; len(operands) < len(c.runs); {
					size := n * c.runs[len(operands)]
					operands, rest = append(operands, rest[17:17+size]), rest[17+size:]
				}
				c.run(operands)
				results = append(results, memory)
			}
			for l, got := range results {
				for i, want := range results[Portable] {
					if !(math.Abs(float64(got[i]-want)) <= 1e-5*(1+math.Abs(float64(want)))) {
						t.Fatalf("%s, n = %d, %v: element %d is %g, want %g", name, n, Level(l), i, got[i], want)
					}
				}
			}
			if len(results) > int(AVX512) && !slices.Equal(results[AVX2], results[AVX512]) {
				t.Errorf("%s, n = %d: AVX2 and AVX-512 differ", name, n)
			}
		}
	}
}

func TestTransferIsPreciseAndSaturates(t *testing.T) {
	exact := [curveCount]func(float64) float64{
		func(x float64) float64 { return max(x, 0.25*x) },
		func(x float64) float64 { return max(x, 0) + math.Expm1(min(x, 0)) },
		func(x float64) float64 { return x / (1 + math.Exp(-x)) },
		func(x float64) float64 { return 1 / (1 + math.Exp(-x)) },
		math.Tanh,
	}
	var inputs []float32
	for x := 1e-6; x < 1e9; x *= 1.07 {
		inputs = append(inputs, float32(x), float32(-x))
	}
	for level := range Levels {
		for curve := range curveCount {
			outputs := append(slices.Clone(inputs), float32(math.NaN()))
			Transfer(outputs, curve, 0, 0.25)
			for i, x := range inputs {
				got, want := float64(outputs[i]), exact[curve](float64(x))
				tolerance := 1e-6*math.Abs(want)*(1+math.Abs(float64(x))/8) + 1e-35
				if math.Abs(float64(x)) > 800 {
					tolerance = 0
				}
				if !(math.Abs(got-want) <= tolerance) {
					t.Fatalf("%v, curve %d: f(%g) = %g, want %g", level, curve, x, got, want)
				}
			}
			if last := outputs[len(inputs)]; !math.IsNaN(float64(last)) {
				t.Errorf("%v, curve %d: f(NaN) = %g", level, curve, last)
			}
		}
	}
}
