package graphs

import (
	"context"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/kernel"
	"github.com/connectome/connectome/internal/store"
)

func (t *Tile[T]) readCondensed(ctx context.Context, s store.Reader) error {
	n, size := int(t.Graph.GetNodes()), int(WeightSize(t.Graph))
	var window []T
	var windowAt int
	end := kernel.CondensedIndex(n, t.Rows.End-1, t.Columns.End)
	buffer := t.borrow(min(max(readSize/size, t.Columns.Len()), Pairs(n)))
	for i := range t.Rows.Len() {
		first := t.firstColumn(i)
		weights := t.weightsFrom(i, first)
		at := kernel.CondensedIndex(n, t.Rows.Start+i, t.Columns.Start+first)
		if len(weights) == 0 {
			break
		}
		if at+len(weights) > windowAt+len(window) {
			var err error
			if window, err = array.Range(ctx, s, t.Graph.GetCondensed(), at, min(len(buffer), end-at), buffer); err != nil {
				return err
			}
			windowAt = at
		}
		row := window[at-windowAt:][:len(weights)]
		if kernel.Weigh(weights, row, row, t.rule, &t.extremes); !t.extremes.Finite() {
			j := firstGap(row)
			return gapError(t.Rows.Start+i, t.Columns.Start+first+j, float64(row[j]))
		}
	}
	return ctx.Err()
}
