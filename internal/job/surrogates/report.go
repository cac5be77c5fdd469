package surrogates

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/connectome/connectome/internal/report"
	"github.com/connectome/connectome/internal/store"
	"github.com/connectome/connectome/internal/table"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// Results are the part of results.json that both experiments have.
type Results struct {
	Surrogates  []Score    `json:"surrogates"`
	Search      []Trial    `json:"search,omitempty"`
	Connectomes []Distance `json:"connectomes,omitempty"`
}

// ReportFits adds the scores, the loss curves, the search and the trained networks to the page and to the results.
func (results *Results) ReportFits(ctx context.Context, blobs store.Reader, page *report.Report, fits []*Fit) {
	scores := table.New("Test error of each surrogate", "circuit", "family", "width", "depth", "test MSE", "baseline MSE", "ratio")
	losses := table.New("", "circuit", "family", "epoch", "training_mse", "validation_mse")
	curves := report.Figure{Caption: "Mean squared error during the final fit. The baseline is the test error of predicting the mean.", Columns: 4}
	files := report.FileNames{}
	for _, f := range fits {
		s, epochs := f.Score, report.Counting(1, f.TrainingErrors)
		results.Surrogates = append(results.Surrogates, s)
		table.Add(scores, s.Circuit, s.Family, s.Width, s.Depth, report.Short(s.TestMSE), report.Short(s.BaselineMSE), report.Short(s.TestMSE/s.BaselineMSE))
		for i, loss := range f.TrainingErrors {
			table.Add(losses, s.Circuit, s.Family, i+1, loss, f.ValidationErrors[i])
		}
		curves.Charts = append(curves.Charts, report.Chart{
			Title: f.Name(), X: report.Axis{Label: "epoch"}, Y: errorAxis(f),
			Series: []report.Series{
				{Name: "training", X: epochs, Y: f.TrainingErrors}, {Name: "validation", X: epochs, Y: f.ValidationErrors}, report.Level("baseline", s.BaselineMSE, epochs),
			},
		})
		page.File("models/"+files.For(f.Name())+".safetensors", func(w io.Writer) error { return save(ctx, w, blobs, f.Trained, shapeOf(f.Data.Test)) })
	}
	page.Heading("Surrogates")
	page.Headline("surrogates", scores)
	page.Figure("losses", curves)
	page.CSV("tables/losses", losses)
	results.reportSearch(page, fits)
}

// errorAxis is logarithmic if the error falls far. Otherwise it leaves room for the legend above the baseline.
func errorAxis(f *Fit) report.Axis {
	if f.Score.TestMSE < f.Score.BaselineMSE/30 {
		return report.Axis{Label: "MSE", Log: true}
	}
	return report.Axis{Label: "MSE", Max: 1.4 * max(f.Score.BaselineMSE, slices.Max(f.TrainingErrors), slices.Max(f.ValidationErrors))}
}

func (results *Results) reportSearch(page *report.Report, fits []*Fit) {
	trials := table.New("", "circuit", "family", "width", "depth", "validation_mse", "std")
	maps := report.Figure{Caption: "Mean validation error of each width and depth. The least is picked.", Columns: 2, Width: 340}
	axis := func(label string, values []int64) report.Axis {
		a := report.Axis{Label: label}
		for _, v := range values {
			a.Names = append(a.Names, fmt.Sprint(v))
		}
		return a
	}
	for _, f := range fits {
		if f.Search == nil {
			continue
		}
		results.Search = append(results.Search, f.Search...)
		for _, t := range f.Search {
			table.Add(trials, t.Circuit, t.Family, t.Width, t.Depth, t.Mean, t.Std)
		}
		widths, depths := f.Family.GetWidth(), f.Family.GetDepth()
		maps.Charts = append(maps.Charts, report.Chart{
			Title: f.Name(), X: axis("width", widths), Y: axis("depth", depths),
			Heat: &report.Heat{Rows: len(depths), Columns: len(widths), Values: f.searchErrors(), Numbers: "%.3g"},
		})
	}
	if results.Search != nil {
		page.Heading("Search")
		page.Figure("search", maps)
		page.CSV("tables/search", trials)
	}
}

// ReportComparisons adds the distances between connectomes to the page and to the results.
func (results *Results) ReportComparisons(page *report.Report, comparisons ...Comparison) {
	distances := table.New("Balanced distance from the circuit's connectome", "circuit", "family", "trained", "distance", "births", "deaths", "silent", "silent in circuit")
	figure := report.Figure{Caption: "The sorted births and deaths of each connectome. The distance is made from the gaps between these curves.", Columns: 4}
	for _, c := range comparisons {
		results.Connectomes = append(results.Connectomes, c.Distances...)
		figure.Charts = append(figure.Charts, c.quantiles[:]...)
		for _, d := range c.Distances {
			table.Add(distances, d.Circuit, d.Family, d.Trained, report.Short(d.Distance), report.Short(d.Births), report.Short(d.Deaths), report.Percent(d.Silent), report.Percent(d.CircuitSilent))
		}
	}
	page.Heading("Functional connectomes")
	page.Headline("connectomes", distances)
	page.Figure("connectomes", figure)
}

// ReportScaling adds what was taken out of each channel of one side, which a user of the trained networks needs.
func ReportScaling(ctx context.Context, blobs store.Reader, page *report.Report, side string, scaling *pb.Array) error {
	s, err := GetScaling(ctx, blobs, scaling)
	t := table.New("", "channel", "mean", "deviation")
	for i, mean := range s.Means {
		table.Add(t, i+1, mean, s.Deviations[i])
	}
	page.CSV("models/"+side+"-scaling", t)
	return err
}

// Tidy starts the table of findings, with the scores and the distances.
func (results *Results) Tidy() *pb.Table {
	t := table.New("", "circuit", "family", "study", "case", "measure", "value")
	for _, s := range results.Surrogates {
		s.Add(t, "surrogates", "", "test_mse", s.TestMSE)
		s.Add(t, "surrogates", "", "baseline_mse", s.BaselineMSE)
	}
	for _, d := range results.Connectomes {
		d.Add(t, "connectomes", map[bool]string{true: "trained", false: "untrained"}[d.Trained], "distance", d.Distance)
	}
	return t
}

// Add appends a finding about s to the table that [Results.Tidy] started.
func (s Subject) Add(tidy *pb.Table, study string, condition any, measure string, value float64) {
	table.Add(tidy, s.Circuit, s.Family, study, condition, measure, value)
}
