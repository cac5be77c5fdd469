package client

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"gonum.org/v1/gonum/mat"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/arrayio"
	"github.com/connectome/connectome/internal/machine"
	"github.com/connectome/connectome/internal/series"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// Arrays says what becomes of the arrays of a result, which can be larger than memory. By default they are returned.
type Arrays struct {
	// File, if set, receives them in bounded memory. Its name ends in .npz or .safetensors, or in .npy for a lone matrix.
	// docs/commands.md lists each file's keys.
	File string
	// Omit leaves them out of the returned value.
	Omit bool
}

func (a Arrays) wanted() bool { return a.File != "" || !a.Omit }

// check refuses, before any work, a file whose format cannot hold that many arrays.
func (a Arrays) check(arrays int) error {
	if a.File == "" {
		return nil
	}
	return arrayio.CheckSave(a.File, arrays)
}

// save writes the file, if there is one. An npy holds the first array alone, and only an npz holds text.
func (a Arrays) save(arrays ...arrayio.Output) error {
	switch strings.ToLower(filepath.Ext(a.File)) {
	case "":
		return nil
	case ".npy":
		arrays = arrays[:1]
	case ".safetensors":
		arrays = slices.DeleteFunc(arrays, func(o arrayio.Output) bool { return o.Type == arrayio.Text })
	}
	return arrayio.Save(a.File, arrays...)
}

// withNodes adds the names of the nodes, if they have any.
func withNodes(names []string, arrays ...arrayio.Output) []arrayio.Output {
	if names == nil {
		return arrays
	}
	return append(arrays, arrayio.Names("nodes", names))
}

// mostZeros is the most absent pairs of edge lists that a vector lists. More are given as a count.
const mostZeros = 50_000_000

// listed returns the values that are listed, and how many zeros are not.
func listed(values *pb.Series) (_ *pb.Series, zeros int64) {
	if values.GetZeros() <= mostZeros {
		return values, 0
	}
	return &pb.Series{Chunks: values.GetChunks()}, values.GetZeros()
}

func seriesOutputs(ctx context.Context, s Session, key string, all *pb.Series) []arrayio.Output {
	values, zeros := listed(all)
	write, element := series.Write[float64], arrayio.TypeOf[float64]()
	if series.IsFloat32(values) {
		write, element = series.Write[float32], arrayio.TypeOf[float32]()
	}
	outputs := []arrayio.Output{{Key: key, Type: element, Shape: []int{int(series.Len(values))}, Write: func(w io.Writer) error {
		return write(ctx, w, s, values)
	}}}
	if zeros > 0 {
		outputs = append(outputs, arrayio.Slice(key+"_zeros", []int64{zeros}), arrayio.Slice(key+"_zeros_at", []int64{all.GetZerosAt()}))
	}
	return outputs
}

// checkRoom refuses to return more values than this machine can hold.
func (a Arrays) checkRoom(values float64) error {
	if a.Omit || 8*values <= float64(machine.Memory(0)) {
		return nil
	}
	return fmt.Errorf("the result takes %s, which is too much to hold in memory, to plot or to write as CSV; an npz file can take it",
		humanize.IBytes(uint64(min(8*values, 1<<63))))
}

// floatsOf copies a float32 or float64 array out of the session.
func floatsOf(ctx context.Context, s Session, a *pb.Array) ([]float64, error) {
	length := a.GetBlob().GetSize() / 8
	if a.GetType() == array.TypeOf[float32]() {
		length = a.GetBlob().GetSize() / 4
	}
	return series.Values(ctx, s, &pb.Series{Chunks: []*pb.Array{{Blob: a.GetBlob(), Type: a.GetType(), Shape: []int64{length}}}})
}

// symmetricOf copies a square array, which may be absent, out of the session.
func symmetricOf(ctx context.Context, s Session, a *pb.Array) (*mat.SymDense, error) {
	if a == nil {
		return nil, nil
	}
	values, err := floatsOf(ctx, s, a)
	return mat.NewSymDense(int(a.GetShape()[0]), values), err
}
