package motifs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/motif"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

const (
	maxRandom = 1_000_000
	maxSweeps = 1000

	// Work is planned in a census's steps, never by the clock, so that tasks and results are the same on any machine.
	stepsPerSecond = 4e8
	stepsPerTask   = 0.1 * stepsPerSecond
	stepsUnforced  = 600 * stepsPerSecond
	// stepsPerSwap is the cost of offering an edge a swap, and stepsPerEdge that of readying it for a census.
	stepsPerSwap, stepsPerEdge = 22, 16
)

func validate(spec *pb.MotifsJob) error {
	switch {
	case spec.GetSize() < motif.MinSize || spec.GetSize() > motif.MaxSize:
		return fmt.Errorf("the size is %d, and must be from %d to %d", spec.GetSize(), motif.MinSize, motif.MaxSize)
	case spec.GetRandom() < 0 || spec.GetRandom() == 1 || spec.GetRandom() > maxRandom:
		return fmt.Errorf("random is %d, and must be from 2 to %d, or 0 to only count", spec.GetRandom(), maxRandom)
	case spec.GetSweeps() < 0 || spec.GetSweeps() > maxSweeps:
		return fmt.Errorf("sweeps is %d, and must be from 1 to %d", spec.GetSweeps(), maxSweeps)
	case !(spec.GetSample() >= 0 && spec.GetSample() <= 1):
		return fmt.Errorf("the sample is %v, and must be a share above 0 and at most 1", spec.GetSample())
	}
	return nil
}

// work is a valid job with its defaults applied and its size estimated.
type work struct {
	*pb.MotifsJob
	estimate motif.Estimate
	sweeps   int32
	sample   float64
	keep     []float64 // nil unless sampling
	nulls    int
}

func planWork(ctx context.Context, r job.Runner, spec *pb.MotifsJob) (*work, error) {
	w := &work{MotifsJob: spec, sweeps: cmp.Or(spec.GetSweeps(), motif.DefaultSweeps), sample: cmp.Or(spec.GetSample(), 1)}
	if spec.GetRandom() > 0 {
		if w.nulls = 1; spec.GetGraph().GetLayers() != nil {
			w.nulls = 2
		}
	}
	results, err := estimateTask.Run(ctx, r, "estimate", []job.Task[*pb.MotifEstimateTask]{{
		Name: "estimate", Spec: &pb.MotifEstimateTask{Graph: spec.GetGraph(), Size: spec.GetSize()}, Memory: w.memory(0),
	}})
	if err != nil {
		return nil, err
	}
	w.estimate = motif.Estimate{Subgraphs: results[0].GetSubgraphs(), Steps: results[0].GetSteps(), Sets: results[0].GetSets()}
	if w.sample < 1 {
		w.keep = w.estimate.Keep(w.sample)
	}
	return w, w.checkSize()
}

func (w *work) edges() float64 { return float64(w.GetGraph().GetEdges().GetBlob().GetSize()) / 12 }

func (w *work) censusSteps() float64 { return w.sample * w.estimate.Steps }

func (w *work) shuffleSteps() float64 {
	return w.edges() * (stepsPerEdge + stepsPerSwap*float64(w.sweeps))
}

func (w *work) steps() float64 {
	return w.censusSteps() + float64(w.nulls)*float64(w.GetRandom())*(w.censusSteps()+w.shuffleSteps())
}

// checkSize refuses a job that would run for long, and says which sample would not.
func (w *work) checkSize() error {
	if w.estimate.Subgraphs > 1<<60 {
		return fmt.Errorf("there are about %.1g subgraphs of %d nodes, too many to count: choose a smaller size or fewer edges", w.estimate.Subgraphs, w.GetSize())
	}
	random := float64(w.nulls) * float64(w.GetRandom())
	shuffling, steps := random*w.shuffleSteps(), w.steps()
	if steps <= stepsUnforced || w.GetForce() {
		return nil
	}
	text := fmt.Sprintf("there are about %.2g subgraphs of %d nodes, and with %.0f random networks the census would take about %s. ",
		w.estimate.Subgraphs, w.GetSize(), random, coreTime(steps))
	if shuffling > stepsUnforced/2 {
		return errors.New(text + "Use fewer random networks, or --force to go ahead")
	}
	sample := math.Pow(10, math.Floor(math.Log10(stepsUnforced/5/((1+random)*w.estimate.Steps))))
	return fmt.Errorf("%sUse --sample %g to estimate the counts in about %s, or --force to go ahead",
		text, sample, coreTime((1+random)*sample*w.estimate.Steps+shuffling))
}

func coreTime(steps float64) string {
	amount, unit := steps/stepsPerSecond, "second"
	for _, next := range []struct {
		factor float64
		unit   string
	}{{60, "minute"}, {60, "hour"}, {24, "day"}, {365, "year"}} {
		if amount < 2*next.factor {
			break
		}
		amount, unit = amount/next.factor, next.unit
	}
	return fmt.Sprintf("%.0f core-%ss", amount, unit)
}

// parts is how many tasks share the real graph's census. Each readies the whole graph, which should stay a small part.
func (w *work) parts() int {
	return int(min(256, 1+w.censusSteps()/(stepsPerTask+50*stepsPerEdge*w.edges())))
}

// batch is how many random networks make one task. Within it, most subgraphs' classes are soon known.
func (w *work) batch() int32 {
	random := float64(w.GetRandom())
	return int32(math.Ceil(max(random/1000, min(random/4, stepsPerTask/(w.censusSteps()+w.shuffleSteps())))))
}

func (w *work) memory(classes int) int64 {
	table := min(24<<20, 64*w.sample*w.estimate.Subgraphs)
	return int64(100*w.edges()+table) + 64*w.GetGraph().GetNodes() + 160*int64(classes)
}
