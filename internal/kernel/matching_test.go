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
		wantIndex, wantLeast := 0, math.Inf(1)
		for j := range n {
			if relaxed[j+1] = min(before[j+1], costs[j]+prices[j]+0.3); relaxed[j+1] < wantLeast {
				wantIndex, wantLeast = j, relaxed[j+1]
			}
			distances[j+1] = math.Sqrt(float64((costs[j]-0.3)*(costs[j]-0.3)) + float64((prices[j]-0.6)*(prices[j]-0.6)))
		}
		for level := range Levels {
			got := slices.Clone(before)
			if index, least := Relax(got[1:n+1], costs, prices, 0.3); index != wantIndex || least != wantLeast || !slices.Equal(got, relaxed) {
				t.Fatalf("%v: Relax gave %v at %d in %v, want %v at %d in %v", level, least, index, got, wantLeast, wantIndex, relaxed)
			}
			if PlaneDistances(got[1:n+1], costs, prices, 0.3, 0.6); !slices.Equal(got, distances) {
				t.Fatalf("%v: PlaneDistances gave %v, want %v", level, got, distances)
			}
		}
	}
}
