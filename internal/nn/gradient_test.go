package nn

import (
	"math"
	"testing"
)

// checkGradients compares each parameter's gradient, along a few directions, with finite differences of the loss.
func checkGradients(t *testing.T, a Architecture, regression bool) {
	t.Helper()
	n, d := must(Restore(a, patternState(a))), patternData(a, 6, regression)
	samples := must(n.samples(&d, true))
	// Each trainer draws the same dropout masks, and Nesterov's rule is never applied inside a layer.
	measure := func() (*trainer, float64) {
		r := n.startTraining(&d, Training{Optimizer: Nesterov{}})
		return r, must(r.addGradients(t.Context(), samples)) / float64(len(samples)*a.steps())
	}
	r, _ := measure()
	var gradients [][]float32
	for _, p := range r.learned {
		gradients = append(gradients, p.gradient)
	}

	for k, p := range r.learned {
		start := append([]float32(nil), p.values...)
		for salt := range 3 {
			direction := pattern(len(start), 20+salt)
			var want float64
			for i, g := range gradients[k] {
				want += float64(g) * float64(direction[i])
			}
			lossAt := func(step float32) float64 {
				for i, v := range start {
					p.values[i] = v + step*direction[i]
				}
				_, loss := measure()
				return loss
			}
			// A long step may cross a kink, on either side, and a short one drowns in rounding: one of them has to agree.
			miss := math.Inf(1)
			for _, step := range []float32{1e-2, 3e-3, 1e-3, 3e-4, 1e-4} {
				for _, side := range []float32{-step, 0, step} {
					miss = min(miss, math.Abs((lossAt(side+step)-lossAt(side-step))/float64(2*step)-want))
				}
			}
			if !(miss <= 3e-3*math.Abs(want)+5e-5) {
				t.Errorf("%s: the derivative %g is off by %g", p.name, want, miss)
			}
		}
		copy(p.values, start)
	}
}

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	for name, a := range map[string]Architecture{
		"linear":    {Input: Features(7), Outputs: 3},
		"strips":    {Input: Features(7), Hidden: []int{9, 140, 5}, Outputs: 3, Slope: 0.1},
		"batchnorm": {Input: Features(7), Hidden: []int{9, 5}, Outputs: 3, Slope: 0.1, BatchNorm: true},
		"dropout":   {Input: Features(7), Hidden: []int{19, 5}, Outputs: 3, Dropout: 0.3},
		"sequence":  {Input: Features(4), Steps: 100, Hidden: []int{9}, Outputs: 2, Slope: 0.3},
		"blocks":    {Input: Shape{2, 5, 6}, Blocks: [][]int{{3, 4}, {2}}, Hidden: []int{5}, Outputs: 3, Slope: 0.3, Dropout: 0.1},
	} {
		t.Run(name+"/labels", func(t *testing.T) { checkGradients(t, a, false) })
		t.Run(name+"/targets", func(t *testing.T) { checkGradients(t, a, true) })
	}
}
