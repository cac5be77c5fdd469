// Package sweep runs several experiments as one job, and joins their findings in one table.
//
// It does nothing to share work between them: equal tasks have equal digests, so a runner runs them once.
// A point that fails, as by diverging, does not stop the others: the result names it.
package sweep

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"

	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/report"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// maxOpenPoints bounds the reductions that the job holds at once.
const maxOpenPoints = 16

var (
	_ = job.DefineJob(run)
	_ = job.DefinePlan(plan)
)

type point struct {
	Folder   string            `json:"folder,omitempty"`
	Settings map[string]string `json:"settings"`
	// Error takes the place of Folder if the point failed.
	Error  string `json:"error,omitempty"`
	values []string
	title  string
	spec   proto.Message
	result *pb.ExperimentResult
}

func pointsOf(spec *pb.SweepJob) ([]point, error) {
	points, folders := make([]point, len(spec.GetPoints())), report.FileNames{}
	for i, p := range spec.GetPoints() {
		experiment, err := p.GetExperiment().UnmarshalNew()
		if _, nested := experiment.(*pb.SweepJob); err != nil || nested || len(p.GetValues()) != len(spec.GetKeys()) {
			return nil, fmt.Errorf("point %d of the sweep needs one experiment, and one value for each key", i+1)
		}
		settings, parts := map[string]string{}, []string{}
		for k, key := range spec.GetKeys() {
			settings[key] = p.GetValues()[k]
			parts = append(parts, key+"="+p.GetValues()[k])
		}
		title := strings.Join(parts, ", ")
		points[i] = point{Folder: path.Join("points", folders.For(title)), Settings: settings, values: p.GetValues(), title: title, spec: experiment}
	}
	return points, nil
}

func plan(ctx context.Context, planner *job.Planner, spec *pb.SweepJob) error {
	points, err := pointsOf(spec)
	for _, p := range points {
		if err := planner.Include(ctx, p.spec); err != nil {
			return fmt.Errorf("%s: %w", p.title, err)
		}
	}
	return err
}

func run(ctx context.Context, r job.Runner, spec *pb.SweepJob) (*pb.ExperimentResult, error) {
	// A mistake in the last point must not wait for a week of work on the others.
	if err := job.Validate(ctx, r, spec); err != nil {
		return nil, err
	}
	points, err := pointsOf(spec)
	if err != nil {
		return nil, err
	}
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(min(max(2, r.Capacity().Slots), maxOpenPoints))
	for i, p := range points {
		group.Go(func() error {
			result, err := runPoint(running, job.Within(r, fmt.Sprintf("point %d of %d", i+1, len(points))), p.spec)
			switch {
			case err == nil:
				points[i].result = result
			case running.Err() != nil || isOfStore(err):
				return fmt.Errorf("%s: %w", p.title, err)
			default:
				points[i].Folder, points[i].Error = "", strings.ToValidUTF8(err.Error(), "?")
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	if failures := failuresOf(points); len(failures) > 0 && len(failures) == len(points) {
		return nil, fmt.Errorf("every point failed, the first at %s", failures[0])
	}
	return join(ctx, r, spec.GetKeys(), points)
}

// isOfStore reports whether err is no fault of a point's, and so is for the runner to cure or to end the job with.
func isOfStore(err error) bool {
	return errors.Is(err, store.ErrLost) || errors.Is(err, store.ErrUnreachable) || errors.Is(err, store.ErrFull)
}

func failuresOf(points []point) (failures []string) {
	for _, p := range points {
		if p.result == nil {
			failures = append(failures, p.title+": "+p.Error)
		}
	}
	return failures
}
