package report

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/palette/moreland"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Heat is a matrix drawn in colours, with a scale beside it. A large one is averaged down to the picture's resolution.
type Heat struct {
	Rows, Columns int
	// Values are row-major. NaN is left blank.
	Values []float64
	// Min and Max fix the scale, unless they are equal. A scale that spans 0 diverges from it.
	Min, Max float64
	// Width and Height, if set, make the matrix a map of that extent, with row 0 at the bottom.
	// Otherwise cell (i, j) is centred on y = i, x = j, with row 0 at the top.
	Width, Height float64
	// Numbers, such as "%.0f", writes each value in its cell.
	Numbers string
	NoScale bool
	// Counts shades from white, and writes no number that rounds to 0.
	Counts bool
}

// mostPixels is the longest side of an embedded picture.
const mostPixels = 800

var darkToLight = []color.Color{
	color.NRGBA{68, 1, 84, 255}, color.NRGBA{59, 82, 139, 255}, color.NRGBA{33, 145, 140, 255}, color.NRGBA{94, 201, 98, 255}, color.NRGBA{250, 230, 70, 255},
}

var blueToWhite = []color.Color{color.NRGBA{8, 58, 120, 255}, color.NRGBA{80, 155, 205, 255}, color.NRGBA{245, 248, 252, 255}}

func (h *Heat) topDown() bool { return h.Height == 0 }

// addTo draws the scale at the right of canvas, and returns the rest of it.
func (h *Heat) addTo(p *plot.Plot, canvas draw.Canvas) draw.Canvas {
	low, high := h.limits()
	scale, _ := moreland.NewLuminance(darkToLight) // fails only if they do not brighten
	if h.Counts {
		scale, _ = moreland.NewLuminance(blueToWhite)
	} else if low < 0 && high > 0 {
		scale, low, high = moreland.SmoothBlueRed(), min(low, -high), max(high, -low)
	}
	scale.SetMin(0)
	scale.SetMax(1)
	shades := make([]color.Color, 255, 256)
	for i := range shades {
		shades[i], _ = scale.At((float64(i) + 0.5) / 255) // inside the range just set
	}
	if h.Counts {
		slices.Reverse(shades)
	}
	m := heatMap{h, low, high, append(shades, color.White)}
	p.Add(m)
	p.X.Padding, p.Y.Padding = 0, 0
	if h.NoScale {
		return canvas
	}
	const barWidth = 40
	ramp := &Heat{Rows: 255, Columns: 1, Width: 1, Height: 1}
	for i := range ramp.Rows {
		ramp.Values = append(ramp.Values, float64(i))
	}
	bar := newPlot("")
	bar.Add(plotter.NewImage(heatMap{ramp, 0, 254, m.shades}.picture(vg.Point{X: barWidth}), 0, low, 1, high))
	bar.HideX()
	bar.Y.Padding = 0
	bar.Draw(draw.Crop(canvas, canvas.Size().X-barWidth+4, 0, canvas.Size().Y*0.18, -canvas.Size().Y*0.14))
	return draw.Crop(canvas, 0, -barWidth, 0, 0)
}

func (h *Heat) limits() (low, high float64) {
	if h.Min != h.Max {
		return h.Min, h.Max
	}
	low, high = math.Inf(1), math.Inf(-1)
	for _, v := range h.Values {
		if (Axis{}).shows(v) {
			low, high = min(low, v), max(high, v)
		}
	}
	if low > high {
		return 0, 1
	} else if low == high {
		return low, low + max(1, math.Abs(low))
	}
	return low, high
}

// A heatMap is a plot.Plotter. Its last shade is for NaN.
type heatMap struct {
	*Heat
	low, high float64
	shades    color.Palette
}

func (m heatMap) shade(v float64) uint8 {
	if math.IsNaN(v) {
		return 255
	}
	return uint8(254 * max(0, min(1, (v-m.low)/(m.high-m.low))))
}

// picture draws the matrix for a space of that size. It enlarges a small one, since viewers would blur it.
func (m heatMap) picture(size vg.Point) image.Image {
	pixels := func(cells int, length vg.Length) (averaged, repeats int) {
		if cells > mostPixels || cells == 0 {
			return mostPixels, 1
		}
		return cells, max(1, min(int(2*length), mostPixels/2)/cells)
	}
	columns, across := pixels(m.Columns, size.X)
	rows, down := pixels(m.Rows, size.Y)
	picture := image.NewPaletted(image.Rect(0, 0, columns*across, rows*down), m.shades)
	for y := range rows {
		place := y
		if !m.topDown() {
			place = rows - 1 - y
		}
		band := picture.Pix[place*down*picture.Stride:][:down*picture.Stride]
		for x := range columns {
			shade := m.shade(m.mean(y, rows, x, columns))
			for i := range across {
				band[x*across+i] = shade
			}
		}
		for line := range slices.Chunk(band[picture.Stride:], picture.Stride) {
			copy(line, band)
		}
	}
	return picture
}

// mean averages the block (y, x) of the matrix cut into rows x columns blocks.
func (h *Heat) mean(y, rows, x, columns int) float64 {
	if rows == h.Rows && columns == h.Columns {
		return h.Values[y*columns+x]
	}
	top, bottom := y*h.Rows/rows, (y+1)*h.Rows/rows
	left, right := x*h.Columns/columns, (x+1)*h.Columns/columns
	var sum float64
	for row := top; row < bottom; row++ {
		sum += floats.Sum(h.Values[row*h.Columns+left : row*h.Columns+right])
	}
	return sum / float64((bottom-top)*(right-left))
}

func (m heatMap) DataRange() (left, right, bottom, top float64) {
	if m.topDown() {
		return -0.5, float64(m.Columns) - 0.5, -0.5, float64(m.Rows) - 0.5
	}
	return 0, m.Width, 0, m.Height
}

func (m heatMap) Plot(canvas draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&canvas)
	left, right, bottom, top := m.DataRange()
	canvas.DrawImage(vg.Rectangle{
		Min: vg.Point{X: x(left), Y: min(y(bottom), y(top))},
		Max: vg.Point{X: x(right), Y: max(y(bottom), y(top))},
	}, m.picture(canvas.Size()))
	if m.Numbers == "" {
		return
	}
	style := p.Legend.TextStyle
	style.Font, style.XAlign, style.YAlign = sans(7), draw.XCenter, draw.YCenter
	for i, v := range m.Values {
		if m.Counts && v <= 0.5 {
			continue
		}
		style.Color = color.Black
		if color.GrayModel.Convert(m.shades[m.shade(v)]).(color.Gray).Y < 110 {
			style.Color = color.White
		}
		canvas.FillText(style, vg.Point{X: x(float64(i % m.Columns)), Y: y(float64(i / m.Columns))}, fmt.Sprintf(m.Numbers, v))
	}
}
