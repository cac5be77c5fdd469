package topology

import (
	"github.com/connectome/connectome/internal/job/graphs"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

func spanMessage[N int | int64](start, end N) *pb.Span {
	return &pb.Span{Start: int64(start), End: int64(end)}
}

// cut returns the fewest equal spans of [start, end) that are no longer than limit.
func cut[N int | int64](start, end, limit N) (spans []graphs.Span) {
	count := (end - start + limit - 1) / limit
	for i := N(0); i < count; i++ {
		length, longer := (end-start)/count, (end-start)%count
		first := start + i*length + min(i, longer)
		if i < longer {
			length++
		}
		spans = append(spans, graphs.Span{Start: int(first), End: int(first + length)})
	}
	return spans
}

// sumSpans cuts a sum over count ranks. The cuts are part of its bits, so they depend on nothing else.
// Each span seeks in every run, which costs a durable store about a megabyte of reading, so they are few.
func sumSpans(count int64) []graphs.Span {
	const minLength, maxSpans = 1 << 20, 64
	return cut(0, count, max(minLength, (count+maxSpans-1)/maxSpans))
}
