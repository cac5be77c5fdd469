package circuit

import (
	"slices"
	"testing"
)

func TestScaling(t *testing.T) {
	values := []float64{1e9 + 1, 0.1, 1e9 + 3, 0.1, 1e9 + 5, 0.1, 1e9 + 9, 2.1}
	if got := Standardise(values, ScalingOf(values[:6], 2)); !slices.Equal(got, []float32{-1, 0, 0, 0, 1, 0, 3, 2}) {
		t.Errorf("got %v", got)
	}
}
