// Package runtimes is the job that measures one point of the runtime experiment.
package runtimes

import (
	"context"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/job/analysis"
	"github.com/connectome/connectome/internal/job/baseline"
	"github.com/connectome/connectome/internal/job/graphs"
	"github.com/connectome/connectome/internal/raw"
	"github.com/connectome/connectome/internal/scratch"
	"github.com/connectome/connectome/internal/seed"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

const maxNodes = 1 << 20

var _ = job.DefineJob(func(ctx context.Context, r job.Runner, spec *pb.RuntimeJob) (*pb.Runtime, error) {
	if spec.GetNodes() < 5 || spec.GetNodes() > maxNodes || !(spec.GetLimitSeconds() > 0) {
		return nil, fmt.Errorf("the runtime experiment needs from 5 to %d nodes, and a positive limit", maxNodes)
	}
	members, err := drawMembers(ctx, r, spec)
	if err != nil {
		return nil, err
	}
	var options *pb.RipsOptions
	if baseline.Is(spec.GetMethod()) {
		options = &pb.RipsOptions{Metric: pb.RipsMetric_RIPS_METRIC_SHORTEST_PATH}
	}
	limited, cancel := context.WithTimeout(ctx, time.Duration(min(spec.GetLimitSeconds(), 1e9)*float64(time.Second)))
	defer cancel()
	start := time.Now()
	space, err := analysis.Space(limited, r, members, spec.GetMethod(), options)
	switch {
	case err == nil:
		return &pb.Runtime{Finished: true, Seconds: time.Since(start).Seconds(), Distance: space.Distance(0, 1)}, nil
	case limited.Err() != nil:
		return &pb.Runtime{}, ctx.Err()
	default:
		return nil, err
	}
})

func drawMembers(ctx context.Context, r job.Runner, spec *pb.RuntimeJob) (members []*pb.Member, err error) {
	c, bytes := r.Capacity(), 2*4*graphs.Pairs(spec.GetNodes())
	spill := !c.Resident || bytes > c.Memory/4
	if spill && bytes > c.Disk/2 {
		return nil, fmt.Errorf("the graphs need %s of disk, and as much again to sort, and %s is free", humanize.IBytes(uint64(bytes)), humanize.IBytes(uint64(c.Disk)))
	}
	var tasks []job.Task[*pb.ModularTask]
	for _, modules := range []int64{3, 5} {
		tasks = append(tasks, job.Task[*pb.ModularTask]{
			Name: fmt.Sprintf("the graph of %d modules", modules),
			Spec: &pb.ModularTask{Nodes: spec.GetNodes(), Modules: modules, Seed: spec.GetSeed(), Spill: spill},
		})
	}
	drawn, err := modularTask.Run(ctx, r, "drawing graphs", tasks)
	for i, weights := range drawn {
		members = append(members, &pb.Member{Name: tasks[i].Name, Graph: &pb.Graph{Nodes: spec.GetNodes(), Source: &pb.Graph_Condensed{Condensed: weights}}})
	}
	return members, err
}

var modularTask = job.DefineTask(1, func(ctx context.Context, s store.Store, spec *pb.ModularTask) (*pb.Array, error) {
	n, modules := int(spec.GetNodes()), int(spec.GetModules())
	rng := seed.Rand(spec.GetSeed(), "modular", n, modules)
	if !spec.GetSpill() {
		weights := scratch.New[float32](graphs.Pairs(n))[:0]
		for i := range n {
			weights = appendRow(weights, rng, i, n, modules)
		}
		return array.Put(ctx, s, weights)
	}
	blob, err := store.Fill(ctx, s, func(w io.Writer) (err error) {
		var row []float32
		for i := 0; i < n && err == nil && ctx.Err() == nil; i++ {
			row = appendRow(row[:0], rng, i, n, modules)
			_, err = w.Write(raw.Bytes(row))
		}
		if err != nil {
			return err
		}
		return ctx.Err()
	})
	return array.Of[float32](blob, graphs.Pairs(n)), err
})

// appendRow draws the edges from node i to the later nodes. An edge is strong with probability 0.55 within a module and
// 0.45 between two. It weighs |N(1, 0.25)| if strong, and |N(0, 0.25)| if not.
func appendRow(weights []float32, rng *rand.Rand, i, n, modules int) []float32 {
	moduleEnd := ((i*modules/n+1)*n + modules - 1) / modules
	for j := i + 1; j < n; j++ {
		chance := 0.45
		if j < moduleEnd {
			chance = 0.55
		}
		weights = append(weights, float32(math.Abs(math.Floor(rng.Float64()+chance)+0.5*rng.NormFloat64())))
	}
	return weights
}
