// Package sweep runs several experiments as one job, and joins their findings in one table.
//
// It does nothing to share work between them: equal tasks have equal digests, so a runner runs them once.
package sweep

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"

	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/report"
	"github.com/connectome/connectome/internal/table"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// maxOpenPoints bounds the reductions that the job holds at once.
const maxOpenPoints = 16

var (
	_ = job.DefineJob(run)
	_ = job.DefinePlan(plan)
)

type point struct {
	Folder   string            `json:"folder"`
	Settings map[string]string `json:"settings"`
	title    string
	spec     proto.Message
	result   *pb.ExperimentResult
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
		points[i] = point{Folder: path.Join("points", folders.For(title)), Settings: settings, title: title, spec: experiment}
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
			result, err := job.RunJob(running, job.Within(r, fmt.Sprintf("point %d of %d", i+1, len(points))), p.spec)
			if err != nil {
				return fmt.Errorf("%s: %w", p.title, err)
			}
			points[i].result = result.(*pb.ExperimentResult)
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return join(ctx, r, spec.GetKeys(), points)
}

func join(ctx context.Context, r job.Runner, keys []string, points []point) (*pb.ExperimentResult, error) {
	page := report.New(ctx, r, "Sweep")
	index := table.New("Points", append(slices.Clone(keys), "folder")...)
	var columns []string
	for _, p := range points {
		for _, column := range p.result.GetTidy().GetColumns() {
			if !slices.Contains(columns, column) {
				columns = append(columns, column)
			}
		}
	}
	tidy := table.New("Findings", keys...)
	for _, column := range columns {
		if slices.Contains(keys, column) {
			column = "result." + column
		}
		tidy.Columns = append(tidy.Columns, column)
	}
	for _, p := range points {
		values := make([]string, len(keys))
		for k, key := range keys {
			values[k] = p.Settings[key]
		}
		index.Rows = append(index.Rows, &pb.Row{Cells: append(slices.Clone(values), p.Folder)})
		for _, row := range p.result.GetTidy().GetRows() {
			cells := make([]string, len(columns))
			for c, column := range p.result.GetTidy().GetColumns() {
				cells[slices.Index(columns, column)] = row.GetCells()[c]
			}
			tidy.Rows = append(tidy.Rows, &pb.Row{Cells: slices.Concat(values, cells)})
		}
		for _, file := range p.result.GetFiles() {
			page.Attach(path.Join(p.Folder, file.GetPath()), file.GetBlob())
		}
	}
	page.Text("Each point has its own report in its folder. results.csv has the findings of them all.")
	page.Headline("points", index)
	for _, p := range points {
		page.Heading(p.title)
		for _, t := range p.result.GetSummary() {
			page.Show(t)
		}
	}
	return page.Finish(nil, map[string]any{"points": points}, tidy)
}
