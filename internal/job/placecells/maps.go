package placecells

import (
	"context"
	"fmt"
	"image/color"
	"io"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"

	"github.com/connectome/connectome/internal/arrayio"
	"github.com/connectome/connectome/internal/place"
	"github.com/connectome/connectome/internal/report"
	"github.com/connectome/connectome/internal/table"
)

// MapScore compares one place cell's true and predicted rate maps. Cells count from 1.
type MapScore struct {
	Environment int     `json:"environment"`
	Cell        int     `json:"cell"`
	MSE         float64 `json:"mse"`
	SSIM        float64 `json:"ssim"`
}

const (
	// The paper calls a map good if it passes these.
	goodMSE, goodSSIM = 5, 0.6
	// drawnCells is how many cells the page shows. The files hold them all.
	drawnCells = 10
)

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return stat.Mean(sorted[(len(sorted)-1)/2:len(sorted)/2+1], nil)
}

func (r *run) reportMaps(ctx context.Context) error {
	r.reportScores()
	for i, maps := range r.maps {
		rates, err := getMaps(ctx, r.runner, maps.GetRates())
		if err != nil {
			return err
		}
		r.page.Figure(fmt.Sprint("environment-", i), r.drawMaps(i, rates))
		r.page.File(fmt.Sprintf("maps/environment-%d.npy", i), func(w io.Writer) error {
			return arrayio.WriteNPY(w, arrayio.Stored(ctx, "", r.runner, maps.GetRates()))
		})
	}
	return nil
}

func (r *run) reportScores() {
	cells := int(r.PlaceCells.GetCount())
	summary := table.New("Predicted rate maps", "environment", "median MSE", "median SSIM", fmt.Sprint("MSE < ", goodMSE), fmt.Sprint("SSIM > ", goodSSIM))
	all := table.New("", "environment", "cell", "mse", "ssim")
	summarise := func(name any, mse, ssim []float64) {
		var low, high int
		for i := range mse {
			if mse[i] < goodMSE {
				low++
			}
			if ssim[i] > goodSSIM {
				high++
			}
		}
		table.Add(summary, name, report.Short(median(mse)), report.Short(median(ssim)), fmt.Sprint(low, " of ", len(mse)), fmt.Sprint(high, " of ", len(ssim)))
	}
	var mse, ssim []float64
	x, y := report.Axis{Label: "cell"}, report.Axis{Label: "environment"}
	for cell := range cells {
		x.Names = append(x.Names, fmt.Sprint(cell+1))
	}
	for i, maps := range r.maps {
		mse, ssim, y.Names = append(mse, maps.GetMse()...), append(ssim, maps.GetSsim()...), append(y.Names, fmt.Sprint(i))
		summarise(i, maps.GetMse(), maps.GetSsim())
		for cell := range cells {
			score := MapScore{i, cell + 1, maps.GetMse()[cell], maps.GetSsim()[cell]}
			r.results.Maps = append(r.results.Maps, score)
			table.Add(all, i, score.Cell, score.MSE, score.SSIM)
		}
	}
	summarise("all new", mse[cells:], ssim[cells:])

	heat := func(title string, values []float64, top float64) report.Chart {
		h := &report.Heat{Rows: len(r.maps), Columns: cells, Values: values, Max: top}
		if max(h.Rows, h.Columns) <= 15 {
			h.Numbers = "%.2f"
		}
		return report.Chart{Title: title, X: x, Y: y, Heat: h}
	}
	r.page.Heading("Rate maps")
	r.page.Headline("environments", summary)
	r.page.CSV("tables/maps", all)
	r.page.Figure("scores", report.Figure{
		Charts:  []report.Chart{heat("MSE", mse, 0), heat("SSIM", ssim, 1)},
		Caption: "Each predicted map against the true one. The surrogate was trained in environment 0 alone.",
	})
}

func (r *run) drawMaps(environment int, rates [2][]float32) report.Figure {
	cells, side := int(r.PlaceCells.GetCount()), int(r.Arena.GetGrid())
	figure := report.Figure{
		Columns: min(cells, drawnCells), Width: 100, Height: 29 + 86*min(2, max(0.5, r.Arena.GetHeight()/r.Arena.GetWidth())),
		Caption: fmt.Sprintf("True maps above predicted ones, in %s. Each pair shares a scale, from 0 to the rate in its title.", r.title(environment)),
	}
	figure.Charts = make([]report.Chart, 2*figure.Columns)
	for cell := range figure.Columns {
		pair := [2][]float64{place.Map(rates[truth], cells, cell), place.Map(rates[prediction], cells, cell)}
		peak := max(slices.Max(pair[truth]), slices.Max(pair[prediction]), 1e-9)
		titles := [2]string{fmt.Sprintf("cell %d: %.3g", cell+1, peak), fmt.Sprintf("SSIM %.2f", r.maps[environment].GetSsim()[cell])}
		for row, values := range pair {
			chart := r.arenaChart(environment, titles[row], color.White)
			chart.X.Hidden, chart.Y.Hidden = true, true
			chart.Heat = &report.Heat{Rows: side, Columns: side, Values: values, Max: peak, Width: r.Arena.GetWidth(), Height: r.Arena.GetHeight(), NoScale: true}
			figure.Charts[row*figure.Columns+cell] = chart
		}
	}
	return figure
}

// arenaChart spans the arena, and draws the barriers on top.
func (r *run) arenaChart(environment int, title string, ink color.Color) report.Chart {
	chart := report.Chart{Title: title, X: report.Axis{Max: r.Arena.GetWidth()}, Y: report.Axis{Max: r.Arena.GetHeight()}}
	for _, b := range arenaOf(r.Arena, r.scenes[environment].GetBarriers()).Barriers {
		chart.Extra = append(chart.Extra, &plotter.Line{XYs: plotter.XYs{plotter.XY(b.From), plotter.XY(b.To)}, LineStyle: draw.LineStyle{Color: ink, Width: 1.5}})
	}
	return chart
}
