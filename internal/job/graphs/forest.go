package graphs

import (
	"github.com/connectome/connectome/internal/homology"
	"github.com/connectome/connectome/internal/kernel"
)

// Forest returns the maximum spanning tree of the tile's edges, between the graph's nodes.
// Weights must still be as Read left them.
func (t *Tile[T]) Forest() []homology.Edge {
	rows, columns := t.Rows.Len(), t.Columns.Len()
	nodes, first := rows, t.firstColumn
	if !t.diagonal() {
		nodes, first = rows+columns, func(int) int { return rows }
	}
	forest := homology.HeavyTree(t.Weights, nodes, rows, first)
	switch {
	case forest != nil:
	case !t.diagonal() && t.supplied.Data != nil && !t.extremes.Negative():
		forest = homology.BipartiteTree(t.supplied, t.mirrored)
	case !t.diagonal():
		forward, backward := kernel.MatrixOf(t.Weights, rows, columns), t.workspace(columns, rows)
		kernel.Transpose(backward, forward)
		forest = homology.BipartiteTree(forward, backward)
	case t.supplied.Data == nil:
		kernel.Expand(t.workspace(rows, rows), t.Weights)
		forest = homology.Tree(t.work, rows)
	case t.extremes.Negative():
		weights, ignored := kernel.Aligned[T](rows), new(kernel.Extremes[T])
		forest = homology.TreeOfRows(rows, func(node int) []T {
			kernel.Weigh(weights, t.supplied.Row(node), t.supplied.Row(node), t.rule, ignored)
			return weights
		})
	default:
		forest = homology.TreeOfRows(rows, t.supplied.Row)
	}
	for i := range forest {
		forest[i].I += int32(t.Rows.Start)
		if forest[i].J += int32(t.Columns.Start); !t.diagonal() {
			forest[i].J -= int32(rows)
		}
	}
	return forest
}
