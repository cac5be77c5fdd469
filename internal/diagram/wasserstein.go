package diagram

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/connectome/connectome/internal/kernel"
)

// Wasserstein returns the least, over all matchings, of the norm of the given order of the moves that one makes.
// A bar moves to a bar of the other diagram, or to the diagonal, and the ground norm measures the move.
func Wasserstein(ctx context.Context, a, b Ranked, order, ground Norm) (float64, error) {
	if order == Sup {
		return Bottleneck(ctx, a, b, ground)
	}
	moves, rows, columns := essentialCosts(a, b), a.bars, b.bars
	switch rows.compare(columns) {
	case 0:
		return order.of(moves), nil
	case 1:
		rows, columns = columns, rows
	}
	rowExits, columnExits := ground.toDiagonal(rows), ground.toDiagonal(columns)
	p := problem{rowExits, columnExits, euclideanCosts(rows, columns)}
	if scale := Sup.of(columnExits); order != 1 || ground != 2 || scale < 1e-100 || scale > 1e100 {
		unit, err := finiteBottleneck(ctx, rows, columns, ground, 0)
		if unit == 0 || err != nil {
			return order.of(moves), err
		}
		p = poweredProblem(rows, columns, order, ground, unit)
	}

	s := solvers.Get().(*solver)
	defer solvers.Put(s)
	if err := s.solve(ctx, p); err != nil {
		return 0, err
	}
	moves = slices.Grow(moves, len(rows)+len(columns))
	for i, j := range s.column {
		if j < 0 {
			moves = append(moves, rowExits[i])
		} else {
			moves = append(moves, ground.between(rows[i], columns[j]))
		}
	}
	for j, exit := range columnExits {
		if s.row[j] < 0 {
			moves = append(moves, exit)
		}
	}
	return order.of(moves), nil
}

var solvers = sync.Pool{New: func() any { return new(solver) }}

func euclideanCosts(rows, columns Diagram) func([]float64, int, int) {
	births, deaths := make([]float64, padded(len(columns))), make([]float64, padded(len(columns)))
	for j, b := range columns {
		births[j], deaths[j] = b.Birth, b.Death
	}
	return func(costs []float64, i, first int) {
		kernel.PlaneDistances(costs, births[first:], deaths[first:], rows[i].Birth, rows[i].Death)
	}
}

// poweredProblem measures in units of the bottleneck distance, which puts the least total between 1 and the number of
// bars. Dearer exits are never taken, and are capped so that they do not drown the costs that matter in rounding.
func poweredProblem(rows, columns Diagram, order, ground Norm, unit float64) problem {
	most := 2 * float64(len(rows)+len(columns))
	exits := func(bars Diagram) []float64 {
		costs := ground.toDiagonal(bars)
		for i, d := range costs {
			costs[i] = min(order.power(d/unit), most)
		}
		return costs
	}
	reach := unit * math.Pow(most, 1/float64(order)) * 1.001
	return problem{exits(rows), exits(columns), func(costs []float64, i, first int) {
		for k := range costs {
			costs[k] = math.Inf(1)
			if j := first + k; j < len(columns) && within(rows[i], columns[j], reach) {
				costs[k] = order.power(ground.between(rows[i], columns[j]) / unit)
			}
		}
	}}
}
