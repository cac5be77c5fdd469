package job

import (
	"context"
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/connectome/connectome/proto/connectome/v1"
)

var planKinds = kinds[*Planner]{}

// Planner adds up the work of experiments without doing it.
type Planner struct {
	// Runner holds the experiments' inputs.
	Runner
	plan     pb.Plan
	timing   bool
	counted  map[string]bool
	measured map[string]float64
}

// DefinePlan makes plan the dry run of experiments of its type. It must refuse whatever the job would.
func DefinePlan[Spec proto.Message](plan func(context.Context, *Planner, Spec) error) func(context.Context, *Planner, Spec) error {
	define(planKinds, 0, func(ctx context.Context, p *Planner, spec Spec) (*pb.Plan, error) { return nil, plan(ctx, p, spec) })
	return plan
}

var _ = DefineJob(func(ctx context.Context, r Runner, spec *pb.PlanJob) (*pb.Plan, error) {
	experiment, err := spec.GetExperiment().UnmarshalNew()
	if err != nil {
		return nil, err
	}
	p := &Planner{Runner: r, timing: true, counted: map[string]bool{}, measured: map[string]float64{}}
	p.plan.Slots = int64(r.Capacity().Slots)
	return &p.plan, p.Include(ctx, experiment)
})

// Validate returns the error that an experiment's settings would cause, and takes no time over it.
func Validate(ctx context.Context, r Runner, experiment proto.Message) error {
	return (&Planner{Runner: r, counted: map[string]bool{}}).Include(ctx, experiment)
}

// Include adds the work of an experiment.
func (p *Planner) Include(ctx context.Context, experiment proto.Message) error {
	if _, ok := planKinds[proto.MessageName(experiment)]; !ok {
		return fmt.Errorf("a %s is not an experiment", proto.MessageName(experiment))
	}
	_, err := planKinds.run(ctx, p, experiment)
	return err
}

// Time returns the seconds that trial takes: a small piece of the real work, to scale from.
// When only validating, it skips the trial and returns 0.
func (p *Planner) Time(trial func() error) (float64, error) {
	if !p.timing {
		return 0, nil
	}
	start := time.Now()
	err := trial()
	return time.Since(start).Seconds(), err
}

// Measure returns what measure does, and calls it once for each key. When only validating, it returns 0.
func (p *Planner) Measure(key string, measure func() (float64, error)) (value float64, err error) {
	value, known := p.measured[key]
	if p.timing && !known {
		value, err = measure()
		p.measured[key] = value
	}
	return value, err
}

// First reports whether the work that key names is new. A sweep does shared work once, and so should count it once.
func (p *Planner) First(key string) bool {
	first := !p.counted[key]
	p.counted[key] = true
	return first
}

// Add counts tasks of a stage, which take coreSeconds in all.
func (p *Planner) Add(stage string, tasks int, coreSeconds float64) {
	i := slices.IndexFunc(p.plan.GetStages(), func(s *pb.PlanStage) bool { return s.GetName() == stage })
	if i < 0 {
		i, p.plan.Stages = len(p.plan.Stages), append(p.plan.Stages, &pb.PlanStage{Name: stage})
	}
	p.plan.Stages[i].Tasks += int64(tasks)
	p.plan.Stages[i].CoreSeconds += coreSeconds
}
