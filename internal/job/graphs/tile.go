package graphs

import (
	"context"

	"github.com/connectome/connectome/internal/kernel"
	"github.com/connectome/connectome/internal/pages"
	"github.com/connectome/connectome/internal/raw"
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
	// Resident says that the store has the graph in memory, and that there is room for all of it to stay there.
	Resident bool
	// Weights receives the edges row by row. They depend neither on the tiling nor on the store.
	Weights []T

	Notes *pb.GraphNotes
	// Symmetry is set for a matrix. symmetry.Check needs that of all its tiles.
	Symmetry *pb.Symmetry

	rule     kernel.Rule[T]
	extremes kernel.Extremes[T]
	// supplied is the tile as it stands in an exactly symmetric matrix, if it does, and mirrored is its transpose there.
	supplied, mirrored kernel.Matrix[T]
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
	// A large mapping is best undone here, on every core, and not when its file is closed.
	if whole := raw.Bytes(t.whole); !t.Resident || len(whole) >= readSize {
		pages.Release(whole)
	}
	t.borrowed, t.work, t.whole, t.supplied, t.mirrored = nil, nil, nil, kernel.Matrix[T]{}, kernel.Matrix[T]{}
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
