package sweep

import (
	"context"
	"path"
	"slices"

	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/report"
	"github.com/connectome/connectome/internal/table"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// A pointTable is a table of one point, with that point's value of each swept key.
type pointTable struct {
	values []string
	table  *pb.Table
}

// join reports the points' tables of each title as one, so that their rows can be compared.
func join(ctx context.Context, r job.Runner, keys []string, points []point) (*pb.ExperimentResult, error) {
	page := report.New(ctx, r, "Sweep")
	var titles []string
	var tidy []pointTable
	byTitle := map[string][]pointTable{}
	for _, p := range points {
		tidy = append(tidy, pointTable{p.values, p.result.GetTidy()})
		for _, t := range p.result.GetSummary() {
			if byTitle[t.GetTitle()] == nil {
				titles = append(titles, t.GetTitle())
			}
			byTitle[t.GetTitle()] = append(byTitle[t.GetTitle()], pointTable{p.values, t})
		}
	}
	failures := failuresOf(points)
	if len(failures) > 0 {
		page.Heading("Points that failed")
	}
	for _, failure := range failures {
		page.Text(failure)
	}
	page.Heading("Findings")
	page.Text("results.csv has every finding of every point, one a row.")
	names := report.FileNames{}
	for _, title := range titles {
		page.Headline(names.For(title), stack(title, keys, byTitle[title]))
	}
	page.Heading("Each point's report")
	for _, p := range points {
		if p.result != nil {
			page.Link(p.title, p.Folder)
		}
		for _, file := range p.result.GetFiles() {
			page.Attach(path.Join(p.Folder, file.GetPath()), file.GetBlob())
		}
	}
	result, err := page.Finish(nil, map[string]any{"points": points}, stack("Findings", keys, tidy))
	result.Failures = failures
	return result, err
}

// stack returns a table with a column for each key, and then every column that any of the parts has.
func stack(title string, keys []string, parts []pointTable) *pb.Table {
	var columns []string
	stacked := table.New(title, slices.Clone(keys)...)
	for _, part := range parts {
		for _, column := range part.table.GetColumns() {
			if slices.Contains(columns, column) {
				continue
			}
			if columns = append(columns, column); slices.Contains(keys, column) {
				column = "result." + column
			}
			stacked.Columns = append(stacked.Columns, column)
		}
	}
	for _, part := range parts {
		for _, row := range part.table.GetRows() {
			cells := make([]string, len(columns))
			for c, cell := range row.GetCells() {
				cells[slices.Index(columns, part.table.GetColumns()[c])] = cell
			}
			stacked.Rows = append(stacked.Rows, &pb.Row{Cells: slices.Concat(part.values, cells)})
		}
	}
	return stacked
}
