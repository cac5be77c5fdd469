package analysis

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"

	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/series"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

const (
	// sampledRanks is how many values of a part a summary keeps: enough to draw it.
	sampledRanks = 400
	// maxThresholds is the most points of a Betti curve.
	maxThresholds = 10_000
)

// Topology is the job of the command topology.
var Topology = job.DefineJob(func(ctx context.Context, r job.Runner, spec *pb.TopologyJob) (*pb.TopologyResult, error) {
	thresholds := spec.GetThresholds()
	if len(thresholds) > maxThresholds || slices.ContainsFunc(thresholds, func(t float64) bool { return math.IsNaN(t - t) }) {
		return nil, fmt.Errorf("the thresholds must be finite, and at most %d", maxThresholds)
	}
	c, err := prepare(ctx, r, &pb.Comparison{Members: []*pb.Member{spec.GetMember()}})
	if err != nil {
		return nil, err
	}
	defer c.release()
	parts, err := c.set.Summarize(ctx, 0, sampledRanks, spec.GetValues() || spec.GetBetti())
	if err != nil {
		return nil, err
	}
	result := &pb.TopologyResult{Births: parts[0], Deaths: parts[1], Notes: c.set.Notes(0)}
	if result.Tree, err = c.set.Tree(ctx, 0); err != nil {
		return nil, err
	}
	if spec.GetBetti() {
		result.Betti, err = bettiCurves(ctx, r, parts[0], parts[1], thresholds)
	}
	if !spec.GetValues() {
		parts[0].Series, parts[1].Series = nil, nil
	}
	return result, err
})

func bettiCurves(ctx context.Context, r store.Reader, births, deaths *pb.Summary, thresholds []float64) ([]*pb.BettiNumbers, error) {
	if len(thresholds) == 0 {
		least := births.GetMin()
		if deaths.GetCount() > 0 {
			least = min(least, deaths.GetMin())
		}
		thresholds = floats.Span(make([]float64, 101), least, births.GetMax()) // the heaviest edge is always a birth
		thresholds[100] = births.GetMax()
	}
	treeEdges, err := countAbove(ctx, r, births.GetSeries(), thresholds)
	if err != nil {
		return nil, err
	}
	cycles, err := countAbove(ctx, r, deaths.GetSeries(), thresholds)
	curves := make([]*pb.BettiNumbers, len(thresholds))
	for i, t := range thresholds {
		curves[i] = &pb.BettiNumbers{Threshold: t, Components: 1 + births.GetCount() - treeEdges[i], Cycles: cycles[i]}
	}
	return curves, err
}

// countAbove returns how many of the ascending values exceed each threshold.
func countAbove(ctx context.Context, r store.Reader, values *pb.Series, thresholds []float64) ([]int64, error) {
	counts := make([]int64, len(thresholds))
	for i, t := range thresholds {
		if t < 0 {
			counts[i] = values.GetZeros()
		}
	}
	return counts, series.Walk(ctx, r, values, func(_ int64, block []float64) error {
		for i, t := range thresholds {
			counts[i] += int64(len(block) - sort.Search(len(block), func(at int) bool { return block[at] > t }))
		}
		return nil
	})
}
