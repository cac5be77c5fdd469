package connectomes

import (
	"context"
	"fmt"
	"slices"

	"github.com/connectome/connectome/internal/job"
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

// items returns the members that have a label.
func (s *study) items(label int) (items []int) {
	for i, l := range s.labels {
		if l == label {
			items = append(items, i)
		}
	}
	return items
}
