package placecells

import (
	"context"
	"fmt"
	"image/color"
	"math"

	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/job/surrogates"
	"github.com/connectome/connectome/internal/report"
	"github.com/connectome/connectome/internal/table"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// Decoding is how well one decoder found the positions along the trajectory. Errors are Manhattan distances.
type Decoding struct {
	Likelihood string `json:"likelihood"`
	// Maps and Rates are each "true" or "surrogate".
	Maps  string `json:"maps"`
	Rates string `json:"rates"`
	// Hits is the fraction of positions within the hit distance.
	Hits        float64 `json:"hits"`
	MedianError float64 `json:"median_error"`
}

// drawnSteps is about the most positions that a chart shows.
const drawnSteps = 1500

func (r *run) decode(ctx context.Context) error {
	environment := int(r.Trajectory.GetEnvironment())
	spec := &pb.DecodeTask{Scene: r.scenes[environment], Maps: r.maps[environment].GetRates(), Trajectory: r.Trajectory}
	task := job.Task[*pb.DecodeTask]{Name: "the trajectory", Spec: spec, Memory: sceneMemory(spec.GetScene(), steps(r.Trajectory))}
	decoded, err := decoding.Run(ctx, r.runner, "decoding", []job.Task[*pb.DecodeTask]{task})
	if err != nil {
		return err
	}
	paths, err := surrogates.Rows(ctx, r.runner, decoded[0])
	if err != nil {
		return err
	}

	scores := table.New("Decoded positions in "+r.title(environment), "likelihood", "maps", "rates", fmt.Sprintf("within %g mm", r.GetHitDistance()), "median error (mm)")
	figure := report.Figure{Columns: 3, Height: 280, Caption: "The trajectory in grey, and the position decoded at each step. Steps at which no cell fires all decode to one point."}
	positions := table.New("", "x", "y")
	for i, d := range decoders {
		score := r.score(d, paths[0], paths[i+1])
		r.results.Decoding = append(r.results.Decoding, score)
		hits := report.Percent(score.Hits)
		table.Add(scores, score.Likelihood, score.Maps, score.Rates, hits, math.Round(score.MedianError))
		chart := r.arenaChart(environment, fmt.Sprintf("%v maps, %v rates (%v): %s", d.maps, d.rates, d.likelihood, hits), color.Black)
		chart.Series = []report.Series{thinned(paths[0], report.Line, report.Grey), thinned(paths[i+1], report.Points, 1+i%3)}
		figure.Charts = append(figure.Charts, chart)
		name := fmt.Sprintf("%v_%v_maps_%v_rates", d.likelihood, d.maps, d.rates)
		positions.Columns = append(positions.Columns, name+"_x", name+"_y")
	}
	for at := 0; at < len(paths[0]); at += 2 {
		var row []any
		for _, path := range paths {
			row = append(row, path[at], path[at+1])
		}
		table.Add(positions, row...)
	}
	r.page.Heading("Decoding")
	r.page.Headline("decoding", scores)
	r.page.Figure("paths", figure)
	r.page.CSV("tables/paths", positions)
	return nil
}

// score takes paths as x, y, x, y...
func (r *run) score(d decoder, walked, decoded []float64) Decoding {
	var hits float64
	errors := make([]float64, len(walked)/2)
	for i := range errors {
		if errors[i] = math.Abs(decoded[2*i]-walked[2*i]) + math.Abs(decoded[2*i+1]-walked[2*i+1]); errors[i] <= r.GetHitDistance() {
			hits++
		}
	}
	return Decoding{d.likelihood.String(), d.maps.String(), d.rates.String(), hits / float64(len(errors)), median(errors)}
}

func thinned(path []float64, style report.Style, colour int) report.Series {
	s := report.Series{Style: style, Colour: colour}
	for at := 0; at < len(path); at += 2 * (1 + len(path)/2/drawnSteps) {
		s.X, s.Y = append(s.X, path[at]), append(s.Y, path[at+1])
	}
	return s
}
