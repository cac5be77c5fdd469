package connectomes

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/stat"

	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/report"
	"github.com/connectome/connectome/internal/word"
)

// A snapshot is Study 1 after some epochs, as results.json has it.
type snapshot struct {
	Epoch    int32              `json:"epoch"`
	Accuracy map[string]float64 `json:"accuracy"`
	Purity   []finding          `json:"purity,omitempty"`
}

func (p *protocol) reportSnapshots(ctx context.Context, r job.Runner, page *report.Report) ([]snapshot, error) {
	if len(p.snapshots) == 0 {
		return nil, nil
	}
	var snapshots []snapshot
	var names []string
	byStrategy := make([][]band, len(p.strategies))
	for _, s := range p.snapshots {
		bands, err := barycenters(ctx, r, s)
		if err != nil {
			return nil, err
		}
		at := snapshot{Epoch: *s.snapshot, Accuracy: map[string]float64{}, Purity: s.findings}
		for i, strategy := range p.strategies {
			at.Accuracy[strategy.name], byStrategy[i] = stat.Mean(strategy.accuracies(at.Epoch), nil), append(byStrategy[i], bands[i])
		}
		snapshots, names = append(snapshots, at), append(names, s.String())
	}

	page.Heading("Topology during training")
	page.Figure("snapshots", p.progressFigure(snapshots))
	for part, name := range bandParts {
		figure := report.Figure{Caption: fmt.Sprintf("The %s of each strategy's barycenter at each epoch, with one standard deviation either side.", name), Columns: 4, Height: 220}
		for i, s := range p.strategies {
			chart := bandChart(part, names, byStrategy[i])
			chart.Title, chart.Y.Max = s.name, 1
			figure.Charts = append(figure.Charts, chart)
		}
		page.Figure("snapshot-"+name, figure)
	}
	return snapshots, nil
}

func (p *protocol) progressFigure(snapshots []snapshot) report.Figure {
	chart := func(title string) report.Chart {
		return report.Chart{Title: title, X: report.Axis{Label: "epoch"}, Y: report.Axis{Max: 1}, LegendBottom: true}
	}
	series := func(name string, value func(i int) float64) report.Series {
		s := report.Series{Name: name, Style: report.LinePoints}
		for i, at := range snapshots {
			s.X, s.Y = append(s.X, float64(at.Epoch)), append(s.Y, value(i))
		}
		return s
	}
	accuracy, purity := chart("test accuracy"), chart("purity in Study 1")
	for _, s := range p.strategies {
		accuracy.Series = append(accuracy.Series, series(s.name, func(i int) float64 { return snapshots[i].Accuracy[s.name] }))
	}
	if len(p.strategies) == 1 {
		return report.Figure{Caption: "Accuracy as training goes on.", Charts: []report.Chart{accuracy}}
	}
	for m, method := range p.spec.GetMethods() {
		purity.Series = append(purity.Series, series(word.Of(method), func(i int) float64 { return p.snapshots[i].overall()[m].Mean }))
	}
	return report.Figure{Caption: "Accuracy, and how well connectomes tell the strategies apart, as training goes on.", Height: 300, Charts: []report.Chart{accuracy, purity}}
}
