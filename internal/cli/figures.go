package cli

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/connectome/connectome/client"
	"github.com/connectome/connectome/internal/clustering"
	"github.com/connectome/connectome/internal/report"
)

// A figure shows no more than this many matrices or bands, and labels no more than this many points.
const (
	mostPanels = 12
	mostLabels = 40
)

func matrixChart(title string, m *mat.SymDense, names []string) report.Chart {
	n := m.SymmetricDim()
	return report.Chart{
		Title: title, X: report.Axis{Names: names}, Y: report.Axis{Names: names},
		Heat: &report.Heat{Rows: n, Columns: n, Values: m.RawSymmetric().Data},
	}
}

func heatFigure(chart report.Chart) report.Figure {
	return report.Figure{Charts: []report.Chart{chart}, Width: 520, Height: 480}
}

// connectomesFigure draws evenly spaced members, on one scale.
func connectomesFigure(c *client.Connectomes) report.Figure {
	n := len(c.Graphs)
	if n == 1 {
		return heatFigure(matrixChart(c.Names[0], c.Graphs[0], c.NodeNames))
	}
	figure, shown := report.Figure{Columns: 4, Width: 260, Height: 230}, min(n, mostPanels)
	var least, greatest float64
	for i := range shown {
		member := i * (n - 1) / (shown - 1)
		chart := matrixChart(c.Names[member], c.Graphs[member], nil)
		least, greatest = min(least, floats.Min(chart.Heat.Values)), max(greatest, floats.Max(chart.Heat.Values))
		figure.Charts = append(figure.Charts, chart)
	}
	for _, chart := range figure.Charts {
		chart.Heat.Min, chart.Heat.Max = least, greatest
	}
	return figure
}

func topologyFigure(t *client.Topology) report.Figure {
	// A value of rank r has r + 1 values at or below it.
	curve := func(s client.Summary, count func(atMost float64) float64) (counts []float64) {
		for _, rank := range s.Ranks {
			counts = append(counts, count(float64(rank+1)))
		}
		return counts
	}
	sorted := func(name string, s client.Summary) report.Series {
		return report.Series{Name: name, X: curve(s, func(n float64) float64 { return n / float64(s.Count) }), Y: s.Samples}
	}
	least := t.Births.Min
	if t.Deaths.Count > 0 {
		least = min(least, t.Deaths.Min)
	}
	betti := func(title, unit string, colour int, s client.Summary, count func(atMost float64) float64) report.Chart {
		return report.Chart{Title: title, X: report.Axis{Label: "threshold"}, Y: report.Axis{Label: unit}, Series: []report.Series{{
			X:     slices.Concat([]float64{least}, s.Samples, []float64{t.Births.Max}),
			Y:     slices.Concat([]float64{count(0)}, curve(s, count), []float64{count(float64(s.Count))}),
			Style: report.Steps, Colour: colour,
		}}}
	}
	return report.Figure{Charts: []report.Chart{
		{
			Title: t.Names[0], X: report.Axis{Label: "quantile"}, Y: report.Axis{Label: "weight"}, LegendLeft: true,
			Series: []report.Series{sorted("births", t.Births), sorted("deaths", t.Deaths)},
		},
		betti("Betti 0", "components", 1, t.Births, func(n float64) float64 { return 1 + n }),
		betti("Betti 1", "cycles", 2, t.Deaths, func(n float64) float64 { return float64(t.Deaths.Count) - n }),
	}}
}

// planeChart draws the members with a colour for each group, on axes of one scale.
func planeChart(title string, points []client.Point, names, groups []string) report.Chart {
	chart := report.Chart{Title: title, X: report.Axis{Label: "first principal coordinate"}, Y: report.Axis{Label: "second"}}
	low, high := client.Point{}, client.Point{}
	numbers, _ := clustering.Number(groups)
	for _, members := range clustering.Members(numbers) {
		s := report.Series{Name: groups[members[0]], Style: report.Points}
		for _, p := range clustering.Pick(points, members) {
			s.X, s.Y = append(s.X, p.X), append(s.Y, p.Y)
			low, high = client.Point{X: min(low.X, p.X), Y: min(low.Y, p.Y)}, client.Point{X: max(high.X, p.X), Y: max(high.Y, p.Y)}
		}
		if names != nil && len(names) <= mostLabels {
			s.Labels = clustering.Pick(names, members)
		}
		chart.Series = append(chart.Series, s)
	}
	reach := 0.6 * max(high.X-low.X, high.Y-low.Y)
	chart.X.Min, chart.X.Max = (low.X+high.X)/2-reach, (low.X+high.X)/2+reach
	chart.Y.Min, chart.Y.Max = (low.Y+high.Y)/2-reach, (low.Y+high.Y)/2+reach
	return chart
}

func distancesFigure(d *client.Distances) report.Figure {
	names := distinctParts(d.Names)
	return report.Figure{Width: 460, Height: 430, Charts: []report.Chart{
		matrixChart("Distances", d.Distance, names),
		planeChart("Members in the plane", d.Embedding, names, make([]string, len(names))),
	}}
}

// distinctParts drops the ending that all names share, from a separator on: sub-1_dti.csv becomes sub-1.
func distinctParts(names []string) []string {
	for at, r := range names[0] {
		ending := names[0][at:]
		if at > 0 && strings.ContainsRune("_.:/", r) && !slices.ContainsFunc(names, func(name string) bool { return !strings.HasSuffix(name, ending) }) {
			parts := make([]string, len(names))
			for i, name := range names {
				parts[i] = strings.TrimSuffix(name, ending)
			}
			return parts
		}
	}
	return names
}

func groupsFigure(t *client.GroupTest) report.Figure {
	title := fmt.Sprintf("Between over within: %.4g, p = %.3g", t.Statistic, t.P)
	return report.Figure{Width: 420, Height: 420, Charts: []report.Chart{planeChart(title, t.Embedding, nil, t.Labels)}}
}

// bandCharts draws a chart for each part of the barycenters, with one deviation either side of the mean.
func bandCharts(names []string, barycenters ...[]client.Band) (charts []report.Chart) {
	for part, first := range barycenters[0][:min(len(barycenters[0]), mostPanels)] {
		chart := report.Chart{
			Title: strings.ReplaceAll(first.Name, "_", " ") + ": mean ± deviation", LegendLeft: true,
			X: report.Axis{Label: "quantile"}, Y: report.Axis{Label: "weight"},
		}
		if first.Name == "edges" {
			chart.X.Label = "place among the pairs of nodes"
		}
		for i, bands := range barycenters {
			band := bands[part]
			chart.Series = append(chart.Series, report.Series{Name: names[i], X: band.Quantiles, Y: band.Mean.Samples, Spread: band.Std.Samples})
		}
		charts = append(charts, chart)
	}
	return charts
}

func barycenterFigure(b *client.Barycenter) report.Figure {
	return report.Figure{Columns: 3, Charts: bandCharts([]string{fmt.Sprint(len(b.Names), " members")}, b.Bands)}
}

func clusteringFigure(c *client.Clustering) report.Figure {
	var names []string
	var barycenters [][]client.Band
	for i, cluster := range c.Clusters {
		names, barycenters = append(names, fmt.Sprint("cluster ", i)), append(barycenters, cluster.Barycenter)
	}
	charts := []report.Chart{planeChart("Clusters", c.Embedding, nil, clustering.Pick(names, c.Assignments))}
	if c.Labels != nil {
		charts = append(charts, planeChart(fmt.Sprintf("Labels: purity %.2f", c.Purity), c.Embedding, nil, c.Labels))
	}
	if len(c.Scores) > 1 {
		silhouettes := report.Series{Style: report.LinePoints}
		for _, s := range c.Scores {
			silhouettes.X, silhouettes.Y = append(silhouettes.X, float64(s.K)), append(silhouettes.Y, s.Silhouette)
		}
		charts = append(charts, report.Chart{Title: "Silhouette", X: report.Axis{Label: "k"}, Series: []report.Series{silhouettes}})
	}
	charts = append(charts, bandCharts(names, barycenters...)...)
	return report.Figure{Charts: charts, Columns: min(3, int(math.Ceil(math.Sqrt(float64(len(charts)))))+len(charts)%2), Width: 320, Height: 300}
}

// diagramFigure draws the infinite bar on a dashed line above the others.
func diagramFigure(d *client.Diagram) report.Figure {
	components := report.Series{Name: "H0: components", Style: report.Points, Colour: 1}
	loops := report.Series{Name: "H1: loops", Style: report.Points, Colour: 2}
	var last float64
	add := func(s *report.Series, bars ...client.Bar) {
		for _, b := range bars {
			s.X, s.Y, last = append(s.X, b.Birth), append(s.Y, b.Death), max(last, b.Death)
		}
	}
	add(&components, d.H0[:len(d.H0)-1]...)
	add(&loops, d.H1...)
	infinity := 1.06 * cmp.Or(last, 1)
	add(&components, client.Bar{Death: infinity})

	const grey = 8
	ends := []float64{-0.03 * infinity, 1.03 * infinity}
	return report.Figure{Width: 380, Height: 380, Charts: []report.Chart{{
		Title: d.Names[0], LegendBottom: true,
		X: report.Axis{Label: "birth", Min: ends[0], Max: ends[1]},
		Y: report.Axis{Label: "death", Min: ends[0], Max: ends[1]},
		Series: []report.Series{
			{X: ends, Y: ends, Colour: grey}, components, loops,
			{Name: "never dies", X: ends, Y: []float64{infinity, infinity}, Style: report.Dashed, Colour: grey},
		},
	}}}
}
