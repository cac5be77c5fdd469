package diagram

import (
	"context"
	"math"
	"slices"

	"github.com/connectome/connectome/internal/kernel"
)

// keptCosts is the most costs that a solver holds. Further rows are computed at each use, which beats missing the cache.
const keptCosts = 1 << 20

// WassersteinMemory estimates the bytes that [Wasserstein] holds, for diagrams of up to that many bars.
func WassersteinMemory(bars int) int64 {
	n := int64(padded(bars))
	return 8*min(n*n, keptCosts) + 256*n
}

// padded rounds n up to a length that the kernels take.
func padded(n int) int {
	return (n + kernel.MatchingStep - 1) / kernel.MatchingStep * kernel.MatchingStep
}

// A problem asks for the cheapest partial matching of rows with columns, where each that is left out pays its exit.
type problem struct {
	rowExits, columnExits []float64
	// costs writes a row's costs to the columns from first. Those in the padding may be anything but NaN or negative.
	costs func(dst []float64, row, first int)
}

// A solver adds one row at a time along a shortest augmenting path, as Jonker and Volgenant do. It needs no copies of
// the diagonal: a column's price starts at minus the exit that a match saves, and any row on a path may end it by leaving.
type solver struct {
	problem
	// column is by row and row by column; -1 is none.
	column, row []int
	// prices are the columns' dual variables. The padding's are infinite, and during a search so are the passed columns'.
	prices []float64
	// lengths has the shortest known path to each column that the search has not passed.
	lengths []float64
	// steps lists the rows that the search has reached.
	steps []step
	// kept holds the costs of the first rows, and after them those of one other.
	kept     []float64
	keptRows int
}

// A step is a row that a search reached through its column, or began with.
type step struct {
	row, column int
	// length is that of the path to the column, and price is the column's before the search.
	length, price float64
	// offset is the length, less the row's dual variable.
	offset float64
}

func (s *solver) solve(ctx context.Context, p problem) error {
	rows, width := len(p.rowExits), padded(len(p.columnExits))
	s.problem, s.keptRows = p, min(rows, keptCosts/max(width, 1))
	s.column, s.row = slices.Repeat([]int{-1}, rows), slices.Repeat([]int{-1}, width)
	s.prices, s.lengths = slices.Repeat([]float64{math.Inf(1)}, width), make([]float64, width)
	s.kept = slices.Grow(s.kept[:0], (s.keptRows+1)*width)[:(s.keptRows+1)*width]
	for j, exit := range p.columnExits {
		s.prices[j] = -exit
	}
	unreached := slices.Repeat([]float64{math.Inf(1)}, width)
	for i := range rows {
		if err := ctx.Err(); err != nil {
			return err
		}
		if i < s.keptRows {
			s.costs(s.kept[i*width:][:width], i, 0)
		}
		copy(s.lengths, unreached)
		s.add(i)
	}
	return nil
}

// rowCosts returns count of a row's costs. They last until the next call.
func (s *solver) rowCosts(i, first, count int) []float64 {
	costs := s.kept[min(i, s.keptRows)*len(s.prices)+first:][:count]
	if i >= s.keptRows {
		s.costs(costs, i, first)
	}
	return costs
}

// add runs Dijkstra's search from a new row, until it finds a free column or a row for which leaving is cheaper.
func (s *solver) add(row int) {
	s.steps = append(s.steps[:0], step{row: row, column: -1})
	width, end, leaver, free := len(s.prices), math.Inf(1), 0, -1
	for costs := s.rowCosts(row, 0, width); ; {
		at := &s.steps[len(s.steps)-1]
		if exit := at.offset + s.rowExits[at.row]; exit < end {
			end, leaver = exit, len(s.steps)-1
		}
		j, length := kernel.Relax(s.lengths, costs, s.prices, at.offset)
		if length >= end {
			break
		}
		if s.row[j] < 0 {
			end, free = length, j
			break
		}
		costs = s.rowCosts(s.row[j], 0, width)
		s.steps = append(s.steps, step{s.row[j], j, length, s.prices[j], length - (costs[j] + s.prices[j])})
		s.prices[j], s.lengths[j] = math.Inf(1), math.Inf(1)
	}
	for _, passed := range s.steps[1:] {
		s.prices[passed.column] = passed.price + (end - passed.length)
	}
	if free >= 0 {
		leaver = s.source(free, len(s.steps))
	}
	for at, column := leaver, free; ; at = s.source(column, at) {
		moved := s.steps[at]
		if s.column[moved.row] = column; column >= 0 {
			s.row[column] = moved.row
		}
		if column = moved.column; column < 0 {
			return
		}
	}
}

// source returns which of the first steps has the shortest path to a column. Paths have few columns, so finding that
// afterwards is cheaper than recording it for all.
func (s *solver) source(column, steps int) (best int) {
	least, lane := math.Inf(1), column%kernel.MatchingStep
	for k, from := range s.steps[:steps] {
		if length := from.offset + s.rowCosts(from.row, column-lane, kernel.MatchingStep)[lane]; length < least {
			best, least = k, length
		}
	}
	return best
}
