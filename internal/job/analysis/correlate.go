package analysis

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/dustin/go-humanize"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/job/graphs"
	"github.com/connectome/connectome/internal/kernel"
	"github.com/connectome/connectome/internal/raw"
	"github.com/connectome/connectome/internal/scratch"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// Correlate is the job of the command correlate.
var Correlate = job.DefineJob(func(ctx context.Context, r job.Runner, spec *pb.CorrelateJob) (*pb.CorrelateResult, error) {
	spill, err := planCorrelate(spec.GetMembers(), r.Capacity())
	if err != nil {
		return nil, err
	}
	type place struct{ member, row, column int }
	var places []place
	var tasks []job.Task[*pb.CorrelateTask]
	result := &pb.CorrelateResult{Notes: make([]*pb.GraphNotes, len(spec.GetMembers()))}
	for member, m := range spec.GetMembers() {
		bands, matrix := bandsOf(m.GetGraph(), len(spec.GetMembers()), r.Capacity()), &pb.TiledMatrix{}
		for row := range bands {
			matrix.Bands = append(matrix.Bands, &pb.TiledMatrix_Band{Tiles: make([]*pb.Array, len(bands))})
			for column := len(bands) - 1; column >= row; column-- { // the diagonal is half the work, so it comes last
				task := &pb.CorrelateTask{Graph: m.GetGraph(), Rows: bands[row], Columns: bands[column], Spill: spill}
				memory := correlateMemory(m.GetGraph(), int64(len(bands)))
				tasks = append(tasks, job.Task[*pb.CorrelateTask]{Name: m.GetName(), Spec: task, Memory: memory})
				places = append(places, place{member, row, column})
			}
		}
		result.Connectomes = append(result.Connectomes, matrix)
	}
	tiles, err := correlateTask.Run(ctx, r, "correlating", tasks)
	for i, t := range tiles {
		at := places[i]
		bands := result.GetConnectomes()[at.member].GetBands()
		bands[at.row].Tiles[at.column], bands[at.column].Tiles[at.row] = t.GetTile(), t.GetMirror()
		result.Notes[at.member] = graphs.JoinNotes(result.GetNotes()[at.member], t.GetNotes())
	}
	return result, err
})

// planCorrelate checks the members, and reports whether their connectomes must stay out of memory.
func planCorrelate(members []*pb.Member, room job.Capacity) (spill bool, err error) {
	var bytes float64
	for _, m := range members {
		g := m.GetGraph()
		if err := graphs.Validate(g); err != nil {
			return false, fmt.Errorf("%s: %w", m.GetName(), err)
		}
		if g.GetActivations() == nil {
			return false, fmt.Errorf("%s is a graph already, and not activations", m.GetName())
		}
		bytes += float64(g.GetNodes()) * float64(g.GetNodes()*graphs.WeightSize(g))
	}
	spill = room.Resident && bytes > float64(room.Memory/4)
	if (spill || !room.Resident) && bytes > float64(room.Disk) {
		return false, fmt.Errorf("the connectomes take %s, and the disk has %s free", humanize.IBytes(uint64(min(bytes, 1<<63))), humanize.IBytes(uint64(room.Disk)))
	}
	return spill, nil
}

// bandsOf cuts one member's neurons so that tiles fit in a slot's memory, and keep the slots busy if they are worth a
// task each. No weight depends on the cuts.
func bandsOf(g *pb.Graph, members int, room job.Capacity) []*pb.Span {
	const narrowest, widest, leastProducts = 64, 4096, 3e8
	n, count := g.GetNodes(), int64(1)
	if graphs.Tiles(g) {
		count = (n + widest - 1) / widest
		for ; n/count > 2*narrowest; count++ {
			side := float64(n / count)
			idle := count*count*int64(members) < int64(room.Slots) && side*side*float64(graphs.Samples(g)) > leastProducts
			if !idle && correlateMemory(g, count) <= room.SlotMemory/2 {
				break
			}
		}
	}
	bands := make([]*pb.Span, count)
	for i := range count {
		bands[i] = &pb.Span{Start: n * i / count, End: n * (i + 1) / count}
	}
	return bands
}

func correlateMemory(g *pb.Graph, bands int64) int64 {
	if bands == 1 {
		return wholeMemory(g, graphs.WeightSize(g))
	}
	side := (g.GetNodes() + bands - 1) / bands
	return graphs.TileMemory(g, side, side, false) + side*side*graphs.WeightSize(g)
}

var correlateTask = job.DefineTask(1, func(ctx context.Context, blobs store.Store, spec *pb.CorrelateTask) (*pb.Correlations, error) {
	if spec.GetGraph().GetActivations() == nil {
		return nil, errors.New("there are no activations")
	}
	if graphs.IsFloat32(spec.GetGraph()) {
		return correlateTile[float32](ctx, blobs, spec)
	}
	return correlateTile[float64](ctx, blobs, spec)
})

func correlateTile[T kernel.Float](ctx context.Context, blobs store.Store, spec *pb.CorrelateTask) (*pb.Correlations, error) {
	rows, columns := graphs.SpanOf(spec.GetRows()), graphs.SpanOf(spec.GetColumns())
	tile := kernel.MatrixOf(scratch.New[T](rows.Len()*columns.Len()), rows.Len(), columns.Len())
	notes, err := graphs.Correlations(ctx, blobs, spec.GetGraph(), rows, columns, tile)
	if err != nil {
		return nil, err
	}
	result := &pb.Correlations{Notes: notes}
	if result.Tile, err = putMatrix(ctx, blobs, tile, spec.GetSpill()); err != nil || rows == columns {
		result.Mirror = result.GetTile()
		return result, err
	}
	mirror := kernel.MatrixOf(scratch.New[T](len(tile.Data)), tile.Cols, tile.Rows)
	kernel.Transpose(mirror, tile)
	result.Mirror, err = putMatrix(ctx, blobs, mirror, spec.GetSpill())
	return result, err
}

func putMatrix[T kernel.Float](ctx context.Context, blobs store.Store, m kernel.Matrix[T], spill bool) (*pb.Array, error) {
	if !spill {
		return array.Put(ctx, blobs, m.Data, m.Rows, m.Cols)
	}
	blob, err := store.Fill(ctx, blobs, func(w io.Writer) error {
		_, err := w.Write(raw.Bytes(m.Data))
		return err
	})
	return array.Of[T](blob, m.Rows, m.Cols), err
}
