package motifs

import (
	"context"
	"errors"
	"slices"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/job/local"
	"github.com/connectome/connectome/internal/motif"
	"github.com/connectome/connectome/internal/motif/stored"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

var profileTask = job.DefineTask(4, takeProfile)

// snapshots has the matrices of one network before training, and after training on each data set.
type snapshots [][]motif.Matrix

func getSnapshots(ctx context.Context, blobs store.Reader, s *pb.MotifSnapshots) (snapshots, error) {
	weights, err := array.Get[float32](ctx, blobs, s.GetWeights())
	if err != nil {
		return nil, err
	}
	all, widths := make(snapshots, s.GetWeights().GetShape()[0]), s.GetWidths()
	for i := range all {
		for layer, outputs := range widths[1:] {
			m := motif.Matrix{Outputs: int(outputs), Inputs: int(widths[layer])}
			for _, w := range weights[:m.Outputs*m.Inputs] {
				m.Weights = append(m.Weights, float64(w))
			}
			all[i], weights = append(all[i], m), weights[len(m.Weights):]
		}
	}
	return all, nil
}

// rules returns the paper's rule, whose cuts all snapshots share, or those that give one snapshot the density asked for.
func (s snapshots) rules(snapshot int, c *pb.MotifCensusSettings) ([]motif.Rule, error) {
	if c.GetDensity() == 0 {
		return motif.RulesFor(s[0], slices.Concat(s[1:]...), 0)
	}
	return motif.RulesFor(s[snapshot], nil, c.GetDensity())
}

func (s snapshots) graph(snapshot int, c *pb.MotifCensusSettings) (motif.Graph, error) {
	rules, err := s.rules(snapshot, c)
	if err != nil {
		return motif.Graph{}, err
	}
	g := motif.FromWeights(s[snapshot], rules...)
	if c.GetUncoloured() {
		g.DropColours()
	}
	return g, nil
}

// censusOf returns the job that takes a snapshot's census, with its graph in into.
func censusOf(ctx context.Context, blobs store.Reader, into store.Putter, spec *pb.MotifProfileTask) (*pb.MotifsJob, error) {
	all, err := getSnapshots(ctx, blobs, spec.GetSnapshots())
	if err != nil {
		return nil, err
	}
	c := spec.GetCensus()
	g, err := all.graph(int(spec.GetSnapshot()), c)
	if err != nil {
		return nil, err
	}
	graph, err := stored.Put(ctx, into, g)
	return &pb.MotifsJob{
		Graph: graph, Size: spec.GetSize(), Random: c.GetRandom(), Seed: spec.GetSeed(), Sweeps: c.GetSweeps(), Sample: c.GetSample(), Force: c.GetForce(),
	}, err
}

// takeProfile runs a census as a job of its own, on this task's one core. An experiment has hundreds of small ones, and
// would otherwise store three numbers for each class and each batch of random networks.
func takeProfile(ctx context.Context, blobs store.Store, spec *pb.MotifProfileTask) (census *pb.MotifCensus, err error) {
	r, err := local.New(local.Options{Threads: 1})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	inner, err := censusOf(ctx, blobs, r, spec)
	if err != nil {
		return nil, err
	}
	if census, err = takeCensus(ctx, r, inner, !spec.GetCensus().GetUncoloured()); err != nil {
		return nil, err
	}
	census.Classes = nil
	return census, nil
}
