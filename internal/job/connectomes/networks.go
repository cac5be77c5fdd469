package connectomes

import (
	"context"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/seed"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

type network struct {
	name     string
	strategy *strategy
	// class is the one that the network is shown, if each has its own networks. Those of class 0 serve Study 1 too.
	class       int
	task        *pb.ClassifierTask
	checkpoints []*pb.ClassifierCheckpoint
}

func (n *network) at(epochs int32) *pb.ClassifierCheckpoint {
	return n.checkpoints[slices.Index(n.task.GetEpochs(), epochs)]
}

func (n *network) final() *pb.ClassifierCheckpoint { return n.at(n.strategy.epochs) }

// networksOf lists a strategy's networks. Their seeds do not depend on how many there are.
func (p *protocol) networksOf(s *strategy) (networks []*network) {
	sets := 1
	if p.spec.GetSeparateNetworks() && p.has(pb.Study_STUDY_CLASSES) {
		sets = len(p.data.classes)
	}
	for class := range sets {
		for i := range int(p.spec.GetNetworks()) {
			t := proto.CloneOf(s.chosen)
			t.Train, t.Test, t.Seed = p.data.train, p.data.test, seed.Derive(p.spec.GetSeed(), "network", s.name, class, i)
			if t.Epochs = []int32{s.epochs}; class == 0 {
				t.Epochs = slices.Compact(slices.Sorted(slices.Values(append(t.Epochs, p.spec.GetSnapshots()...))))
			}
			networks = append(networks, &network{name: fmt.Sprintf("%s network %d", s.name, len(networks)+1), strategy: s, class: class, task: t})
		}
	}
	return networks
}

func (p *protocol) train(ctx context.Context, r job.Runner) error {
	var all []*network
	var tasks []job.Task[*pb.ClassifierTask]
	for _, s := range p.strategies {
		s.networks = p.networksOf(s)
		for _, n := range s.networks {
			all, tasks = append(all, n), append(tasks, job.Task[*pb.ClassifierTask]{Name: n.name, Spec: n.task, Memory: trainingMemory(n.task)})
		}
	}
	results, err := trainTask.Run(ctx, r, "training", tasks)
	for i, result := range results {
		all[i].checkpoints = result.GetCheckpoints()
	}
	return err
}

// accuracies are those of the networks that have a checkpoint after that many epochs.
func (s *strategy) accuracies(epochs int32) (accuracies []float64) {
	for _, n := range s.networks {
		if slices.Contains(n.task.GetEpochs(), epochs) {
			accuracies = append(accuracies, n.at(epochs).GetAccuracy())
		}
	}
	return accuracies
}
