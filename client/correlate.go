package client

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/connectome/connectome/internal/arrayio"
	"github.com/connectome/connectome/internal/input"
	"github.com/connectome/connectome/internal/raw"
	"github.com/connectome/connectome/internal/series"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// Connectomes is the result of [Client.Correlate].
type Connectomes struct {
	Members
	Nodes int `json:"nodes"`
	// NodeNames is nil if the nodes are just numbered.
	NodeNames []string `json:"node_names,omitempty"`
	// Graphs has the connectome of each member, unless the arrays were omitted.
	Graphs []*mat.SymDense `json:"-"`
}

// Correlate turns activations into connectomes, which must be of one size. It takes Inputs.Activations as set.
func (c *Client) Correlate(ctx context.Context, in Inputs, arrays Arrays) (*Connectomes, error) {
	return c.correlate(ctx, in, arrays, false)
}

// ErrSeveralMembers is how [Client.CorrelateOne] refuses its input.
var ErrSeveralMembers = errors.New("the input makes several members")

// CorrelateOne is [Client.Correlate] for a caller that can use only one connectome. It refuses more before any work.
func (c *Client) CorrelateOne(ctx context.Context, in Inputs) (*Connectomes, error) {
	return c.correlate(ctx, in, Arrays{}, true)
}

func (c *Client) correlate(ctx context.Context, in Inputs, arrays Arrays, one bool) (*Connectomes, error) {
	if err := arrays.check(1); err != nil {
		return nil, err
	}
	in.Activations = true
	return analyse(ctx, c, in, input.Needs{Aligned: true}, arrays.File, func(s Session, set *input.Set) (*Connectomes, error) {
		if one && len(set.Members) > 1 {
			return nil, fmt.Errorf("%w (%d)", ErrSeveralMembers, len(set.Members))
		}
		first := set.Members[0]
		n := first.GetGraph().GetNodes()
		if at := slices.IndexFunc(set.Members, func(m *pb.Member) bool { return m.GetGraph().GetNodes() != n }); at >= 0 {
			other := set.Members[at]
			return nil, fmt.Errorf("%s has %d neurons and %s has %d; correlate them one at a time", first.GetName(), n, other.GetName(), other.GetGraph().GetNodes())
		}
		if err := arrays.checkRoom(float64(len(set.Members)) * float64(n) * float64(n)); err != nil {
			return nil, err
		}
		answer, err := execute[*pb.CorrelateResult](ctx, s, &pb.CorrelateJob{Members: set.Members})
		if err != nil {
			return nil, err
		}
		result := &Connectomes{Members: c.describe(set, answer.GetNotes()), Nodes: int(n), NodeNames: set.Nodes(0)}
		stack := stackOutput(ctx, s, answer.GetConnectomes(), result.Nodes)
		if err := arrays.save(withNodes(result.NodeNames, stack, arrayio.Names("names", result.Names))...); err != nil || arrays.Omit {
			return result, err
		}
		for _, matrix := range answer.GetConnectomes() {
			values := make([]float64, 0, n*n)
			if err := eachRowPiece(ctx, s, matrix, func(piece []float64) error {
				values = append(values, piece...)
				return nil
			}); err != nil {
				return nil, err
			}
			result.Graphs = append(result.Graphs, mat.NewSymDense(result.Nodes, values))
		}
		return result, nil
	})
}

// stackOutput is one matrix, or a stack of several: in float32 if all are.
func stackOutput(ctx context.Context, s Session, matrices []*pb.TiledMatrix, nodes int) arrayio.Output {
	o := arrayio.Output{Key: "connectome", Type: arrayio.TypeOf[float32](), Shape: []int{nodes, nodes}}
	if len(matrices) > 1 {
		o.Shape = []int{len(matrices), nodes, nodes}
	}
	write := writeMatrix[float32]
	if slices.ContainsFunc(matrices, func(m *pb.TiledMatrix) bool {
		return m.GetBands()[0].GetTiles()[0].GetType() == pb.ElementType_ELEMENT_TYPE_FLOAT64
	}) {
		o.Type, write = arrayio.TypeOf[float64](), writeMatrix[float64]
	}
	o.Write = func(w io.Writer) error {
		buffered := bufio.NewWriterSize(w, min(1<<20, nodes*nodes))
		for _, m := range matrices {
			if err := write(ctx, buffered, s, m); err != nil {
				return err
			}
		}
		return buffered.Flush()
	}
	return o
}

func writeMatrix[T float32 | float64](ctx context.Context, w io.Writer, s Session, m *pb.TiledMatrix) error {
	return eachRowPiece(ctx, s, m, func(piece []T) error {
		_, err := w.Write(raw.Bytes(piece))
		return err
	})
}

// eachRowPiece visits the elements of a matrix in row-major order. It holds a strip of each tile of one band at a time.
func eachRowPiece[T float32 | float64](ctx context.Context, s Session, m *pb.TiledMatrix, visit func([]T) error) (err error) {
	const strip = 128
	for _, band := range m.GetBands() {
		tiles := band.GetTiles()
		strips, buffers := make([][]T, len(tiles)), make([][]T, len(tiles))
		for top, height := 0, int(tiles[0].GetShape()[0]); top < height; top += strip {
			rows := min(strip, height-top)
			for i, tile := range tiles {
				width := int(tile.GetShape()[1])
				buffers[i] = slices.Grow(buffers[i][:0], rows*width)[:rows*width]
				if strips[i], err = series.Range(ctx, s, tile, top*width, buffers[i]); err != nil {
					return err
				}
			}
			for row := range rows {
				for _, values := range strips {
					if err := visit(values[row*len(values)/rows : (row+1)*len(values)/rows]); err != nil {
						return err
					}
				}
			}
			if err := ctx.Err(); err != nil {
				return err
			}
		}
	}
	return nil
}
