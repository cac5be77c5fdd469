package diagram

import (
	"context"
	"math"

	"github.com/connectome/connectome/internal/kernel"
)

// A tariff prices the moves of a matching: each costs its length to the power of the order, in some unit.
type tariff struct {
	order, ground Norm
	// unit is 0 where the kernels compute the costs, which are then in the bars' own unit.
	unit float64
	// most caps the cost of leaving for the diagonal.
	most float64
}

// newTariff returns one under which no cost that matters overflows, vanishes, or drowns in the rounding of another.
// It returns false if no bar need move.
func newTariff(ctx context.Context, rows, columns Diagram, order, ground Norm) (t tariff, moves bool, err error) {
	t = tariff{order: order, ground: ground, most: math.Inf(1)}
	moderate := func(x float64) bool { return x >= 1e-100 && x <= 1e100 }
	if order == 1 && hasKernel(order, ground) && moderate(Sup.of(ground.toDiagonal(columns))) {
		return t, true, nil
	}
	// In units of the bottleneck distance the least total is from 1 to the number of bars, so dearer exits are never taken.
	bottleneck, err := finiteBottleneck(ctx, rows, columns, ground, 0)
	if t.most = 2 * float64(len(rows)+len(columns)); hasKernel(order, ground) && moderate(bottleneck) {
		t.most *= order.power(bottleneck)
	} else {
		t.unit = bottleneck
	}
	return t, bottleneck > 0, err
}

var kernelNorms = map[Norm]kernel.Norm{1: kernel.SumOfMagnitudes, 2: kernel.SumOfSquares, Sup: kernel.GreatestMagnitude}

func hasKernel(order, ground Norm) bool {
	_, ok := kernelNorms[ground]
	return ok && (order == 1 || order == 2)
}

// exits returns what each bar pays to leave for the diagonal.
func (t tariff) exits(bars Diagram) []float64 {
	costs := t.ground.toDiagonal(bars)
	for i, d := range costs {
		if t.unit > 0 {
			d /= t.unit
		}
		costs[i] = min(t.order.power(d), t.most)
	}
	return costs
}

// problem returns that of matching two diagrams.
func (t tariff) problem(rows, columns Diagram) problem {
	p := problem{rowExits: t.exits(rows), columnExits: t.exits(columns), keptCosts: keptCosts(t.order, t.ground)}
	if t.unit > 0 {
		reach := t.unit * math.Pow(t.most, 1/float64(t.order)) * 1.001
		p.costs = func(costs []float64, i, first int) {
			for k := range costs {
				costs[k] = math.Inf(1)
				if j := first + k; j < len(columns) && within(rows[i], columns[j], reach) {
					costs[k] = t.order.power(t.ground.between(rows[i], columns[j]) / t.unit)
				}
			}
		}
		return p
	}
	births, deaths, norm := make([]float64, padded(len(columns))), make([]float64, padded(len(columns))), kernelNorms[t.ground]
	for j, b := range columns {
		births[j], deaths[j] = b.Birth, b.Death
	}
	p.costs = func(costs []float64, i, first int) {
		kernel.PlaneDistances(costs, births[first:], deaths[first:], rows[i].Birth, rows[i].Death, norm, t.order == 2)
	}
	return p
}

// keptCosts returns the most costs that a solver holds. A kernel computes further ones faster than memory yields them.
func keptCosts(order, ground Norm) int {
	if hasKernel(order, ground) {
		return 1 << 20
	}
	return 1 << 25
}
