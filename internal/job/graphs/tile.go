package graphs

import (
	"context"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/homology"
	"github.com/connectome/connectome/internal/kernel"
	"github.com/connectome/connectome/internal/pages"
	"github.com/connectome/connectome/internal/scratch"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// Span is the half-open range [Start, End).
type Span struct{ Start, End int }

// SpanOf converts a message.
func SpanOf(s *pb.Span) Span { return Span{int(s.GetStart()), int(s.GetEnd())} }

// Len returns the length of the range.
func (s Span) Len() int { return s.End - s.Start }

// Tiles reports whether a valid graph can be read in tiles. If not, the only tile is the whole.
func Tiles(g *pb.Graph) bool { return g.GetEdges() == nil && measureOf[float32](g).whole == nil }

// Edges returns the number of edges between two spans of nodes that are equal or apart.
func Edges(rows, columns Span) int {
	if rows == columns {
		return Pairs(rows.Len())
	}
	return rows.Len() * columns.Len()
}

// TileMemory returns the most bytes that a tile holds, its weights included.
func TileMemory(g *pb.Graph, rows, columns int64, diagonal bool) int64 {
	area, neurons := rows*columns, rows+columns
	elements := 2 * area
	if diagonal {
		elements, neurons = area+area/2, rows
	}
	if g.GetMatrix() != nil && !diagonal {
		elements += area
	}
	buffer := min(values(g).GetBlob().GetSize(), max(readSize, readRows*WeightSize(g)*g.GetNodes()))
	return (elements+neurons*Samples(g))*WeightSize(g) + buffer
}

// Tile is the edges of a valid graph between two spans of nodes, which are equal or else in order.
// The caller sets the first fields, then calls Read, and at last Close.
type Tile[T kernel.Float] struct {
	Graph         *pb.Graph
	Rows, Columns Span
	// RowPanel and ColumnPanel, if set, are the results of [Panel] for the spans.
	RowPanel, ColumnPanel *pb.Array
	// Weights receives the edges row by row. They depend neither on the tiling nor on the store.
	Weights []T

	Notes *pb.GraphNotes
	// Symmetry is set for a matrix. symmetry.Check needs that of all its tiles.
	Symmetry *pb.Symmetry

	rule     kernel.Rule[T]
	extremes kernel.Extremes[T]
	// supplied is the tile as it stands in an exactly symmetric matrix, if it does.
	supplied kernel.Matrix[T]
	// whole is the store's view of the matrix, if the tile is all of it.
	whole []T
	// work has the room of the tile's rectangle, once it has been needed.
	work     []T
	borrowed [][]T
}

func (t *Tile[T]) diagonal() bool { return t.Rows == t.Columns }

// weightsFrom returns the weights of row i from column j on. Both count from the tile's corner.
func (t *Tile[T]) weightsFrom(i, j int) []T {
	if t.diagonal() {
		return t.Weights[kernel.CondensedIndex(t.Rows.Len(), i, j):][:t.Rows.Len()-j]
	}
	return t.Weights[i*t.Columns.Len():][j:t.Columns.Len()]
}

// firstColumn returns the column, from the tile's corner, of the first edge in row i.
func (t *Tile[T]) firstColumn(i int) int {
	if t.diagonal() {
		return i + 1
	}
	return 0
}

func (t *Tile[T]) borrow(n int) []T {
	t.borrowed = append(t.borrowed, scratch.Borrow[T](n))
	return t.borrowed[len(t.borrowed)-1]
}

// workspace returns a matrix of the tile's area, always in the same memory.
func (t *Tile[T]) workspace(rows, columns int) kernel.Matrix[T] {
	if t.work == nil {
		t.work = t.borrow(rows * columns)
	}
	return kernel.MatrixOf(t.work, rows, columns)
}

// Close frees all memory but that of Weights.
func (t *Tile[T]) Close() {
	for _, buffer := range t.borrowed {
		scratch.Return(buffer)
	}
	pages.Release(array.Bytes(t.whole))
	t.borrowed, t.work, t.whole, t.supplied = nil, nil, nil, kernel.Matrix[T]{}
}

// Read checks the tile's values and sets its weights.
func (t *Tile[T]) Read(ctx context.Context, s store.Reader) (err error) {
	t.rule, t.Notes = ruleOf[T](t.Graph), &pb.GraphNotes{}
	switch t.Graph.GetSource().(type) {
	case *pb.Graph_Matrix:
		err = t.readMatrix(ctx, s)
	case *pb.Graph_Condensed:
		err = t.readCondensed(ctx, s)
	case *pb.Graph_Activations:
		err = t.correlate(ctx, s)
	default:
		err = t.readList(ctx, s)
	}
	t.Notes.Negative = t.Notes.GetNegative() || t.extremes.Negative()
	return err
}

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

// A durable store verifies whole blocks and reads its index for every range, so rows are read many at a time.
const (
	readSize = 8 << 20
	readRows = 16
)

// copyBlock copies the given rows and columns of a 2-D array to dst, which may be transposed.
func copyBlock[T kernel.Float](ctx context.Context, s store.Reader, dst kernel.Matrix[T], a *pb.Array, rows, columns Span) error {
	width := int(a.GetShape()[1])
	size := int(a.GetBlob().GetSize()/a.GetShape()[0]) / width
	step := max(readSize/size/width/readRows*readRows, readRows)
	if !dst.Transposed || width*size > readSize {
		step = max(readSize/size/width, 1)
	}
	buffer := scratch.Borrow[T](min(step, rows.Len()) * width)
	defer scratch.Return(buffer)
	for top := 0; top < rows.Len(); top += step {
		height := min(step, rows.Len()-top)
		data, err := array.Range(ctx, s, a, (rows.Start+top)*width+columns.Start, (height-1)*width+columns.Len(), buffer)
		if err != nil {
			return err
		}
		part, src := dst.Slice(top, top+height, 0, columns.Len()), kernel.Matrix[T]{Data: data, Rows: height, Cols: columns.Len(), Stride: width}
		if part.Transposed {
			kernel.Transpose(part.T(), src)
		} else {
			kernel.Copy(part, src)
		}
		pages.Release(array.Bytes(data))
	}
	return ctx.Err()
}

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
