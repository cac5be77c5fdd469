package input

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/connectome/connectome/internal/arrayio"
)

func TestSharesOfASurveyAddUp(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	const n = 801
	r, values := rand.New(rand.NewPCG(1, 2)), make([]float64, n*n)
	for i := range values {
		values[i] = r.NormFloat64()
	}
	values[3], values[400*n+7], values[700*n+2] = math.Copysign(0, -1), math.Inf(-1), math.NaN()
	for _, graph := range []bool{false, true} {
		want := newSurvey(n, bothTriangles)
		for at, x := range values {
			i, j := at/n, at%n
			if !isFinite(x) || graph && i == j {
				continue
			}
			if want.lows[j], want.highs[j] = min(want.lows[j], x), max(want.highs[j], x); graph {
				want.lows[i], want.highs[i] = min(want.lows[i], x), max(want.highs[i], x)
			}
			if x < 0 {
				want.negatives++
			}
		}
		got := must(surveyMatrix(arrayio.FromSlice("m", values, n, n), graph))
		if got.gaps != 2 || got.firstGap != [2]int{400, 7} || got.negatives != want.negatives || !slices.Equal(got.lows, want.lows) || !slices.Equal(got.highs, want.highs) {
			t.Errorf("graph %v: %d gaps from %v on, and %d negatives of %d; or the extremes differ", graph, got.gaps, got.firstGap, got.negatives, want.negatives)
		}
	}
}
