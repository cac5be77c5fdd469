package client

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"

	"github.com/connectome/connectome/internal/atomicfile"
	"github.com/connectome/connectome/internal/experiment"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// ReadExperiment returns the experiment or sweep in a YAML file. Each override, "training.epochs=5", replaces one key.
func ReadExperiment(path string, overrides ...string) (proto.Message, error) {
	return experiment.Read(path, overrides...)
}

// RunExperiment runs an experiment, such as a [pb.ConnectomesExperiment], or a sweep of them, and writes results.json,
// the tables, the figures and report.html into dir. A local client keeps finished tasks in dir/cache, so that the next
// run there computes only what is new.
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

// saveExperiment writes a result's files into dir, unless one would replace one of the inputs.
func saveExperiment(ctx context.Context, blobs store.Reader, result *pb.ExperimentResult, dir string, inputs []os.FileInfo) error {
	paths := make([]string, len(result.GetFiles()))
	for i, file := range result.GetFiles() {
		name, err := filepath.Localize(file.GetPath())
		if err != nil {
			return fmt.Errorf("the result names a file outside %s: %q", dir, file.GetPath())
		}
		paths[i] = filepath.Join(dir, name)
		existing, _ := os.Stat(paths[i])
		for _, input := range inputs {
			if os.SameFile(existing, input) {
				return fmt.Errorf("%s is an input, and would be overwritten; choose another output folder", paths[i])
			}
		}
	}
	for i, file := range result.GetFiles() {
		if err := os.MkdirAll(filepath.Dir(paths[i]), 0o777); err != nil {
			return err
		}
		if err := atomicfile.Write(paths[i], 0o666, func(w io.Writer) error { return store.Copy(ctx, w, blobs, file.GetBlob()) }); err != nil {
			return err
		}
	}
	return nil
}
