package report

import (
	"bytes"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Format is a kind of picture file.
type Format string

// The formats, by their file extensions.
const (
	SVG Format = ".svg"
	PNG Format = ".png"
)

// FormatOf returns the format that a file's name asks for.
func FormatOf(path string) (Format, error) {
	if f := Format(strings.ToLower(filepath.Ext(path))); f == SVG || f == PNG {
		return f, nil
	}
	return "", fmt.Errorf("%s: a plot's name must end in .svg or .png", path)
}

// Figure is a grid of charts.
type Figure struct {
	// Caption stands under the figure in a report.
	Caption string
	Charts  []Chart
	// Columns is the grid's width. 0 means one row.
	Columns int
	// Width and Height are one chart's, in points. 0 picks a size that suits the grid.
	Width, Height float64
}

// Write draws the figure. The same figure gives the same bytes.
func (f Figure) Write(w io.Writer, format Format) error {
	columns := max(1, len(f.Charts))
	if f.Columns > 0 {
		columns = min(columns, f.Columns)
	}
	grid := draw.Tiles{Cols: columns, Rows: max(1, (len(f.Charts)+columns-1)/columns), PadX: 14, PadY: 14, PadLeft: 6, PadRight: 10, PadTop: 6, PadBottom: 6}
	width, height := vg.Length(f.Width), vg.Length(f.Height)
	if width == 0 {
		width = max(200, min(440, 860/vg.Length(columns)))
	}
	if height == 0 {
		height = width * 0.8
	}
	width, height = width*vg.Length(grid.Cols), height*vg.Length(grid.Rows)

	var canvas vg.CanvasWriterTo = vgsvg.New(width, height)
	if format == PNG {
		canvas = vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(144))}
	}
	page := draw.New(canvas)
	for i, chart := range f.Charts {
		if err := chart.draw(grid.At(page, i%columns, i/columns)); err != nil {
			return fmt.Errorf("plotting %q: %w", chart.Title, err)
		}
	}
	var file bytes.Buffer
	if _, err := canvas.WriteTo(&file); err != nil {
		return err
	}
	content := file.Bytes()
	if format == SVG { // vgsvg lets a picture keep its own proportions, so a heat map would leave its axes
		content = bytes.ReplaceAll(content, []byte("<image "), []byte(`<image preserveAspectRatio="none" `))
	}
	_, err := w.Write(content)
	return err
}
