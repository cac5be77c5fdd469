package analysis

import (
	"context"
	"fmt"
	"math"

	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/job/baseline"
	"github.com/connectome/connectome/internal/series"
	"github.com/connectome/connectome/internal/store"
	"github.com/connectome/connectome/internal/word"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// Barycenter is the job of the command barycenter.
var Barycenter = job.DefineJob(func(ctx context.Context, r job.Runner, spec *pb.BarycenterJob) (*pb.BarycenterResult, error) {
	if method := spec.GetComparison().GetMethod(); baseline.Is(method) {
		return nil, fmt.Errorf("the method %s has no barycenter; `cluster -k 1` names the most central member", word.Of(method))
	}
	c, err := prepare(ctx, r, spec.GetComparison())
	if err != nil {
		return nil, err
	}
	defer c.release()
	all := make([]int, len(c.GetMembers()))
	for i := range all {
		all[i] = i
	}
	parts, err := c.barycenter(ctx, all)
	return &pb.BarycenterResult{Parts: parts, Notes: c.notes()}, err
})

func (c comparison) barycenter(ctx context.Context, items []int) ([]*pb.BarycenterPart, error) {
	bands, err := c.set.Barycenter(ctx, items)
	if err != nil {
		return nil, err
	}
	parts := make([]*pb.BarycenterPart, len(bands))
	for i, band := range bands {
		if parts[i], err = DescribeBand(ctx, c.runner, band); err != nil {
			return nil, err
		}
	}
	return parts, nil
}

// DescribeBand sums up a band, and samples enough of its ranks to draw it.
func DescribeBand(ctx context.Context, r store.Reader, band *pb.Band) (part *pb.BarycenterPart, err error) {
	describe := func(values *pb.Series) (s *pb.Summary) {
		if err == nil {
			s, err = summarize(ctx, r, values)
		}
		return s
	}
	part = &pb.BarycenterPart{Band: band, Mean: describe(band.GetMean()), Std: describe(band.GetStd())}
	if band.GetEnds() != nil {
		part.Quantiles = describe(band.GetEnds()).GetValues()
		return part, err
	}
	for _, rank := range part.GetMean().GetRanks() {
		part.Quantiles = append(part.Quantiles, float64(rank+1)/float64(part.GetMean().GetCount()))
	}
	return part, err
}

// summarize describes values in any order.
func summarize(ctx context.Context, r store.Reader, values *pb.Series) (*pb.Summary, error) {
	s := &pb.Summary{Count: series.Len(values)}
	if s.GetCount() > 0 && values.GetZeros() == 0 {
		s.Min, s.Max = math.Inf(1), math.Inf(-1)
	}
	samples := min(s.GetCount(), sampledRanks)
	for i := range samples {
		s.Ranks = append(s.Ranks, int64(math.Round(float64(i)/float64(max(1, samples-1))*float64(s.GetCount()-1))))
	}
	s.Values = make([]float64, samples)
	err := series.Walk(ctx, r, values, func(start int64, block []float64) error {
		for _, v := range block { // one by one, so that the sum does not depend on the chunks
			s.Sum, s.Min, s.Max = s.Sum+v, min(s.Min, v), max(s.Max, v)
		}
		for i, rank := range s.GetRanks() {
			if rank >= start && rank-start < int64(len(block)) {
				s.Values[i] = block[rank-start]
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return s, checkFinite([]float64{s.GetSum()})
}
