package wasserstein

import (
	"context"
	"slices"

	"github.com/connectome/connectome/internal/kernel"
)

// blockStride keeps the rows of a block out of each other's cache sets.
const blockStride = blockLength + 8

// CompareMemory returns the bytes that [Compare] holds, beside its sources.
func CompareMemory(rows, columns int) int64 {
	return 8 * int64(rows*max(rows, columns)+2*(rows+columns)*blockStride)
}

// A comparison gathers partial norms, a block of values at a time.
type comparison struct {
	order   Order
	partial kernel.Matrix[float64]
	// block has a row for each of the rows, and then for each of the columns if they are others.
	block kernel.Matrix[float64]
}

// Compare returns the rows x columns partial norms of the differences over the ranks [start, end) of the rows.
// With no columns it compares the rows with each other, and sets only the part above the diagonal.
//
// If balanced, they are norms of quantile functions on [0, 1]. Only then may the columns have another count than the rows.
// With equal counts, a pair's result depends on its two sequences and the span alone.
func Compare(ctx context.Context, rows, columns []Sequence, start, end int64, order Order, balanced bool) ([]float64, error) {
	all, width := slices.Concat(rows, columns), len(columns)
	if width == 0 {
		width = len(rows)
	}
	c := comparison{
		order:   order,
		partial: kernel.MatrixOf(make([]float64, len(rows)*width), len(rows), width),
		block:   kernel.Matrix[float64]{Data: kernel.Aligned[float64](len(all) * blockStride), Rows: len(all), Cols: blockLength, Stride: blockStride},
	}
	if !Even(shapesOf(all)) {
		return c.partial.Data, c.byQuantile(ctx, all, start, end)
	}
	err := c.byRank(ctx, all, start, end)
	for i := 0; i < len(c.partial.Data) && balanced; i++ {
		c.partial.Data[i] = order.mean(c.partial.Data[i], rows[0].Count)
	}
	return c.partial.Data, err
}

func (c *comparison) byRank(ctx context.Context, all []Sequence, start, end int64) (err error) {
	cursors := make([]*Cursor, len(all))
	for i, s := range all {
		if cursors[i], err = s.At(start); err != nil {
			return err
		}
	}
	return eachBlock(ctx, cursors, start, end, func(_ int64, length int) error {
		for i, cursor := range cursors {
			if err := cursor.Fill(c.block.Row(i)[:length]); err != nil {
				return err
			}
		}
		c.add(length)
		return nil
	})
}

func (c *comparison) byQuantile(ctx context.Context, all []Sequence, start, end int64) (err error) {
	g := newGrid(shapesOf(all), start, end)
	resamplers := make([]*resampler, len(all))
	for i, s := range all {
		if resamplers[i], err = newResampler(s, g.at); err != nil {
			return err
		}
	}
	var ends []fraction
	var scales [blockLength]float64
	for {
		previous := g.at
		if ends = g.appendEnds(ends[:0], blockLength); len(ends) == 0 || ctx.Err() != nil {
			return ctx.Err()
		}
		for k, end := range ends {
			scales[k], previous = c.order.root(end.minus(previous)), end
		}
		for i, r := range resamplers {
			row := c.block.Row(i)[:len(ends)]
			if err := r.fill(row, ends); err != nil {
				return err
			}
			for k := range row {
				row[k] *= scales[k]
			}
		}
		c.add(len(ends))
	}
}

// add gathers the first length values of the block.
func (c *comparison) add(length int) {
	// A band of columns stays in the second-level cache while the rows pass over it.
	const band, strip = 64, 4
	padded := (length + kernel.DifferenceLanes - 1) / kernel.DifferenceLanes * kernel.DifferenceLanes
	for i := 0; i < c.block.Rows && padded > length; i++ {
		clear(c.block.Row(i)[length:padded])
	}
	rows, width := c.partial.Rows, c.partial.Cols
	first := c.block.Rows - width // the first column's row in the block
	gather := func(top, bottom, left, right int) {
		if top < bottom && left < right {
			c.order.differences(c.partial.Slice(top, bottom, left, right),
				c.block.Slice(top, bottom, 0, padded), c.block.Slice(first+left, first+right, 0, padded))
		}
	}
	for left := 0; left < width; left += band {
		right := min(left+band, width)
		if first > 0 {
			gather(0, rows, left, right)
			continue
		}
		gather(0, left, left, right)
		for top := left; top < right; top += strip {
			bottom := min(top+strip, right)
			gather(top, bottom, bottom, right)
			for i := top; i < bottom-1; i++ {
				gather(i, i+1, i+1, bottom)
			}
		}
	}
}
