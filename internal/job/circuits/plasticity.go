package circuits

import (
	"context"
	"fmt"

	"github.com/connectome/connectome/internal/job/surrogates"
	"github.com/connectome/connectome/internal/report"
	"github.com/connectome/connectome/internal/table"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// Plasticity is the test error, over the repeats, on a circuit whose weights have gained noise.
type Plasticity struct {
	surrogates.Subject
	LogSigma     float64 `json:"log_sigma"`
	Trained      float64 `json:"trained_mse"`
	TrainedStd   float64 `json:"trained_std"`
	Untrained    float64 `json:"untrained_mse"`
	UntrainedStd float64 `json:"untrained_std"`
}

// Transfer is the mean test error on such a circuit before training on it, and after each epoch.
type Transfer struct {
	surrogates.Subject
	LogSigma   float64   `json:"log_sigma"`
	Pretrained []float64 `json:"pretrained_mse"`
	Fresh      []float64 `json:"fresh_mse"`
}

// plasticity returns that study as a transfer study with no epochs. The two see the same changed circuits.
func (e *experiment) plasticity() *pb.TransferStudy {
	return &pb.TransferStudy{LogSigmas: e.Plasticity.GetLogSigmas(), Repeats: new(e.Plasticity.GetRepeats())}
}

func (r *run) testPlasticity(ctx context.Context) error {
	logSigmas := r.Plasticity.GetLogSigmas()
	contests, err := r.perturb(ctx, "plasticity", r.plasticity())
	if err != nil {
		return err
	}
	errors := table.New("Test error after noise on the circuit's weights", "circuit", "family", "ln sigma", "trained", "std", "untrained", "std")
	figure := report.Figure{Columns: 2, Caption: "Surrogates, unchanged, on circuits whose weights gained noise of deviation sigma: mean and deviation over the repeats."}
	for _, s := range r.focused() {
		chart := report.Chart{Title: s.name, X: report.Axis{Label: "ln sigma"}, Y: report.Axis{Label: "test MSE"}, LegendBottom: true}
		for i, f := range s.fits {
			trained := report.Series{Name: f.Family.Name(), X: logSigmas, Style: report.LinePoints, Colour: i + 1}
			untrained := report.Series{Name: "untrained " + f.Family.Name(), X: logSigmas, Style: report.Dashed, Colour: i + 1}
			for _, c := range contests[f] {
				p, short := Plasticity{f.Subject(), c.logSigma, c.trained.mean[0], c.trained.std[0], c.untrained.mean[0], c.untrained.std[0]}, report.Short
				r.results.Plasticity = append(r.results.Plasticity, p)
				trained.Y, trained.Spread = append(trained.Y, p.Trained), append(trained.Spread, p.TrainedStd)
				untrained.Y, untrained.Spread = append(untrained.Y, p.Untrained), append(untrained.Spread, p.UntrainedStd)
				table.Add(errors, p.Circuit, p.Family, p.LogSigma, short(p.Trained), short(p.TrainedStd), short(p.Untrained), short(p.UntrainedStd))
			}
			chart.Series = append(chart.Series, trained, untrained)
		}
		figure.Charts = append(figure.Charts, chart)
	}
	r.page.Heading("Plasticity")
	r.page.Figure("plasticity", figure)
	r.page.Table("plasticity", errors)
	return nil
}

func (r *run) testTransfer(ctx context.Context) error {
	contests, err := r.perturb(ctx, "transfer", r.Transfer)
	if err != nil {
		return err
	}
	errors := table.New("", "circuit", "family", "log_sigma", "epoch", "pretrained_mse", "fresh_mse")
	figure := report.Figure{Columns: 4, Caption: "Training on a changed circuit, from the trained surrogate and from a fresh one: mean and deviation over the repeats."}
	for _, s := range r.focused() {
		for _, f := range s.fits {
			for _, c := range contests[f] {
				r.results.Transfer = append(r.results.Transfer, Transfer{f.Subject(), c.logSigma, c.trained.mean, c.untrained.mean})
				for epoch, pretrained := range c.trained.mean {
					table.Add(errors, f.Circuit, f.Family.Name(), c.logSigma, epoch, pretrained, c.untrained.mean[epoch])
				}
				figure.Charts = append(figure.Charts, report.Chart{
					Title: fmt.Sprintf("%s, ln sigma %g", f.Name(), c.logSigma), X: report.Axis{Label: "epoch"}, Y: report.Axis{Label: "test MSE"},
					Series: []report.Series{{Name: "pre-trained", Y: c.trained.mean, Spread: c.trained.std}, {Name: "fresh", Y: c.untrained.mean, Spread: c.untrained.std}},
				})
			}
		}
	}
	r.page.Heading("Transfer learning")
	r.page.Figure("transfer", figure)
	r.page.CSV("tables/transfer", errors)
	return nil
}
