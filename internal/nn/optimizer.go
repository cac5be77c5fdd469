package nn

import (
	"fmt"
	"math"

	"github.com/connectome/connectome/internal/kernel"
)

// Optimizer is a rule that moves parameters against their gradients. It holds settings, and no state.
type Optimizer interface {
	validate() error
	// moments returns how many running values it keeps for each parameter. They start at zero.
	moments() int
	// step moves the values and clears the gradient. Steps count from 1.
	step(values, gradient []float32, moments [][]float32, count int)
}

// SGD is torch.optim.SGD: with g the gradient plus WeightDecay times w, v = Momentum*v + g, and w -= Rate*v.
// WeightDecay is the L2 strategy, and acts on all parameters.
type SGD struct{ Rate, Momentum, WeightDecay float64 }

func (o SGD) validate() error { return checkDescent(o.Rate, o.Momentum, o.WeightDecay) }

func (SGD) moments() int { return 1 }

func (o SGD) descent() kernel.Descent {
	return kernel.Descent{Decay: float32(o.WeightDecay), Momentum: float32(o.Momentum), Gain: 1, Rate: float32(o.Rate)}
}

func (o SGD) step(values, gradient []float32, moments [][]float32, _ int) {
	kernel.Descend(values, moments[0], gradient, o.descent())
}

// Nesterov is Keras 2's SGD with nesterov=True: after t steps r = Rate/(1 + RateDecay*t), v = Momentum*v - r*g, and
// w += Momentum*v - r*g.
type Nesterov struct{ Rate, Momentum, RateDecay float64 }

func (o Nesterov) validate() error { return checkDescent(o.Rate, o.Momentum, o.RateDecay) }

func (Nesterov) moments() int { return 1 }

func (o Nesterov) step(values, gradient []float32, moments [][]float32, count int) {
	rate, momentum := float32(o.Rate/(1+o.RateDecay*float64(count-1))), float32(o.Momentum)
	kernel.Descend(values, moments[0], gradient, kernel.Descent{Momentum: momentum, Gain: rate, Rate: momentum, Lead: rate})
}

func checkDescent(rate, momentum, decay float64) error {
	switch {
	case !(rate > 0 && rate <= math.MaxFloat32):
		return fmt.Errorf("the learning rate must be positive, not %g", rate)
	case !(momentum >= 0 && momentum < 1):
		return fmt.Errorf("the momentum must be at least 0 and below 1, not %g", momentum)
	case !(decay >= 0 && decay <= math.MaxFloat32):
		return fmt.Errorf("the decay must be at least 0, not %g", decay)
	}
	return nil
}
