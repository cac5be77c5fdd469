package connectomes

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/stat"

	"github.com/connectome/connectome/internal/clustering"
	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/job/analysis"
	"github.com/connectome/connectome/internal/seed"
	"github.com/connectome/connectome/internal/word"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// A finding is a row of results.json's purity.
type finding struct {
	Study  string  `json:"study"`
	Group  string  `json:"group"`
	Method string  `json:"method"`
	Mean   float64 `json:"mean"`
	Std    float64 `json:"std"`
	// Best is the purity of the trial with the least inertia, whose clusters these are.
	Best     float64 `json:"best"`
	clusters []int
}

// openStudies run at once, so that one's reductions leave no worker idle.
const openStudies = 8

func (p *protocol) cluster(ctx context.Context, r job.Runner) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(openStudies)
	for _, s := range slices.Concat(p.studies, p.snapshots) {
		if len(s.names) < 2 { // a snapshot of one strategy
			continue
		}
		group.Go(func() (err error) {
			defer job.Recover(&err)
			for _, method := range p.spec.GetMethods() {
				if err := p.clusterBy(ctx, job.Within(r, fmt.Sprintf("%v, %s", s, word.Of(method))), s, method); err != nil {
					return fmt.Errorf("%v, %s: %w", s, word.Of(method), err)
				}
			}
			return nil
		})
	}
	return group.Wait()
}

// clusterBy adds the findings of one method: on all the members, and in Study 1 on each strategy beside the control.
func (p *protocol) clusterBy(ctx context.Context, r job.Runner, s *study, method pb.Method) error {
	space, err := analysis.Space(ctx, r, s.members, method, nil)
	if err != nil {
		return err
	}
	add := func(group string, space clustering.Space, labels []int, k int) error {
		// A method that cannot tell connectomes apart, as when a small network has no cycles, gets fewer clusters and a low purity.
		k = min(k, space.Distinct())
		trials, err := analysis.Trials(ctx, r, space, k, int(p.spec.GetTrials()), seed.Derive(p.spec.GetSeed(), "trials"))
		if err != nil {
			return err
		}
		purities := make([]float64, len(trials))
		for i, trial := range trials {
			purities[i] = clustering.Purity(trial.Assignments, labels)
		}
		best := clustering.Best(trials)
		f := finding{Study: word.Of(s.kind), Group: group, Method: word.Of(method), Best: purities[best], clusters: trials[best].Assignments}
		f.Mean, f.Std = stat.PopMeanStdDev(purities, nil)
		s.findings = append(s.findings, f)
		return nil
	}
	if err := add(s.group, space, s.labels, len(s.names)); err != nil || s.kind != pb.Study_STUDY_STRATEGIES || s.names[0] != control {
		return err
	}
	for label := 1; label < len(s.names); label++ {
		pair := slices.Concat(s.items(0), s.items(label))
		if err := add(s.names[label], space.Subset(pair), clustering.Pick(s.labels, pair), 2); err != nil {
			return err
		}
	}
	return nil
}
