// Package wasserstein compares and averages ascending sequences by rank, a span of ranks at a time.
//
// On the line, the optimal matching between two equally many points pairs them by rank. Between unequally many it pairs
// their quantiles. So a distance is a norm of a difference, a barycenter is a mean, and both split into spans.
package wasserstein

import "context"

// Shape is what is known of a sequence without reading it.
type Shape struct {
	Count int64
	// Zeros values from the rank ZerosAt on are zero, and cost nothing.
	ZerosAt, Zeros int64
}

// Source yields a sequence's values in order, but for the zeros that its shape declares.
type Source interface {
	Fill(dst []float64) error
}

// Sequence is a vector too long to hold.
type Sequence struct {
	Shape
	// Open returns a source that has passed over some values.
	Open func(passed int64) (Source, error)
}

// Cursor reads a sequence, zeros included.
type Cursor struct {
	Shape
	rank   int64
	source Source
}

// At returns a cursor at rank.
func (s Sequence) At(rank int64) (*Cursor, error) {
	source, err := s.Open(max(min(rank, s.ZerosAt), rank-s.Zeros))
	return &Cursor{s.Shape, rank, source}, err
}

// zerosFrom returns how many declared zeros follow each other from rank on.
func (s Shape) zerosFrom(rank int64) int64 {
	if rank < s.ZerosAt {
		return 0
	}
	return max(s.ZerosAt+s.Zeros-rank, 0)
}

// Fill sets dst to the next values.
func (c *Cursor) Fill(dst []float64) error {
	for len(dst) > 0 {
		n := int64(len(dst))
		if zeros := c.zerosFrom(c.rank); zeros > 0 {
			n = min(n, zeros)
			clear(dst[:n])
		} else {
			if c.rank < c.ZerosAt {
				n = min(n, c.ZerosAt-c.rank)
			}
			if err := c.source.Fill(dst[:n]); err != nil {
				return err
			}
		}
		dst, c.rank = dst[n:], c.rank+n
	}
	return nil
}

// CommonZeros returns the ranks [start, end) at which every one of some shapes declares a zero.
func CommonZeros(shapes []Shape) (start, end int64) {
	end = shapes[0].Count
	for _, s := range shapes {
		start, end = max(start, s.ZerosAt), min(end, s.ZerosAt+s.Zeros)
	}
	if start >= end {
		return 0, 0
	}
	return start, end
}

func shapesOf(sequences []Sequence) []Shape {
	shapes := make([]Shape, len(sequences))
	for i, s := range sequences {
		shapes[i] = s.Shape
	}
	return shapes
}

// Even reports whether the shapes have one count.
func Even(shapes []Shape) bool {
	for _, s := range shapes {
		if s.Count != shapes[0].Count {
			return false
		}
	}
	return true
}

// blockLength is the unit of summation, so it is part of every result's bits.
const blockLength = 512

// eachBlock calls visit for the blocks of the ranks [start, end), less those that lie among the common zeros.
// The cursors, which start at start, stand at each block when it is visited, and visit must read it from each.
func eachBlock(ctx context.Context, cursors []*Cursor, start, end int64, visit func(rank int64, length int) error) error {
	shapes := make([]Shape, len(cursors))
	for i, c := range cursors {
		shapes[i] = c.Shape
	}
	zerosStart, zerosEnd := CommonZeros(shapes)
	for rank := start; rank < end; rank += blockLength {
		if skipped := (zerosEnd - rank) / blockLength * blockLength; rank >= zerosStart && skipped > 0 {
			for _, c := range cursors {
				c.rank += skipped
			}
			rank += skipped - blockLength
			continue
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := visit(rank, int(min(blockLength, end-rank))); err != nil {
			return err
		}
	}
	return nil
}
