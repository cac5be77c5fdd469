package diagram

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/connectome/connectome/internal/kernel"
)

// coarsest is the most rows that are matched without a guess at the prices.
const coarsest = 400

// match leaves the cheapest matching in s.column and s.row, and returns the rows' dual variables.
//
// Searches are short if they start from nearly the right prices, and half the bars of each side give those.
func (s *solver) match(ctx context.Context, t tariff, rows, columns Diagram) (duals []float64, err error) {
	p := t.problem(rows, columns)
	prices := negated(p.columnExits)
	if len(rows) > coarsest {
		if prices, err = s.guessPrices(ctx, t, thinned(rows), columns); err != nil {
			return nil, err
		}
	}
	s.reset(p, prices)
	for i := range rows {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		s.add(i)
	}

	// A column that was left out at a guessed price may have been wrongly so. The same search mends that from its side.
	var overpriced []int
	for j, exit := range p.columnExits {
		if s.row[j] < 0 && s.prices[j] > -exit {
			overpriced = append(overpriced, j)
		}
	}
	if duals = s.duals(); overpriced == nil {
		return duals, nil
	}
	column, row := s.column, s.row
	s.reset(t.problem(columns, rows), negated(duals))
	s.column, s.row = row, column
	for _, j := range overpriced {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		s.add(j)
	}
	s.column, s.row = column, row
	return negated(s.prices[:len(rows)]), nil
}

// guessPrices matches some rows with half the columns, and returns each column's least price that the rows' duals allow.
func (s *solver) guessPrices(ctx context.Context, t tariff, rows, columns Diagram) ([]float64, error) {
	duals, err := s.match(ctx, t, rows, thinned(columns))
	p, width := t.problem(rows, columns), padded(len(columns))
	bounds, costs, zeros := make([]float64, width), make([]float64, width), make([]float64, width)
	copy(bounds, p.columnExits)
	for i, dual := range duals {
		p.costs(costs, i, 0)
		kernel.Relax(bounds, costs, zeros, -dual)
	}
	return negated(bounds[:len(columns)]), err
}

func negated(values []float64) []float64 {
	result := make([]float64, len(values))
	for i, v := range values {
		result[i] = -v
	}
	return result
}

// thinned returns one of each two neighbouring bars, longest first, so that every region keeps its share.
func thinned(bars Diagram) (half Diagram) {
	var halve func(cell Diagram)
	halve = func(cell Diagram) {
		if len(cell) <= 2 {
			half = append(half, cell[len(half)%len(cell)])
			return
		}
		along := Bar.midpoint
		if 2*extent(cell, along) < extent(cell, Bar.Persistence) {
			along = Bar.Persistence
		}
		slices.SortFunc(cell, func(a, b Bar) int { return cmp.Compare(along(a), along(b)) })
		middle := (len(cell) + 2) / 4 * 2
		halve(cell[:middle])
		halve(cell[middle:])
	}
	halve(slices.Clone(bars))
	return Rank(half).bars
}

func extent(bars Diagram, along func(Bar) float64) float64 {
	least, greatest := math.Inf(1), math.Inf(-1)
	for _, b := range bars {
		least, greatest = min(least, along(b)), max(greatest, along(b))
	}
	return greatest - least
}
