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
	// stepsThorough is the size of job from which a better estimate is worth its own time.
	stepsThorough = 20 * stepsPerSecond
	// stepsPerSwap is the cost of offering an edge a swap, and stepsPerEdge that of readying it for a census.
	stepsPerSwap, stepsPerEdge = 22, 16
	// Beyond cachedEdges, a swap waits for memory.
	cachedEdges, stepsPerLargeSwap = 50_000, 70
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
	// shuffled is the steps of a whole census under FANMOD's null model.
	shuffled float64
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
	err := w.sizeUp(ctx, r, false)
	if err == nil && w.steps() > stepsThorough {
		err = w.sizeUp(ctx, r, true)
	}
	if err != nil {
		return nil, err
	}
	if w.sample < 1 {
		w.keep = w.estimate.Keep(w.sample)
	}
	return w, w.checkSize()
}

func (w *work) sizeUp(ctx context.Context, r job.Runner, thorough bool) error {
	task := func(shuffled bool) job.Task[*pb.MotifEstimateTask] {
		return job.Task[*pb.MotifEstimateTask]{
			Name: "estimate", Memory: w.memory(0),
			Spec: &pb.MotifEstimateTask{Graph: w.GetGraph(), Size: w.GetSize(), Thorough: thorough, Shuffled: shuffled},
		}
	}
	tasks := []job.Task[*pb.MotifEstimateTask]{task(false)}
	if thorough && w.nulls > 0 {
		tasks = append(tasks, task(true))
	}
	results, err := estimateTask.Run(ctx, r, "estimate", tasks)
	if err != nil {
		return err
	}
	w.estimate = motif.Estimate{Subgraphs: results[0].GetSubgraphs(), Steps: results[0].GetSteps(), Sets: results[0].GetSets()}
	w.shuffled = results[len(results)-1].GetSteps()
	return nil
}

func (w *work) edges() float64 { return float64(w.GetGraph().GetEdges().GetBlob().GetSize()) / 12 }

func (w *work) censusSteps() float64 { return w.sample * w.estimate.Steps }

func (w *work) shuffleSteps() float64 {
	if w.edges() > cachedEdges {
		return w.edges() * (stepsPerEdge + stepsPerLargeSwap*float64(w.sweeps))
	}
	return w.edges() * (stepsPerEdge + stepsPerSwap*float64(w.sweeps))
}

// countingSteps is the work of all censuses, without sampling. Layered networks are like the real one.
func (w *work) countingSteps() float64 {
	return w.estimate.Steps + float64(w.GetRandom())*(w.shuffled+float64(w.nulls-1)*w.estimate.Steps)
}

func (w *work) steps() float64 {
	return w.sample*w.countingSteps() + float64(w.nulls)*float64(w.GetRandom())*w.shuffleSteps()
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
	sample := math.Pow(10, math.Floor(math.Log10(stepsUnforced/5/w.countingSteps())))
	return fmt.Errorf("%sUse --sample %g to estimate the counts in about %s, or --force to go ahead",
		text, sample, coreTime(sample*w.countingSteps()+shuffling))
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
