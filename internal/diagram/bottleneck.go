package diagram

import (
	"context"
	"math"
	"slices"
)

// Bottleneck returns the least, over all matchings, of the longest move that one makes under the ground norm.
// A bar moves to a bar of the other diagram, or to the diagonal. The result is exact: it is the length of one move.
func Bottleneck(ctx context.Context, a, b Ranked, ground Norm) (float64, error) {
	return finiteBottleneck(ctx, a.bars, b.bars, ground, Sup.of(essentialCosts(a, b)))
}

// finiteBottleneck returns the bottleneck distance of bars that are longest first, or limit if that is more.
//
// A limit suffices if one matching within it covers the bars of both sides that are too far from the diagonal. By the
// theorem of Mendelsohn and Dulmage there is one as soon as each side's can be covered alone.
func finiteBottleneck(ctx context.Context, a, b Diagram, ground Norm, limit float64) (float64, error) {
	for _, sides := range [2][2]Diagram{{a, b}, {b, a}} {
		c := newCover(sides[0], sides[1], ground, limit)
		for bar := 0; bar < len(c.bars) && c.exits[bar] > c.limit; bar++ {
			if err := ctx.Err(); err != nil {
				return 0, err
			}
			c.place(bar)
		}
		limit = c.limit
	}
	return limit, nil
}

// A cover gives bars partners, or sends them to the diagonal, and raises its limit only when it must.
type cover struct {
	bars, partners Diagram
	ground         Norm
	limit          float64
	// exits has each bar's distance to the diagonal.
	exits []float64
	// partner is by bar and holder by partner; -1 is none.
	partner, holder []int
	free            []int
	// held lists the partners that are not free. A search moves those that it has passed through to the front.
	held []candidate
	// source is the bar from which the search came to each partner.
	source []int
}

// A candidate is a held partner, and the shortest move to it from a bar that the search has reached.
type candidate struct {
	Bar
	move          float64
	index, source int
}

func newCover(bars, partners Diagram, ground Norm, limit float64) *cover {
	c := &cover{
		bars: bars, partners: partners, ground: ground, limit: limit, exits: ground.toDiagonal(bars),
		partner: slices.Repeat([]int{-1}, len(bars)), holder: make([]int, len(partners)),
		free: make([]int, len(partners)), source: make([]int, len(partners)),
	}
	for j := range c.free {
		c.free[j] = j
	}
	return c
}

// place searches for the chain of displacements with the shortest longest move. The chain starts at a bar with no
// partner, and its last bar takes a free partner or leaves for the diagonal.
func (c *cover) place(bar int) {
	end, last, taken := math.Inf(1), -1, -1
	for passed := 0; ; passed++ {
		if c.exits[bar] < end {
			end, last, taken = c.exits[bar], bar, -1
		}
		if at, move := c.nearFree(bar, end); at >= 0 {
			end, last, taken = move, bar, at
		}
		if end <= c.limit || passed == len(c.held) {
			break
		}
		next := c.nearHeld(bar, passed)
		if next.move >= end {
			break
		}
		c.limit, c.source[next.index], bar = max(c.limit, next.move), next.source, c.holder[next.index]
	}
	c.limit = max(c.limit, end)

	partner := -1
	if taken >= 0 {
		partner = c.free[taken]
		c.free = slices.Delete(c.free, taken, taken+1)
		c.held = append(c.held, candidate{Bar: c.partners[partner], index: partner})
		c.holder[partner] = last
	}
	for {
		if partner, c.partner[last] = c.partner[last], partner; partner < 0 {
			return
		}
		last = c.source[partner]
		c.holder[partner] = last
	}
}

// nearFree returns the place in free of a partner within the limit, or else of the nearest, if that is nearer than bound.
func (c *cover) nearFree(bar int, bound float64) (at int, move float64) {
	at, from := -1, c.bars[bar]
	for k, j := range c.free {
		to := c.partners[j]
		if bound <= c.limit || from.Persistence()-to.Persistence() > 2.001*bound { // the rest are shorter still
			break
		}
		if within(from, to, bound) {
			if d := c.ground.between(from, to); d < bound {
				at, bound = k, d
			}
		}
	}
	return at, bound
}

// nearHeld adds the moves from bar to the search, and passes through the nearest candidate, which it returns.
func (c *cover) nearHeld(bar, passed int) candidate {
	open, from := c.held[passed:], c.bars[bar]
	if passed == 0 {
		for k := range open {
			open[k].move = math.Inf(1)
		}
	}
	nearest, least := 0, math.Inf(1)
	for k := range open {
		to := &open[k]
		if to.move > c.limit && within(from, to.Bar, to.move) {
			if d := c.ground.between(from, to.Bar); d < to.move {
				to.move, to.source = d, bar
			}
		}
		// Moves within the limit are as good as each other, and a short bar is the likeliest to leave for the diagonal.
		if to.move <= least || to.move <= c.limit {
			nearest, least = k, to.move
		}
	}
	open[0], open[nearest] = open[nearest], open[0]
	return open[0]
}

// within is a quick test that two bars must pass to be nearer than bound, under any norm.
func within(a, b Bar, bound float64) bool {
	return math.Abs(a.Birth-b.Birth) < bound && math.Abs(a.Death-b.Death) < bound
}
