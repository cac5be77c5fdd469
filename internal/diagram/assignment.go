package diagram

import (
	"math"
	"slices"

	"github.com/connectome/connectome/internal/kernel"
)

// padded rounds n up to a length that the kernels take.
func padded(n int) int {
	return (n + kernel.MatchingStep - 1) / kernel.MatchingStep * kernel.MatchingStep
}

// A problem asks for the cheapest partial matching of rows with columns, where each that is left out pays its exit.
type problem struct {
	rowExits, columnExits []float64
	// costs writes a row's costs to the columns from first. Those in the padding may be anything but NaN or negative.
	costs func(dst []float64, row, first int)
	// keptCosts is the most costs to hold. Further rows are computed at each use.
	keptCosts int
}

// A solver adds one row at a time along a shortest augmenting path, as Jonker and Volgenant do. It needs no copies of
// the diagonal: a column's price is at least minus the exit that a match saves, and any row on a path may end it by leaving.
type solver struct {
	problem
	// column is by row and row by column; -1 is none.
	column, row []int
	// prices are the columns' dual variables. The padding's are infinite, and during a search so are the passed columns'.
	prices []float64
	// lengths has the shortest known path to each column that the search has not passed.
	lengths []float64
	// unreached is what lengths starts from.
	unreached []float64
	// steps lists the rows that the search has reached.
	steps []step
	// kept holds the costs of the first rows, and after them those of one other. known says which are computed yet.
	kept  []float64
	known []bool
}

// A step is a row that a search reached through its column, or began with.
type step struct {
	row, column int
	// length is that of the path to the column, and price is the column's before the search.
	length, price float64
	// offset is the length, less the row's dual variable.
	offset float64
}

// reset starts a problem with no row added.
func (s *solver) reset(p problem, prices []float64) {
	rows, width := len(p.rowExits), padded(len(p.columnExits))
	s.problem, s.known = p, make([]bool, min(rows, p.keptCosts/max(width, 1)))
	s.column, s.row = slices.Repeat([]int{-1}, rows), slices.Repeat([]int{-1}, len(p.columnExits))
	s.unreached, s.lengths = slices.Repeat([]float64{math.Inf(1)}, width), kernel.Aligned[float64](width)
	s.prices, s.kept = kernel.Aligned[float64](width), kernel.Resize(s.kept, (len(s.known)+1)*width)
	copy(s.prices[copy(s.prices, prices):], s.unreached)
}

// rowCosts returns count of a row's costs. They last until the next call.
func (s *solver) rowCosts(i, first, count int) []float64 {
	costs := s.kept[min(i, len(s.known))*len(s.prices):][:len(s.prices)]
	switch {
	case i >= len(s.known) || !s.known[i] && count < len(costs):
		s.costs(costs[first:][:count], i, first)
	case !s.known[i]:
		s.costs(costs, i, 0)
		s.known[i] = true
	}
	return costs[first:][:count]
}

func (s *solver) cost(i, j int) float64 {
	lane := j % kernel.MatchingStep
	return s.rowCosts(i, j-lane, kernel.MatchingStep)[lane]
}

// duals returns the dual variable of each row, once all are added.
func (s *solver) duals() []float64 {
	duals := slices.Clone(s.rowExits)
	for i, j := range s.column {
		if j >= 0 {
			duals[i] = s.cost(i, j) + s.prices[j]
		}
	}
	return duals
}

// add runs Dijkstra's search from a new row, until it finds a free column or a row for which leaving is cheaper.
func (s *solver) add(row int) {
	copy(s.lengths, s.unreached)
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
	least := math.Inf(1)
	for k, from := range s.steps[:steps] {
		if length := from.offset + s.cost(from.row, column); length < least {
			best, least = k, length
		}
	}
	return best
}
