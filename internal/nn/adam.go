package nn

import "github.com/connectome/connectome/internal/kernel"

// Adam is torch.optim.Adam with its default betas, 0.9 and 0.999, and epsilon, 1e-8.
type Adam struct{ Rate float64 }

func (o Adam) validate() error { return checkDescent(o.Rate, 0, 0) }

func (Adam) moments() int { return 2 }

func (o Adam) step(values, gradient []float32, moments [][]float32, count int) {
	kernel.Adam(values, gradient, moments[0], moments[1], kernel.AdamStep{Rate: o.Rate, Beta1: 0.9, Beta2: 0.999, Epsilon: 1e-8, Count: count})
	clear(gradient)
}
