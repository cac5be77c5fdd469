package report

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Style is how a series is drawn.
type Style int

// The styles. Bars of one chart stand side by side, on a linear axis.
const (
	Line Style = iota
	Dashed
	Faint
	Steps
	Points
	LinePoints
	Bars
)

// Series is a sequence of points. Those that an axis cannot show, such as infinities, are left out.
type Series struct {
	// Name is the legend's entry, if any.
	Name string
	// X defaults to 0, 1, 2...
	X, Y []float64
	// Spread, if set, is drawn either side of Y: a band around a line, and error bars otherwise.
	Spread []float64
	// Labels, if set, are written beside the points.
	Labels []string
	Style  Style
	// Colour, counted from 1, overrides the colour that goes with the series' position.
	Colour int
}

// Counting returns first, first+1, ..., one for each of values.
func Counting(first float64, values []float64) []float64 {
	numbers := make([]float64, len(values))
	for i := range numbers {
		numbers[i] = first + float64(i)
	}
	return numbers
}

// Level returns a dashed line at a height, across the span of x.
func Level(name string, height float64, x []float64) Series {
	return Series{Name: name, X: []float64{x[0], x[len(x)-1]}, Y: []float64{height, height}, Style: Dashed, Colour: Grey}
}

// The colours that stand apart from the rest, for a reference or a baseline.
const (
	Black = 7
	Grey  = 8
)

// colours are Okabe and Ito's colour-blind-safe set, less its yellow, and three more.
var colours = []color.NRGBA{
	{0, 114, 178, 255}, {213, 94, 0, 255}, {0, 158, 115, 255}, {204, 121, 167, 255}, {230, 159, 0, 255},
	{86, 180, 233, 255}, {0, 0, 0, 255}, {140, 140, 140, 255}, {110, 60, 170, 255}, {130, 90, 40, 255},
}

// Colour returns the palette's colour n, counted from 1.
func Colour(n int) color.NRGBA { return colours[(n-1)%len(colours)] }

func paler(c color.NRGBA, alpha uint8) color.NRGBA {
	c.A = alpha
	return c
}

// drawable is the part of a series that the axes can show.
type drawable struct {
	plotter.XYs
	plotter.YErrors
	labels []string
}

func (a Axis) shows(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) && (!a.Log || v > 0) }

func (c Chart) drawable(s Series) (d drawable) {
	for i, y := range s.Y {
		x := float64(i)
		if s.X != nil {
			x = s.X[i]
		}
		if !c.X.shows(x) || !c.Y.shows(y) {
			continue
		}
		d.XYs = append(d.XYs, plotter.XY{X: x, Y: y})
		if s.Labels != nil {
			d.labels = append(d.labels, shorten(s.Labels[i]))
		}
		if s.Spread != nil {
			var spread struct{ Low, High float64 }
			if c.Y.shows(y + s.Spread[i]) {
				spread.High = s.Spread[i]
			}
			if c.Y.shows(y - s.Spread[i]) {
				spread.Low = s.Spread[i]
			}
			d.YErrors = append(d.YErrors, spread)
		}
	}
	return d
}

func (c Chart) addSeries(p *plot.Plot, index int) error {
	s := c.Series[index]
	d := c.drawable(s)
	if len(d.XYs) == 0 {
		return nil
	}
	ink := Colour(index + 1)
	if s.Colour > 0 {
		ink = Colour(s.Colour)
	}
	var key []plot.Thumbnailer
	switch s.Style {
	case Bars:
		key = append(key, c.addBars(p, index, d.XYs, ink))
	case Points:
	default:
		if d.YErrors != nil {
			p.Add(d.band(paler(ink, 60)))
			d.YErrors = nil
		}
		line := styledLine(d.XYs, s.Style, ink)
		p.Add(line)
		key = append(key, line)
	}
	if s.Style == Points || s.Style == LinePoints {
		points := &plotter.Scatter{XYs: d.XYs, GlyphStyle: draw.GlyphStyle{Color: paler(ink, 200), Radius: 2.2, Shape: draw.CircleGlyph{}}}
		p.Add(points)
		key = append(key, points)
	}
	if s.Name != "" {
		p.Legend.Add(shorten(s.Name), key...)
	}
	if d.YErrors != nil {
		p.Add(&plotter.YErrorBars{XYs: d.XYs, YErrors: d.YErrors, LineStyle: draw.LineStyle{Color: color.Gray{60}, Width: 0.6}, CapWidth: 2})
	}
	if d.labels == nil {
		return nil
	}
	labels, err := plotter.NewLabels(plotter.XYLabels{XYs: d.XYs, Labels: d.labels})
	if err != nil {
		return err
	}
	labels.Offset = vg.Point{X: 3, Y: 2}
	for i := range labels.TextStyle {
		labels.TextStyle[i].Font = sans(6)
	}
	p.Add(labels)
	return nil
}

func styledLine(points plotter.XYs, style Style, ink color.NRGBA) *plotter.Line {
	line := &plotter.Line{XYs: points, LineStyle: draw.LineStyle{Color: ink, Width: 1.3}}
	switch style {
	case Dashed:
		line.Dashes = []vg.Length{4, 3}
	case Faint:
		line.Color, line.Width = paler(ink, 90), 0.5
	case Steps:
		line.StepStyle = plotter.PostStep
	}
	return line
}

func (d drawable) band(fill color.Color) *plotter.Polygon {
	upper, lower := slices.Clone(d.XYs), slices.Clone(d.XYs)
	for i, spread := range d.YErrors {
		upper[i].Y += spread.High
		lower[i].Y -= spread.Low
	}
	slices.Reverse(lower)
	return &plotter.Polygon{XYs: []plotter.XYs{append(upper, lower...)}, Color: fill}
}

// addBars moves the points sideways, to this series' place among the chart's bars.
func (c Chart) addBars(p *plot.Plot, index int, points plotter.XYs, fill color.Color) plot.Thumbnailer {
	var place, count float64
	for i, s := range c.Series {
		if i == index {
			place = count
		}
		if s.Style == Bars {
			count++
		}
	}
	pitch := 1.0
	if len(points) > 1 {
		pitch = points[1].X - points[0].X
	}
	width := 0.8 * pitch / count
	bars := &plotter.Polygon{Color: fill}
	for i := range points {
		points[i].X += (place - (count-1)/2) * width
		left, right, top := points[i].X-width/2, points[i].X+width/2, points[i].Y
		bars.XYs = append(bars.XYs, plotter.XYs{{X: left}, {X: left, Y: top}, {X: right, Y: top}, {X: right}})
	}
	p.Add(bars)
	return bars
}
