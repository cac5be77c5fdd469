package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestMatchingKernelsFollowTheirFormulas(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for round := range 300 {
		n := round % 5 * MatchingStep
		draw := func() []float64 { // with ties, infinities, and a sentinel at each end
			values := make([]float64, n+2)
			for i := range values {
				values[i] = []float64{rng.Float64(), float64(rng.IntN(3) - 1), math.Inf(1)}[rng.IntN(3)]
			}
			return values
		}
		before, costs, prices := draw(), draw()[1:], draw()[1:]
		relaxed, distances := slices.Clone(before), slices.Clone(before)
		norm, squared := Norm(round%3), round%2 == 1
		wantIndex, wantLeast := 0, math.Inf(1)
		for j := range n {
			if relaxed[j+1] = min(before[j+1], costs[j]+prices[j]+0.3); relaxed[j+1] < wantLeast {
				wantIndex, wantLeast = j, relaxed[j+1]
			}
			dx, dy := math.Abs(costs[j]-0.3), math.Abs(prices[j]-0.6)
			sum, squares, greatest := dx+dy, float64(dx*dx)+float64(dy*dy), max(dx, dy)
			if distances[j+1] = []float64{sum, math.Sqrt(squares), greatest}[norm]; squared {
				distances[j+1] = []float64{sum * sum, squares, greatest * greatest}[norm]
			}
		}
		for level := range Levels {
			got := slices.Clone(before)
			if index, least := Relax(got[1:n+1], costs, prices, 0.3); index != wantIndex || least != wantLeast || !slices.Equal(got, relaxed) {
				t.Fatalf("%v: Relax gave %v at %d in %v, want %v at %d in %v", level, least, index, got, wantLeast, wantIndex, relaxed)
			}
			if PlaneDistances(got[1:n+1], costs, prices, 0.3, 0.6, norm, squared); !slices.Equal(got, distances) {
				t.Fatalf("%v: PlaneDistances gave %v, want %v", level, got, distances)
			}
		}
	}
}
