package diagram

import (
	"context"
	"sync"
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
	t, moving, err := newTariff(ctx, rows, columns, order, ground)
	if !moving || err != nil {
		return order.of(moves), err
	}
	s := solvers.Get().(*solver)
	defer solvers.Put(s)
	if _, err := s.match(ctx, t, rows, columns); err != nil {
		return 0, err
	}
	return order.of(append(moves, s.moves(rows, columns, ground)...)), nil
}

// moves returns the lengths of those that the solver's matching makes.
func (s *solver) moves(rows, columns Diagram, ground Norm) []float64 {
	rowExits, columnExits := ground.toDiagonal(rows), ground.toDiagonal(columns)
	moves := make([]float64, 0, len(rows)+len(columns))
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
	return moves
}

var solvers = sync.Pool{New: func() any { return new(solver) }}

// WassersteinMemory estimates the bytes that [Wasserstein] holds, for diagrams of up to that many bars.
func WassersteinMemory(bars int, order, ground Norm) int64 {
	n := int64(padded(bars))
	return 8*min(n*n, int64(keptCosts(order, ground))) + 512*n
}
