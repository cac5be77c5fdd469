package topology

import (
	"bufio"
	"context"
	"io"
	"math"
	"math/bits"
	"slices"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/kernel"
	"github.com/connectome/connectome/internal/raw"
	"github.com/connectome/connectome/internal/scratch"
	"github.com/connectome/connectome/internal/store"
	"github.com/connectome/connectome/internal/wasserstein"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// Summarize describes each part of one member, with the values at up to samples ranks.
// keep asks for all the values too, in the member's precision.
func (s *Set) Summarize(ctx context.Context, member, samples int, keep bool) ([]*pb.Summary, error) {
	s = s.Subset([]int{member})
	m := s.members[0]
	var bytes float64
	for _, q := range m.sequences {
		bytes += float64(keptSize(q, q.GetCount()-q.GetZeros(), keep))
	}
	spill, err := s.placeOutput(bytes)
	if err != nil {
		return nil, err
	}
	var b batch[*pb.SummaryTask, *pb.Summary]
	summaries := make([]*pb.Summary, len(s.parts))
	for index, q := range m.sequences {
		summaries[index] = addSummary(&b, m.name, q, samples, keep, spill)
		summaries[index].Name = s.parts[index].name
	}
	return summaries, b.run(ctx, s.runner, summaryTask, "summing")
}

func keptSize(q *pb.Sequence, count int64, keep bool) int64 {
	switch {
	case !keep:
		return 0
	case q.GetType() == pb.ElementType_ELEMENT_TYPE_FLOAT32:
		return 4 * count
	default:
		return 8 * count
	}
}

// evenRanks returns up to samples ranks of count, the first and the last among them.
func evenRanks(count int64, samples int) []int64 {
	ranks := make([]int64, min(count, int64(max(samples, 0))))
	for i := 1; i < len(ranks); i++ {
		high, low := bits.Mul64(uint64(i), uint64(count-1))
		rank, _ := bits.Div64(high, low, uint64(len(ranks)-1))
		ranks[i] = int64(rank)
	}
	return ranks
}

// addSummary adds the tasks that fill the summary that it returns.
func addSummary(b *batch[*pb.SummaryTask, *pb.Summary], name string, q *pb.Sequence, samples int, keep, spill bool) *pb.Summary {
	summary := &pb.Summary{Count: q.GetCount(), Ranks: evenRanks(q.GetCount(), samples)}
	summary.Values = make([]float64, len(summary.GetRanks()))
	if q.GetZeros() == 0 && q.GetCount() > 0 {
		summary.Min, summary.Max = math.Inf(1), math.Inf(-1)
	}
	shape := shapeOf(q)
	if keep {
		summary.Series = &pb.Series{Zeros: shape.Zeros, ZerosAt: shape.ZerosAt}
	}
	for _, span := range sumSpans(q.GetCount()) {
		start, end := int64(span.Start), int64(span.End)
		listed := listedIn(shape, start, end)
		if listed == 0 {
			continue
		}
		first, _ := slices.BinarySearch(summary.GetRanks(), start)
		last, _ := slices.BinarySearch(summary.GetRanks(), end)
		spec := &pb.SummaryTask{Sequence: q, Ranks: spanMessage(start, end), Samples: summary.GetRanks()[first:last], Keep: keep, Spill: spill}
		b.add(name, spec, readerMemory(q)+keptSize(q, listed, keep && !spill), func(result *pb.Summary) error {
			summary.Sum += result.GetSum()
			summary.Min, summary.Max = min(summary.GetMin(), result.GetMin()), max(summary.GetMax(), result.GetMax())
			copy(summary.GetValues()[first:], result.GetValues())
			if keep {
				summary.Series.Chunks = append(summary.Series.Chunks, result.GetSeries().GetChunks()...)
			}
			return nil
		})
	}
	return summary
}

// listedIn returns how many of the ranks [start, end) are not declared zeros.
func listedIn(s wasserstein.Shape, start, end int64) int64 {
	return end - start - max(min(end, s.ZerosAt+s.Zeros)-max(start, s.ZerosAt), 0)
}

var summaryTask = job.DefineTask(1, func(ctx context.Context, s store.Store, spec *pb.SummaryTask) (*pb.Summary, error) {
	if spec.GetSequence().GetType() == pb.ElementType_ELEMENT_TYPE_FLOAT32 {
		return runSummary[float32](ctx, s, spec)
	}
	return runSummary[float64](ctx, s, spec)
})

func runSummary[T kernel.Float](ctx context.Context, s store.Store, spec *pb.SummaryTask) (*pb.Summary, error) {
	q, start, end := sequencesOf(ctx, s, spec.GetSequence())[0], spec.GetRanks().GetStart(), spec.GetRanks().GetEnd()
	samples := spec.GetSamples()
	result := &pb.Summary{Min: math.Inf(1), Max: math.Inf(-1), Values: make([]float64, len(samples))}
	var kept []T
	// scan calls flush whenever it has added to kept.
	scan := func(flush func() error) error {
		next := 0
		return wasserstein.Scan(ctx, q, start, end, func(rank int64, values []float64) error {
			m := kernel.MomentsOf(values, 0, 1)
			result.Sum += m.Sum
			result.Min, result.Max = min(result.GetMin(), m.Least), max(result.GetMax(), m.Greatest)
			for ; next < len(samples) && samples[next] < rank+int64(len(values)); next++ {
				if samples[next] >= rank {
					result.Values[next] = values[samples[next]-rank]
				}
			}
			if !spec.GetKeep() {
				return nil
			}
			within := func(r int64) int64 { return min(max(r-rank, 0), int64(len(values))) }
			kept = appendNarrowed(appendNarrowed(kept, values[:within(q.ZerosAt)]), values[within(q.ZerosAt+q.Zeros):])
			return flush()
		})
	}

	count := int(listedIn(q.Shape, start, end))
	var blob *pb.Blob
	var err error
	switch {
	case !spec.GetKeep():
		return result, scan(nil)
	case spec.GetSpill():
		blob, err = store.Fill(ctx, s, func(w io.Writer) error {
			out := bufio.NewWriterSize(w, store.BlockSize)
			if err := scan(func() error {
				_, err := out.Write(raw.Bytes(kept))
				kept = kept[:0]
				return err
			}); err != nil {
				return err
			}
			return out.Flush()
		})
	default:
		kept = scratch.New[T](count)[:0]
		if err = scan(func() error { return nil }); err == nil {
			blob, err = s.Put(ctx, raw.Bytes(kept))
		}
	}
	result.Series = &pb.Series{Chunks: []*pb.Array{array.Of[T](blob, count)}}
	return result, err
}

// appendNarrowed appends values that were widened from T.
func appendNarrowed[T kernel.Float](dst []T, values []float64) []T {
	dst = slices.Grow(dst, len(values))
	tail := dst[len(dst):][:len(values)]
	for i, v := range values {
		tail[i] = T(v)
	}
	return dst[:len(dst)+len(values)]
}
