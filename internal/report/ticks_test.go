package report

import "testing"

func TestTicksAreRound(t *testing.T) {
	for want, span := range map[string][2]float64{
		"0 10 20 ": {0, 29}, "0.0 0.2 0.4 0.6 0.8 1.0 ": {0, 1}, "-0.1 0.0 0.1 0.2 ": {-0.13, 0.27}, "0 1e+09 2e+09 3e+09 ": {-1, 3e9},
	} {
		got := ""
		for _, tick := range roundTicks(span[0], span[1]) {
			got += tick.Label + " "
		}
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
