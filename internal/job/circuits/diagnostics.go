package circuits

import (
	"context"
	"fmt"
	"math"

	"github.com/connectome/connectome/internal/job/surrogates"
	"github.com/connectome/connectome/internal/report"
	"github.com/connectome/connectome/internal/table"
)

// Diagnostics describe a circuit's standardised training outputs, before any noise.
type Diagnostics struct {
	Circuit string `json:"circuit"`
	// Entropy is each output's, in nats.
	Entropy []float64 `json:"entropy"`
	// Eigenvalues are the variances of the principal components, largest first.
	Eigenvalues []float64 `json:"eigenvalues"`
}

func (r *run) reportData(ctx context.Context) error {
	most := math.Log(float64(r.Sequences.GetTraining() * r.GetBins()))
	entropies := report.Chart{X: report.Axis{Label: "output"}, Y: report.Axis{Label: "entropy (nats)", Max: 1.05 * most}}
	variances := report.Chart{X: report.Axis{Label: "principal component"}, Y: report.Axis{Label: "variance"}}
	all := table.New("", "circuit", "index", "entropy", "eigenvalue")
	for _, s := range r.subjects {
		rows, err := surrogates.Rows(ctx, r.runner, s.data.GetDiagnostics())
		if err != nil {
			return err
		}
		d, indices := Diagnostics{s.name, rows[0], rows[1]}, report.Counting(1, rows[0])
		r.results.Diagnostics = append(r.results.Diagnostics, d)
		entropies.Series = append(entropies.Series, report.Series{X: indices, Y: d.Entropy, Style: report.Bars})
		variances.Series = append(variances.Series, report.Series{Name: s.name, X: indices, Y: d.Eigenvalues, Style: report.LinePoints})
		for i := range indices {
			table.Add(all, s.name, i+1, d.Entropy[i], d.Eigenvalues[i])
		}
	}
	r.page.Heading("What the circuits put out")
	r.page.Figure("diagnostics", report.Figure{
		Charts:  []report.Chart{entropies, variances},
		Caption: fmt.Sprintf("The standardised training outputs. One whose values all differ has %.3g nats, and a constant one has 0.", most),
	})
	r.page.CSV("tables/diagnostics", all)
	if r.Recorded == nil {
		return nil
	}
	data := r.subjects[0].data
	if err := surrogates.ReportScaling(ctx, r.runner, r.page, "input", data.GetInputScaling()); err != nil {
		return err
	}
	return surrogates.ReportScaling(ctx, r.runner, r.page, "output", data.GetTargetScaling())
}
