package topology

import (
	"context"
	"slices"

	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/job/graphs"
	"github.com/connectome/connectome/internal/store"
	"github.com/connectome/connectome/internal/wasserstein"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// Barycenter returns the mean of the given members, of which there is at least one, with a band for each part.
func (s *Set) Barycenter(ctx context.Context, items []int) ([]*pb.Band, error) {
	s = s.Subset(items)
	var b batch[*pb.AverageTask, *pb.Band]
	var bands []*pb.Band
	var bytes float64
	for index, part := range s.parts {
		band := &pb.Band{Name: part.name, Mean: &pb.Series{}, Std: &pb.Series{}}
		bands = append(bands, band)
		bytes += s.addAverages(&b, index, band)
	}
	spill, err := s.placeOutput(bytes)
	if err != nil {
		return nil, err
	}
	for _, t := range b.tasks {
		t.Spec.Spill = spill
	}
	return bands, b.run(ctx, s.runner, averageTask, "averaging")
}

// addAverages adds the tasks that fill one part's band, and returns the bytes that it will take.
func (s *Set) addAverages(b *batch[*pb.AverageTask, *pb.Band], index int, band *pb.Band) (bytes float64) {
	// Each task seeks in each member anew, so it takes as many ranks as it can while the slots stay busy.
	const maxLength = 1 << 24
	minLength := int64(min(max(1<<21/s.Len(), 1<<13), 1<<16)) // among many members, fewer ranks are worth a task
	sequences, shapes := make([]*pb.Sequence, s.Len()), s.shapes(index)
	var reader int64
	for i, m := range s.members {
		sequences[i], reader = m.sequences[index], max(reader, readerMemory(m.sequences[index]))
	}
	count, arrays := shapes[0].Count, 2.0
	zerosStart, zerosEnd := wasserstein.CommonZeros(shapes)
	cells := count - (zerosEnd - zerosStart)
	if wasserstein.Even(shapes) {
		band.Mean.ZerosAt, band.Mean.Zeros = zerosStart, zerosEnd-zerosStart
		band.Std.ZerosAt, band.Std.Zeros = zerosStart, zerosEnd-zerosStart
	} else {
		band.Ends, arrays, cells = &pb.Series{}, 3, 0
		for i, shape := range shapes {
			if slices.Index(shapes, shape) == i {
				cells += shape.Count - shape.Zeros + 1
			}
		}
	}
	c := s.runner.Capacity()
	length := min(max(cells/int64(c.Slots)+1, minLength), maxLength, max(taskMemory(c, s.resident)/2/wasserstein.AverageMemory, 1024))
	spans := slices.Concat(cut(0, zerosStart, length), cut(zerosEnd, count, length))
	if band.Ends != nil {
		spans = cutCells(shapes, length)
	}
	for _, span := range spans {
		spec := &pb.AverageTask{Members: sequences, Ranks: spanMessage(span.Start, span.End)}
		b.add(groupName(s.members[0].name, s.Len()), spec, reader+min(length, cells)*wasserstein.AverageMemory, func(result *pb.Band) error {
			band.Mean.Chunks = append(band.Mean.Chunks, result.GetMean().GetChunks()...)
			band.Std.Chunks = append(band.Std.Chunks, result.GetStd().GetChunks()...)
			if band.Ends != nil {
				band.Ends.Chunks = append(band.Ends.Chunks, result.GetEnds().GetChunks()...)
			}
			return nil
		})
	}
	return 8 * arrays * float64(cells)
}

// cutCells returns spans of the first shape's ranks that hold about length cells each, where the counts differ.
// Its declared zeros are one step, and a cut among them would add a cell, so they stay together.
func cutCells(shapes []wasserstein.Shape, length int64) []graphs.Span {
	first := shapes[0]
	var density float64 // the most cells in one rank of the first shape
	for i, shape := range shapes {
		if slices.Index(shapes, shape) == i {
			density += float64(shape.Count) / float64(first.Count)
		}
	}
	ranks := max(int64(float64(length)/density), 1)
	zerosEnd := first.ZerosAt + first.Zeros
	return slices.Concat(cut(0, first.ZerosAt, ranks), cut(first.ZerosAt, zerosEnd, first.Count), cut(zerosEnd, first.Count, ranks))
}

var averageTask = job.DefineTask(1, func(ctx context.Context, s store.Store, spec *pb.AverageTask) (*pb.Band, error) {
	band, err := wasserstein.Average(ctx, sequencesOf(ctx, s, spec.GetMembers()...), spec.GetRanks().GetStart(), spec.GetRanks().GetEnd())
	series := func(values []float64) *pb.Series {
		if err != nil || values == nil {
			return nil
		}
		var chunk *pb.Array
		chunk, err = putVector(ctx, s, values, spec.GetSpill())
		return &pb.Series{Chunks: []*pb.Array{chunk}}
	}
	result := &pb.Band{Mean: series(band.Mean), Std: series(band.Std), Ends: series(band.Ends)}
	return result, err
})
