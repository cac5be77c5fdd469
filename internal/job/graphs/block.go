package graphs

import (
	"context"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/kernel"
	"github.com/connectome/connectome/internal/pages"
	"github.com/connectome/connectome/internal/raw"
	"github.com/connectome/connectome/internal/scratch"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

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
		pages.Release(raw.Bytes(data))
	}
	return ctx.Err()
}
