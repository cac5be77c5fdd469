package circuits

import (
	"context"
	"fmt"
	"slices"

	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/job/surrogates"
	"github.com/connectome/connectome/internal/report"
	"github.com/connectome/connectome/internal/table"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// Size is the test error after training on the first few sequences.
type Size struct {
	surrogates.Subject
	Sequences int64 `json:"sequences"`
	// BestTestMSE is the paper's figure: the least over all epochs, which flatters. TestMSE is the last epoch's.
	BestTestMSE float64 `json:"best_test_mse"`
	TestMSE     float64 `json:"test_mse"`
}

func (r *run) varySize(ctx context.Context) error {
	var tasks []job.Task[*pb.FitTask]
	for _, s := range r.focused() {
		for _, f := range s.fits {
			for _, n := range r.Sizes.GetSequences() {
				tasks = append(tasks, surrogates.FitTask(fmt.Sprintf("%s on %d sequences", f.Name(), n), &pb.FitTask{
					Surrogate: surrogates.Untrained(f.Trained, r.GetSeed(), "sizes"), Schedule: f.Family.Schedule(r.Sizes.GetEpochs()),
					Training: surrogates.First(f.Data.Training, n), Watched: f.Data.Test,
				}))
			}
		}
	}
	slices.Reverse(tasks) // the long ones first
	results, err := surrogates.Fitting.Run(ctx, r.runner, "sizes", tasks)
	if err != nil {
		return err
	}
	slices.Reverse(results)

	errors := table.New("Test error by the number of training sequences", "circuit", "family", "sequences", "best test MSE", "last test MSE")
	figure := report.Figure{Columns: 2, Caption: fmt.Sprintf("The least test error within %d epochs, on nested subsets of the training sequences.", r.Sizes.GetEpochs())}
	for _, s := range r.focused() {
		chart := report.Chart{Title: s.name, X: report.Axis{Label: "training sequences", Log: true}, Y: report.Axis{Label: "test MSE"}, LegendLeft: true, LegendBottom: true}
		for _, f := range s.fits {
			series := report.Series{Name: f.Family.Name(), Style: report.LinePoints}
			for _, n := range r.Sizes.GetSequences() {
				curves, err := surrogates.Rows(ctx, r.runner, results[0].GetCurves())
				if err != nil {
					return err
				}
				size := Size{f.Subject(), n, slices.Min(curves[1]), curves[1][len(curves[1])-1]}
				r.results.Sizes, results = append(r.results.Sizes, size), results[1:]
				series.X, series.Y = append(series.X, float64(n)), append(series.Y, size.BestTestMSE)
				table.Add(errors, size.Circuit, size.Family, n, report.Short(size.BestTestMSE), report.Short(size.TestMSE))
			}
			chart.Series = append(chart.Series, series)
		}
		chart.Series = append(chart.Series, report.Level("baseline", s.fits[0].Score.BaselineMSE, chart.Series[0].X))
		figure.Charts = append(figure.Charts, chart)
	}
	r.page.Heading("Size of the training data")
	r.page.Figure("sizes", figure)
	r.page.Table("sizes", errors)
	return nil
}
