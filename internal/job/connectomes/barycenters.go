package connectomes

import (
	"context"

	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/job/analysis"
	"github.com/connectome/connectome/internal/job/topology"
	"github.com/connectome/connectome/internal/report"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// A band is a barycenter's births and deaths, ready to draw.
type band [2]report.Series

// barycenters returns the band of each of a study's labels.
func barycenters(ctx context.Context, r job.Runner, s *study) ([]band, error) {
	r = job.Within(r, s.String())
	set, err := topology.Prepare(ctx, r, s.members, pb.Method_METHOD_TOP)
	if err != nil {
		return nil, err
	}
	defer set.Release()
	bands := make([]band, min(len(s.names), mostLabelsDrawn))
	for label := range bands {
		parts, err := set.Barycenter(ctx, s.items(label))
		if err != nil {
			return nil, err
		}
		for i, whole := range parts {
			part, err := analysis.DescribeBand(ctx, r, whole)
			if err != nil {
				return nil, err
			}
			bands[label][i] = report.Series{X: part.GetQuantiles(), Y: part.GetMean().GetValues(), Spread: part.GetStd().GetValues()}
		}
	}
	return bands, nil
}

var bandParts = []string{"births", "deaths"}

func bandChart(part int, names []string, bands []band) report.Chart {
	chart := report.Chart{
		Title: bandParts[part], X: report.Axis{Label: "quantile", Max: 1}, Y: report.Axis{Label: "|correlation|"},
		LegendLeft: part == 1, LegendBottom: part == 0,
	}
	for i, b := range bands {
		if len(bands) <= mostLabelsNamed {
			b[part].Name = names[i]
		}
		chart.Series = append(chart.Series, b[part])
	}
	return chart
}

func bandFigure(caption string, names []string, bands []band) report.Figure {
	return report.Figure{Caption: caption, Height: 280, Charts: []report.Chart{bandChart(0, names, bands), bandChart(1, names, bands)}}
}
