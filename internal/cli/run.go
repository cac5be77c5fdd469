package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/connectome/connectome/client"
	"github.com/connectome/connectome/internal/table"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

type runCommand struct {
	Experiment string   `arg:"" help:"The experiment file, in YAML."`
	Output     string   `short:"o" help:"Folder for the results. Running there again computes only what is new." placeholder:"DIR"`
	Set        []string `sep:"none" help:"Replace one key of the file. Repeatable." placeholder:"KEY=VALUE"`
	DryRun     bool     `help:"Print the tasks and an estimate of the time, and stop."`
	computeFlags
}

func (*runCommand) Help() string {
	return `Examples:

    connectome run examples/mnist.yaml --dry-run
    connectome run examples/mnist.yaml -o mnist
    connectome run examples/mnist.yaml -o quick --set training.epochs=2 --set networks=5`
}

func (r *runCommand) Validate() error {
	if r.Output == "" && !r.DryRun && !r.Detach {
		return errors.New("name a folder for the results with -o DIR")
	}
	return nil
}

func (r *runCommand) Run(ctx context.Context, con *console) error {
	if r.Seed != nil {
		r.Set = append(r.Set, fmt.Sprint("seed=", *r.Seed))
	}
	spec, err := client.ReadExperiment(r.Experiment, r.Set...)
	if err != nil {
		return err
	}
	if r.DryRun {
		return r.plan(ctx, con, spec)
	}
	result, err := compute(&r.computeFlags, con, func(c *client.Client) (*pb.ExperimentResult, error) {
		return c.RunExperiment(ctx, spec, r.Output)
	})
	if !isSaved(err) {
		return fmt.Errorf("%s: %w", r.Experiment, err)
	}
	return errors.Join(con.printExperiment(r.JSON, result, r.Output), err)
}

// isSaved reports whether an experiment that ended in err, which may be nil, has results to show.
func isSaved(err error) bool {
	_, partly := errors.AsType[client.FailedPoints](err)
	return err == nil || partly
}

// printExperiment shows a result that has been saved in dir.
func (con *console) printExperiment(asJSON bool, result *pb.ExperimentResult, dir string) error {
	results, err := os.ReadFile(filepath.Join(dir, "results.json"))
	if err != nil {
		return err
	}
	fmt.Fprintln(con.err, "The report is", filepath.Join(dir, "report.html"))
	return con.print(asJSON, json.RawMessage(results), result.GetSummary()...)
}

func (r *runCommand) plan(ctx context.Context, con *console, spec proto.Message) error {
	plan, err := compute(&r.computeFlags, con, func(c *client.Client) (*pb.Plan, error) { return c.PlanExperiment(ctx, spec) })
	if err != nil {
		return fmt.Errorf("%s: %w", r.Experiment, err)
	}
	slots := max(plan.GetSlots(), 1)
	stages := table.New("", "stage", "tasks", "on one core", fmt.Sprintf("on %d", slots))
	var tasks int64
	var coreSeconds, seconds float64
	for _, s := range plan.GetStages() {
		shared := s.GetCoreSeconds() / float64(max(1, min(slots, s.GetTasks())))
		table.Add(stages, s.GetName(), s.GetTasks(), roughly(s.GetCoreSeconds()), roughly(shared))
		tasks, coreSeconds, seconds = tasks+s.GetTasks(), coreSeconds+s.GetCoreSeconds(), seconds+shared
	}
	table.Add(stages, "total", tasks, roughly(coreSeconds), roughly(seconds))
	return con.print(r.JSON, map[string]any{"stages": plan.GetStages(), "slots": slots, "tasks": tasks, "core_seconds": coreSeconds, "seconds": seconds}, stages)
}

func roughly(seconds float64) string {
	switch {
	case seconds < time.Minute.Seconds()*1.5:
		return fmt.Sprintf("%.1f s", seconds)
	case seconds < time.Hour.Seconds()*1.5:
		return fmt.Sprintf("%.1f min", seconds/time.Minute.Seconds())
	default:
		return fmt.Sprintf("%.1f h", seconds/time.Hour.Seconds())
	}
}
