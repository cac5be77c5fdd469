// Package motifs shards a graph's motif census and its random networks, and runs the experiments of the motif paper.
package motifs

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/motif"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

var _ = job.DefineJob(func(ctx context.Context, r job.Runner, spec *pb.MotifsJob) (*pb.MotifsResult, error) {
	census, err := takeCensus(ctx, r, spec, false)
	if err != nil {
		return nil, err
	}
	encoded, err := job.Encode(census)
	if err != nil {
		return nil, err
	}
	blob, err := r.Put(ctx, encoded)
	return &pb.MotifsResult{Census: blob}, err
})

// takeCensus scores shapes as coloured ones if the graph has several colours or, to compare it with such graphs, if asked to.
func takeCensus(ctx context.Context, r job.Runner, spec *pb.MotifsJob, coloured bool) (*pb.MotifCensus, error) {
	if err := validate(spec); err != nil {
		return nil, err
	}
	network, err := prepare(ctx, r, spec.GetGraph(), spec.GetSize())
	if err != nil {
		return nil, err
	}
	w, err := planWork(ctx, r, spec)
	if err != nil {
		return nil, err
	}
	classes, err := w.countReal(ctx, r)
	if err != nil {
		return nil, err
	}
	ensembles, err := w.countRandom(ctx, r, classes)
	if err != nil {
		return nil, err
	}
	return w.summarise(network, classes, ensembles, coloured || network.Coloured()), nil
}

// countReal returns the classes of the graph itself, by code.
func (w *work) countReal(ctx context.Context, r job.Runner) ([]motif.Class, error) {
	tasks := make([]job.Task[*pb.MotifCountTask], w.parts())
	for i := range tasks {
		spec := &pb.MotifCountTask{Graph: w.GetGraph(), Size: w.GetSize(), Part: int32(i), Parts: int32(len(tasks)), Keep: w.keep}
		if w.keep != nil {
			spec.Seed = w.GetSeed()
		}
		tasks[i] = job.Task[*pb.MotifCountTask]{Name: "census", Spec: spec, Memory: w.memory(0)}
	}
	results, err := countTask.Run(ctx, r, "census", tasks)
	if err != nil {
		return nil, err
	}
	counts := map[motif.Code]uint64{}
	for _, result := range results {
		part, err := getCounts(ctx, r, result)
		if err != nil {
			return nil, err
		}
		for _, class := range part {
			counts[class.Code] += class.Count
		}
		if len(counts) > motif.MaxClasses {
			return nil, motif.ErrTooManyClasses
		}
	}
	classes := make([]motif.Class, 0, len(counts))
	for code, count := range counts {
		classes = append(classes, motif.Class{Code: code, Count: count})
	}
	slices.SortFunc(classes, func(a, b motif.Class) int { return cmp.Compare(a.Code, b.Code) })
	if len(classes) == 0 && w.keep != nil {
		return nil, fmt.Errorf("a sample of %g met no subgraph: take a larger one", w.sample)
	}
	return classes, nil
}

// countRandom returns an ensemble for each null model that runs: FANMOD's, then the layered one.
func (w *work) countRandom(ctx context.Context, r job.Runner, classes []motif.Class) ([]*motif.Ensemble, error) {
	if len(classes) == 0 || w.nulls == 0 {
		return nil, nil
	}
	observed, err := putCounts(ctx, r, classes)
	if err != nil {
		return nil, err
	}
	var tasks []job.Task[*pb.MotifRandomTask]
	ensembles, batch := make([]*motif.Ensemble, w.nulls), w.batch()
	for null := range ensembles {
		ensembles[null] = motif.NewEnsemble(len(classes))
		for first := int32(0); first < w.GetRandom(); first += batch {
			tasks = append(tasks, job.Task[*pb.MotifRandomTask]{
				Name: fmt.Sprint("random network ", first+1), Memory: w.memory(len(classes)),
				Spec: &pb.MotifRandomTask{
					Graph: w.GetGraph(), Size: w.GetSize(), Observed: observed, Layered: null == 1, Sweeps: w.sweeps, Keep: w.keep,
					Seed: w.GetSeed(), First: first, End: min(first+batch, w.GetRandom()),
				},
			})
		}
	}
	// Each task leaves three numbers for each class, so very many of both go in waves.
	wave := max(r.Capacity().Slots, int(r.Capacity().Memory/4/int64(24*len(classes))))
	for tasks := range slices.Chunk(tasks, wave) {
		results, err := randomTask.Run(ctx, r, "random networks", tasks)
		if err != nil {
			return nil, err
		}
		for i, result := range results {
			part, err := getEnsemble(ctx, r, result)
			if err != nil {
				return nil, err
			}
			if tasks[i].Spec.GetLayered() {
				ensembles[1].Add(part)
			} else {
				ensembles[0].Add(part)
			}
			r.Release(result.GetMoments().GetBlob())
		}
	}
	return ensembles, nil
}
