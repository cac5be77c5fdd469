package report

import (
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/connectome/connectome/internal/table"
)

// Chart is one pair of axes, with series, a heat map, or series over a heat map.
type Chart struct {
	Title  string
	X, Y   Axis
	Series []Series
	Heat   *Heat
	// LegendLeft and LegendBottom move the legend from the top right corner.
	LegendLeft, LegendBottom bool
	// Extra is drawn last, in the data's coordinates.
	Extra []plot.Plotter
}

// Axis describes one side of a chart.
type Axis struct {
	Label string
	Log   bool
	// Min and Max fix the range, unless they are equal.
	Min, Max float64
	// Names label the positions 0, 1, 2... in place of numbers.
	Names  []string
	Hidden bool
}

func (c Chart) draw(canvas draw.Canvas) error {
	p := newPlot(c.Title)
	p.Legend.Top, p.Legend.Left = !c.LegendBottom, c.LegendLeft
	if c.Heat != nil {
		canvas = c.Heat.addTo(p, canvas)
	}
	for i := range c.Series {
		if err := c.addSeries(p, i); err != nil {
			return err
		}
	}
	p.Add(c.Extra...)
	if slices.ContainsFunc(c.Series, func(s Series) bool { return s.Style == Bars && s.Name != "" }) && !c.LegendBottom {
		p.Y.Max += (p.Y.Max - p.Y.Min) * 0.07 * float64(len(c.Series)) // room for the legend above the bars
	}
	c.X.configure(&p.X)
	c.Y.configure(&p.Y)
	if named := &p.X.Tick.Label; widest(*named, c.X.Names)*vg.Length(min(len(c.X.Names), mostNames)) > canvas.Size().X*0.7 {
		named.Rotation, named.XAlign, named.YAlign = math.Pi/2, draw.XRight, draw.YCenter
	}
	if c.Heat != nil && c.Heat.topDown() {
		p.Y.Scale = plot.InvertedScale{Normalizer: plot.LinearScale{}}
	}
	p.Draw(canvas)
	return nil
}

func sans(size vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

func newPlot(title string) *plot.Plot {
	p := plot.New()
	p.Title.Text, p.Title.Padding = table.Printable(title), 4
	p.Legend.Padding = 2
	p.Title.TextStyle.Font, p.Legend.TextStyle.Font = sans(11), sans(8)
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font, axis.Tick.Label.Font, axis.Tick.Length = sans(9), sans(8), 4
		axis.Tick.Marker = plot.TickerFunc(roundTicks)
	}
	return p
}

func widest(style text.Style, names []string) (width vg.Length) {
	for _, name := range names {
		width = max(width, style.Width(shorten(name)))
	}
	return width
}

// shorten keeps a long name from squeezing the chart away.
func shorten(name string) string {
	const most = 28
	if runes := []rune(name); len(runes) > most {
		name = string(slices.Concat(runes[:most/2], []rune("…"), runes[len(runes)-most/2+1:]))
	}
	return table.Printable(name)
}

// mostNames is how many labels fit along an axis.
const mostNames = 42

func (a Axis) configure(axis *plot.Axis) {
	axis.Label.Text = table.Printable(a.Label)
	if a.Min != a.Max {
		axis.Min, axis.Max = a.Min, a.Max
	}
	if a.Log && axis.Min > 0 && axis.Min <= axis.Max {
		if axis.Max < 10*axis.Min { // so that at least one power of ten is labelled
			axis.Min, axis.Max = axis.Min/3.2, axis.Max*3.2
		}
		axis.Scale, axis.Tick.Marker = plot.LogScale{}, plot.LogTicks{Prec: -1}
	}
	if len(a.Names) > 0 {
		var ticks plot.ConstantTicks
		for i := 0; i < len(a.Names); i += (len(a.Names) + mostNames - 1) / mostNames {
			ticks = append(ticks, plot.Tick{Value: float64(i), Label: shorten(a.Names[i])})
		}
		axis.Tick.Marker, axis.Min, axis.Max = ticks, -0.5, float64(len(a.Names))-0.5
	}
	if a.Hidden {
		axis.Tick.Marker, axis.Tick.Length, axis.Width, axis.Padding = plot.ConstantTicks{}, 0, 0, 0
	}
}
