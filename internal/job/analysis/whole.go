package analysis

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/job/graphs"
	"github.com/connectome/connectome/internal/kernel"
	"github.com/connectome/connectome/internal/mixing"
	"github.com/connectome/connectome/internal/scratch"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// wholeMemory returns the bytes to read a valid graph whole, and to keep some more for each cell of its matrix.
func wholeMemory(g *pb.Graph, perCell int64) int64 {
	n := min(g.GetNodes(), 1<<27) // beyond any machine, but short of an overflow
	return graphs.Memory(g) + perCell*n*n
}

func checkMemory(r job.Runner, what string, bytes int64) error {
	if budget := r.Capacity().Memory; bytes > budget {
		return fmt.Errorf("%s needs %s of memory, and the budget (--memory) is %s", what, humanize.IBytes(uint64(bytes)), humanize.IBytes(uint64(budget)))
	}
	return nil
}

// vectorsOf decomposes valid members, each in one task. The caller must release the values.
func vectorsOf(ctx context.Context, r job.Runner, members ...*pb.Member) ([]*pb.GraphVector, error) {
	tasks := make([]job.Task[*pb.GraphVectorTask], len(members))
	for i, m := range members {
		tasks[i] = job.Task[*pb.GraphVectorTask]{Name: m.GetName(), Spec: &pb.GraphVectorTask{Graph: m.GetGraph()}, Memory: wholeMemory(m.GetGraph(), 24)}
	}
	return vectorTask.Run(ctx, r, "decomposing", tasks)
}

var vectorTask = job.DefineTask(1, func(ctx context.Context, blobs store.Store, spec *pb.GraphVectorTask) (*pb.GraphVector, error) {
	weights, notes, err := graphs.Condensed[float64](ctx, blobs, spec.GetGraph())
	if err != nil {
		return nil, err
	}
	values, err := array.Put(ctx, blobs, []float64(mixing.VectorOf(weights, int(spec.GetGraph().GetNodes()))))
	return &pb.GraphVector{Values: values, Notes: notes}, err
})

// putSquare stores the symmetric matrix that has the weights above its diagonal.
func putSquare(ctx context.Context, blobs store.Putter, weights []float64, nodes int) (*pb.Array, error) {
	square := scratch.New[float64](nodes * nodes)
	kernel.Expand(kernel.MatrixOf(square, nodes, nodes), weights)
	return array.Put(ctx, blobs, square, nodes, nodes)
}
