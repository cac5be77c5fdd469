// Package drawing plots significance profiles, with each motif drawn under its scores.
package drawing

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/connectome/connectome/internal/motif"
	"github.com/connectome/connectome/internal/report"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// Motif is one position on a profile's axis.
type Motif struct {
	motif.Pattern
	Undirected, Coloured bool
}

// PerRow is how many motifs fit side by side.
const PerRow = 14

// Profile returns a chart of series whose points belong to the motifs.
func Profile(title, label string, motifs []Motif, series []report.Series) report.Chart {
	return report.Chart{
		Title: title, Series: series, LegendLeft: true, Y: report.Axis{Label: label},
		X: report.Axis{Hidden: true, Min: -0.5, Max: float64(len(motifs)) - 0.5}, Extra: []plot.Plotter{axis(motifs)},
	}
}

// An axis draws motifs under a chart, each with its ID and name.
type axis []Motif

const (
	glyphTop    = 10
	glyphHeight = 34
	axisHeight  = glyphTop + glyphHeight + 34
)

// GlyphBoxes makes the chart leave room for the axis.
func (axis) GlyphBoxes(*plot.Plot) []plot.GlyphBox {
	return []plot.GlyphBox{{X: 0.5, Rectangle: vg.Rectangle{Min: vg.Point{Y: -axisHeight}}}}
}

func (a axis) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	if c.ContainsY(y(0)) {
		c.StrokeLine2(p.Y.LineStyle, c.Min.X, y(0), c.Max.X, y(0))
	}
	style := p.Y.Tick.Label
	style.Font.Size, style.XAlign, style.YAlign = 7, draw.XCenter, draw.YTop
	half, top := min(14, (x(1)-x(0))*0.32), c.Min.Y-glyphTop
	for i, m := range a {
		centre := x(float64(i))
		m.draw(c, vg.Rectangle{Min: vg.Point{X: centre - half, Y: top - glyphHeight}, Max: vg.Point{X: centre + half, Y: top}})
		shape := m.Shape()
		c.FillText(style, vg.Point{X: centre, Y: top - glyphHeight - 5}, fmt.Sprintf("%d\n%s", shape.ID(), strings.ReplaceAll(shape.Name(), " ", "\n")))
	}
}

// mostShapes is how many shapes a census's figure shows.
const mostShapes = 4 * PerRow

// Census returns the significance profile of a census, and under it the coloured classes that score highest.
// Without random networks it shows the counts.
func Census(c *pb.MotifCensus, normalised bool) (report.Figure, error) {
	figure := report.Figure{Columns: 1, Width: 760, Height: 250}
	if len(c.GetShapes()) == 0 {
		return figure, errors.New("there is no subgraph to draw")
	}
	label, value := "Z", (*pb.MotifProfileScore).GetScore
	if c.GetColoured() {
		label = "largest significant Z"
	}
	if normalised {
		label, value = label+", normalised", (*pb.MotifProfileScore).GetNormalised
	}
	var shapes, classes []bar
	for _, s := range c.GetShapes() {
		shapes = append(shapes, bar{s.GetMatrix(), float64(s.GetCount()), value(s.GetFanmod()), value(s.GetLayered())})
	}
	title := fmt.Sprintf("Shapes of %d nodes", c.GetSize())
	if len(shapes) > mostShapes {
		title = fmt.Sprintf("The leading %d of %d shapes of %d nodes", mostShapes, len(shapes), c.GetSize())
		shapes = leading(shapes, mostShapes)
	}
	if c.GetSample() < 1 {
		title += fmt.Sprintf(", estimated from a sample of %g", c.GetSample())
	}
	err := addRows(&figure, c, title, label, shapes, false)
	if err == nil && c.GetColoured() {
		for _, class := range c.GetClasses() {
			classes = append(classes, bar{class.GetMatrix(), float64(class.GetCount()), class.GetFanmod().GetZ(), class.GetLayered().GetZ()})
		}
		err = addRows(&figure, c, "The leading coloured classes", "Z", leading(classes, PerRow), true)
	}
	return figure, err
}

type bar struct {
	matrix                 string
	count, fanmod, layered float64
}

func leading(bars []bar, n int) []bar {
	slices.SortStableFunc(bars, func(a, b bar) int {
		return cmp.Or(cmp.Compare(math.Abs(b.fanmod), math.Abs(a.fanmod)), cmp.Compare(b.count, a.count))
	})
	return bars[:min(n, len(bars))]
}

// addRows adds the bars in rows that share a scale.
func addRows(figure *report.Figure, c *pb.MotifCensus, title, label string, bars []bar, coloured bool) error {
	var low, high float64
	first := len(figure.Charts)
	for row := range slices.Chunk(bars, PerRow) {
		var motifs []Motif
		series := []report.Series{{}, {Name: "FANMOD's null"}, {Name: "layered null"}}
		for _, b := range row {
			pattern, err := motif.ParsePattern(b.matrix)
			if err != nil {
				return err
			}
			motifs = append(motifs, Motif{pattern, c.GetUndirected(), coloured})
			for i, y := range []float64{b.count, b.fanmod, b.layered} {
				series[i].Y, series[i].Style = append(series[i].Y, y), report.Bars
			}
		}
		switch {
		case c.GetFanmod() == nil:
			series, label = series[:1], "count"
		case c.GetLayered() == nil:
			series = series[1:2]
		default:
			series = series[1:]
		}
		for _, s := range series {
			low, high = min(low, slices.Min(s.Y)), max(high, slices.Max(s.Y))
		}
		figure.Charts, title = append(figure.Charts, Profile(title, label, motifs, series)), ""
	}
	for i := first; i < len(figure.Charts); i++ {
		figure.Charts[i].X.Max = figure.Charts[first].X.Max
		figure.Charts[i].Y.Min, figure.Charts[i].Y.Max = low, high+0.2*(high-low) // with room for the legend
	}
	return nil
}
