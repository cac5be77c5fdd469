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

// A study is a set of labelled connectomes, and how well they cluster.
type study struct {
	kind pb.Study
	// group is everyStrategy, or the strategy whose classes are studied.
	group string
	// snapshot is the epoch at which the connectomes are taken, or nil for the end of training.
	snapshot *int32
	// labels number each member's strategy or class, among names.
	members []*pb.Member
	labels  []int
	names   []string
	sources []source

	findings []finding
}

// A source is a network, and the classes of which it gives a connectome each. With none it gives one of them all.
type source struct {
	network *network
	classes []int32
}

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

func (s *study) String() string {
	if s.snapshot != nil {
		return fmt.Sprint("epoch ", *s.snapshot)
	} else if s.kind == pb.Study_STUDY_CLASSES {
		return "study 2, " + s.group
	}
	return "study 1"
}

// layOutStudies needs each strategy's networks, trained or not.
func (p *protocol) layOutStudies() {
	if p.has(pb.Study_STUDY_STRATEGIES) {
		p.studies = append(p.studies, p.strategiesStudy(nil))
	}
	if p.has(pb.Study_STUDY_CLASSES) {
		for _, s := range p.strategies {
			p.studies = append(p.studies, p.classesStudy(s))
		}
	}
	for _, epoch := range p.spec.GetSnapshots() {
		p.snapshots = append(p.snapshots, p.strategiesStudy(&epoch))
	}
}

func (p *protocol) strategiesStudy(snapshot *int32) *study {
	s := &study{kind: pb.Study_STUDY_STRATEGIES, group: everyStrategy, snapshot: snapshot, names: strategyNames(p.spec)}
	for label, strategy := range p.strategies {
		for _, n := range strategy.networks[:p.spec.GetNetworks()] {
			s.sources, s.members, s.labels = append(s.sources, source{network: n}), append(s.members, &pb.Member{Name: n.name}), append(s.labels, label)
		}
	}
	return s
}

func (p *protocol) classesStudy(strategy *strategy) *study {
	s := &study{kind: pb.Study_STUDY_CLASSES, group: strategy.name, names: p.data.classes}
	for _, n := range strategy.networks {
		shown := source{network: n}
		for class, name := range p.data.classes {
			if !p.spec.GetSeparateNetworks() || class == n.class {
				shown.classes = append(shown.classes, int32(class))
				s.members, s.labels = append(s.members, &pb.Member{Name: n.name + ", " + name}), append(s.labels, class)
			}
		}
		s.sources = append(s.sources, shown)
	}
	return s
}

func (p *protocol) takeConnectomes(ctx context.Context, r job.Runner) error {
	p.layOutStudies()
	var tasks []job.Task[*pb.ConnectomesTask]
	var members []*pb.Member
	for _, s := range slices.Concat(p.studies, p.snapshots) {
		members = append(members, s.members...)
		for _, from := range s.sources {
			checkpoint := from.network.final()
			if s.snapshot != nil {
				checkpoint = from.network.at(*s.snapshot)
			}
			t := &pb.ConnectomesTask{
				Classifier: from.network.task.GetClassifier(), State: checkpoint.GetState(), Functional: p.data.functional,
				Classes: from.classes, ChannelsAsNeurons: p.spec.GetNetwork().GetChannelsAsNeurons(),
			}
			tasks = append(tasks, job.Task[*pb.ConnectomesTask]{Name: from.network.name, Spec: t, Memory: connectomesMemory(t)})
		}
	}
	results, err := connectomesTask.Run(ctx, r, "connectomes", tasks)
	for _, result := range results {
		for _, graph := range result.GetGraphs() {
			members[0].Graph, members = graph, members[1:]
		}
	}
	return err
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

// items returns the members that have a label.
func (s *study) items(label int) (items []int) {
	for i, l := range s.labels {
		if l == label {
			items = append(items, i)
		}
	}
	return items
}
