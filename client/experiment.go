package client

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"

	"github.com/connectome/connectome/internal/experiment"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// FailedPoints is the error of a sweep that has saved all its points but these, each named with its cause.
// The result comes with it.
type FailedPoints []string

func (f FailedPoints) Error() string {
	return "the sweep is saved, but without these points:\n  " + strings.Join(f, "\n  ")
}

// ReadExperiment returns the experiment or sweep in a YAML file. Each override, "training.epochs=5", replaces one key.
func ReadExperiment(path string, overrides ...string) (proto.Message, error) {
	return experiment.Read(path, overrides...)
}

// RunExperiment runs an experiment, such as a [pb.ConnectomesExperiment], or a sweep of them, and writes results.json,
// the tables, the figures and report.html into dir. A local client keeps finished tasks in dir/cache, so that the next
// run there computes only what is new. Files of the last run there that this one does not write move to dir/earlier.
// A sweep goes on past a point that fails, and ends in [FailedPoints].
func (c *Client) RunExperiment(ctx context.Context, spec proto.Message, dir string) (*pb.ExperimentResult, error) {
	if !c.Detach {
		if err := os.MkdirAll(dir, 0o777); err != nil {
			return nil, err
		}
	}
	return inSession(ctx, c, filepath.Join(dir, "cache"), func(s Session) (*pb.ExperimentResult, error) {
		spec, inputs, err := c.uploadExperiment(ctx, s, spec)
		if err != nil {
			return nil, err
		}
		result, err := execute[*pb.ExperimentResult](ctx, s, spec)
		if err != nil {
			return nil, err
		}
		return result, saveExperiment(ctx, s, result, dir, inputs)
	})
}

// PlanExperiment validates an experiment, and returns its tasks with an estimate of their time.
func (c *Client) PlanExperiment(ctx context.Context, spec proto.Message) (*pb.Plan, error) {
	return inSession(ctx, c, "", func(s Session) (*pb.Plan, error) {
		spec, _, err := c.uploadExperiment(ctx, s, spec)
		if err != nil {
			return nil, err
		}
		job := &pb.PlanJob{Experiment: &anypb.Any{}}
		if err := anypb.MarshalFrom(job.Experiment, spec, proto.MarshalOptions{Deterministic: true}); err != nil {
			return nil, err
		}
		return execute[*pb.Plan](ctx, s, job)
	})
}
