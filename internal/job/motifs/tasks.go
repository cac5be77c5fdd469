package motifs

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/motif"
	"github.com/connectome/connectome/internal/motif/stored"
	"github.com/connectome/connectome/internal/seed"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

var (
	estimateTask = job.DefineTask(1, estimate)
	countTask    = job.DefineTask(1, count)
	randomTask   = job.DefineTask(1, countRandom)
)

func prepare(ctx context.Context, blobs store.Reader, graph *pb.MotifGraph, size int32) (*motif.Network, error) {
	g, err := stored.Get(ctx, blobs, graph)
	if err != nil {
		return nil, err
	}
	return motif.Prepare(g, int(size))
}

func estimate(ctx context.Context, blobs store.Store, spec *pb.MotifEstimateTask) (*pb.MotifEstimate, error) {
	n, err := prepare(ctx, blobs, spec.GetGraph(), spec.GetSize())
	if err != nil {
		return nil, err
	}
	e, err := n.Estimate(ctx)
	if err == nil && spec.GetThorough() {
		var more float64
		more, err = n.ClassifyingSteps(ctx, e, spec.GetShuffled())
		e.Steps += more
	}
	return &pb.MotifEstimate{Subgraphs: e.Subgraphs, Steps: e.Steps, Sets: e.Sets}, err
}

func count(ctx context.Context, blobs store.Store, spec *pb.MotifCountTask) (*pb.MotifCounts, error) {
	n, err := prepare(ctx, blobs, spec.GetGraph(), spec.GetSize())
	if err != nil {
		return nil, err
	}
	classes, err := n.Census(ctx, motif.Scope{
		Part: int(spec.GetPart()), Parts: int(spec.GetParts()), Keep: spec.GetKeep(), Rand: seed.Rand(spec.GetSeed(), "sample", spec.GetPart()),
	})
	if err != nil {
		return nil, err
	}
	return putCounts(ctx, blobs, classes)
}

func putCounts(ctx context.Context, blobs store.Putter, classes []motif.Class) (*pb.MotifCounts, error) {
	values := make([]int64, 0, 2*len(classes))
	for _, class := range classes {
		values = append(values, int64(class.Code), int64(class.Count))
	}
	a, err := array.Put(ctx, blobs, values, len(classes), 2)
	return &pb.MotifCounts{Classes: a}, err
}

func getCounts(ctx context.Context, blobs store.Reader, counts *pb.MotifCounts) ([]motif.Class, error) {
	values, err := array.Get[int64](ctx, blobs, counts.GetClasses())
	classes := make([]motif.Class, len(values)/2)
	for i := range classes {
		classes[i] = motif.Class{Code: motif.Code(values[2*i]), Count: uint64(values[2*i+1])}
	}
	return classes, err
}

func countRandom(ctx context.Context, blobs store.Store, spec *pb.MotifRandomTask) (*pb.MotifMoments, error) {
	n, err := prepare(ctx, blobs, spec.GetGraph(), spec.GetSize())
	observed, countsErr := getCounts(ctx, blobs, spec.GetObserved())
	if err := errors.Join(err, countsErr); err != nil {
		return nil, err
	}
	var generators []*rand.Rand
	for network := spec.GetFirst(); network < spec.GetEnd(); network++ {
		generators = append(generators, seed.Rand(spec.GetSeed(), "random network", spec.GetLayered(), network))
	}
	e, err := n.Compare(ctx, observed, motif.Null{Layered: spec.GetLayered(), Sweeps: int(spec.GetSweeps()), Keep: spec.GetKeep()}, generators)
	if err != nil {
		return nil, err
	}
	moments, err := array.Put(ctx, blobs, slices.Concat(e.Mean, e.Squares, e.AtLeast), 3, len(observed))
	return &pb.MotifMoments{Ensemble: describe(e, spec.GetSweeps()), Moments: moments}, err
}

func describe(e *motif.Ensemble, sweeps int32) *pb.MotifEnsemble {
	return &pb.MotifEnsemble{Networks: int32(e.Networks), Sweeps: sweeps, Subgraphs: e.Subgraphs, SwapsTried: e.Swaps.Tried, SwapsMade: e.Swaps.Made}
}

func getEnsemble(ctx context.Context, blobs store.Reader, m *pb.MotifMoments) (*motif.Ensemble, error) {
	values, err := array.Get[float64](ctx, blobs, m.GetMoments())
	n, e := len(values)/3, m.GetEnsemble()
	return &motif.Ensemble{
		Networks: int(e.GetNetworks()), Subgraphs: e.GetSubgraphs(), Swaps: motif.Swaps{Tried: e.GetSwapsTried(), Made: e.GetSwapsMade()},
		Mean: values[:n], Squares: values[n : 2*n], AtLeast: values[2*n:],
	}, err
}
