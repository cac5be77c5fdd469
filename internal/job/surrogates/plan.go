package surrogates

import (
	"context"
	"math/rand/v2"

	"github.com/connectome/connectome/internal/job"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// ScoringCost is the time to score an example, over the time to train on it.
const ScoringCost = 1.0 / 3

// Estimator times networks for a plan, each shape once. The first error waits in Err.
type Estimator struct {
	*job.Planner
	Err     error
	ctx     context.Context
	seconds map[trialKey]float64
}

type trialKey struct {
	Shape
	lstm         bool
	width, depth int64
}

// NewEstimator returns one that adds to p.
func NewEstimator(ctx context.Context, p *job.Planner) *Estimator {
	return &Estimator{Planner: p, ctx: ctx, seconds: map[trialKey]float64{}}
}

// Seconds returns the time that trial takes.
func (e *Estimator) Seconds(trial func() error) (seconds float64) {
	if e.Err == nil {
		seconds, e.Err = e.Time(trial)
	}
	return seconds
}

// PerExample returns the seconds that one core takes to train a network of the family on one example.
func (e *Estimator) PerExample(f Family, s *pb.Surrogate, shape Shape) float64 {
	key := trialKey{shape, s.GetLstm(), s.GetWidth(), s.GetDepth()}
	if _, ok := e.seconds[key]; !ok {
		const rows = 2000
		count := max(1, rows/shape.Bins)
		var epoch func() error
		e.Seconds(func() error { // the first epoch also allocates
			examples := Examples{shape, make([]float32, count*shape.Bins*shape.Inputs), make([]float32, count*shape.Bins*shape.Outputs)}
			for i := range examples.X {
				examples.X[i] = rand.Float32()
			}
			network, err := Open(e.ctx, e, s, shape)
			if err != nil {
				return err
			}
			epoch = func() error {
				_, _, err := network.Train(e.ctx, f.Schedule(1), examples, Examples{})
				return err
			}
			return epoch()
		})
		e.seconds[key] = e.Seconds(epoch) / float64(count)
	}
	return e.seconds[key]
}

// AddFit counts the work of [FitAll] for one family, taking it that the search picks the largest network.
func (e *Estimator) AddFit(f Family, shape Shape, sizes *pb.SplitSizes, search *pb.SurrogateSearch) {
	validation := ScoringCost * float64(sizes.GetValidation())
	examples := float64(min(search.GetExamples(), sizes.GetTraining())*search.GetEpochs()) + validation
	for _, network := range f.searched() {
		e.Add("searching", int(search.GetRepeats()), float64(search.GetRepeats())*examples*e.PerExample(f, network, shape))
	}
	e.Add("fitting", 1, float64(f.GetEpochs())*(float64(sizes.GetTraining())+validation)*e.PerExample(f, f.Largest(), shape))
}

// AddProbes counts the work of [Compare] for one family.
func (e *Estimator) AddProbes(f Family, shape Shape, examples int64) {
	// Correlating the neurons costs about as much as training on the same samples.
	e.Add("probing", 2, 2*(1+ScoringCost)*float64(examples)*e.PerExample(f, f.Largest(), shape))
}
