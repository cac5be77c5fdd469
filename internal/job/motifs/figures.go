package motifs

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/connectome/connectome/internal/motif"
	"github.com/connectome/connectome/internal/motif/drawing"
	"github.com/connectome/connectome/internal/report"
	"github.com/connectome/connectome/internal/word"
)

// colourOf shows the initial snapshot in grey.
func colourOf(snapshot int) int { return cmp.Or(snapshot, report.Grey) }

func (e *experiment) covariances() report.Figure {
	figure := report.Figure{Caption: "Covariances of the features, for the first seed.", Width: 340}
	for _, kind := range e.GetData() {
		d := drawData(kind, int(e.GetSamples()), e.trials[0][0].task.GetSeed())
		rows := mat.NewDense(len(d.Labels), motif.Features, nil)
		rows.Apply(func(i, j int, _ float64) float64 { return float64(d.Values[i*motif.Features+j]) }, rows)
		var covariance mat.SymDense
		stat.CovarianceMatrix(&covariance, rows, nil)
		figure.Charts = append(figure.Charts, report.Chart{
			Title: word.Of(kind), X: report.Axis{Label: "feature"}, Y: report.Axis{Label: "feature"},
			Heat: &report.Heat{Rows: motif.Features, Columns: motif.Features, Values: mat.DenseCopyOf(&covariance).RawMatrix().Data},
		})
	}
	return figure
}

func appendSpread(s *report.Series, value spread) {
	s.Y, s.Spread = append(s.Y, value.Mean), append(s.Spread, value.Std)
}

func (e *experiment) learningCurves() report.Figure {
	figure := report.Figure{Caption: "Accuracy after each epoch: on the training rows (solid) and on the validation rows (dashed).", Height: 260}
	for set, kind := range e.GetData() {
		chart := report.Chart{Title: word.Of(kind), X: report.Axis{Label: "epoch"}, Y: report.Axis{Label: "accuracy"}, LegendBottom: true}
		for i, trials := range e.trials {
			training := report.Series{Name: word.Of(e.GetInits()[i]), Colour: i + 3}
			validation := report.Series{Style: report.Dashed, Colour: training.Colour}
			for epoch := range e.GetTraining().GetEpochs() + 1 {
				appendSpread(&training, over(trials, func(t *trial) float64 { return t.accuracy[set*dataParts+trainingPart][epoch] }))
				validation.Y = append(validation.Y, over(trials, func(t *trial) float64 { return t.accuracy[set*dataParts+validationPart][epoch] }).Mean)
			}
			chart.Series = append(chart.Series, training, validation)
		}
		figure.Charts = append(figure.Charts, chart)
	}
	return figure
}

func (e *experiment) weightDensities() report.Figure {
	figure := report.Figure{Caption: "Densities of the weights of all seeds, before and after training."}
	for i, trials := range e.trials {
		chart := report.Chart{Title: word.Of(e.GetInits()[i]), X: report.Axis{Label: "weight"}, Y: report.Axis{Label: "density"}}
		for snapshot, state := range e.states() {
			var weights []float64
			for _, t := range trials {
				weights = append(weights, t.snapshots.weights(snapshot)...)
			}
			x, y := density(weights)
			chart.Series = append(chart.Series, report.Series{Name: state, X: x, Y: y, Colour: colourOf(snapshot)})
		}
		figure.Charts = append(figure.Charts, chart)
	}
	return figure
}

// density is a Gaussian kernel estimate with Silverman's bandwidth, from the values rounded to its own grid.
func density(values []float64) (x, y []float64) {
	const points = 400
	n := float64(len(values))
	kernel := distuv.Normal{Sigma: 1.06 * stat.StdDev(values, nil) * math.Pow(n, -0.2)}
	low := slices.Min(values) - 3*kernel.Sigma
	step := (slices.Max(values) + 3*kernel.Sigma - low) / (points - 1)
	var counts, heights [points]float64
	for apart := range heights {
		heights[apart] = kernel.Prob(float64(apart) * step)
	}
	for _, v := range values {
		counts[int(math.Round((v-low)/step))]++
	}
	x, y = make([]float64, points), make([]float64, points)
	for i := range x {
		x[i] = low + float64(i)*step
		for j, count := range counts {
			y[i] += count / n * heights[max(i-j, j-i)]
		}
	}
	return x, y
}

// profileFigures returns the profiles of the shapes under each null model, and every shape's trained score against its initial one.
func (e *experiment) profileFigures(f *findings, size int32, shapes []profileFinding) (profiles, changes report.Figure, err error) {
	shapes = slices.SortedFunc(slices.Values(shapes), func(a, b profileFinding) int { return cmp.Compare(a.ID, b.ID) })
	motifs := make([]drawing.Motif, len(shapes))
	for i, s := range shapes {
		if motifs[i].Pattern, err = motif.ParsePattern(s.Matrix); err != nil {
			return profiles, changes, err
		}
	}
	profiles = report.Figure{
		Columns: len(nulls), Width: 440, Height: 250,
		Caption: fmt.Sprintf("Significance profiles of the %d shapes that score highest under FANMOD's null model. Each chart has its own scale.", len(shapes)),
	}
	changes = report.Figure{Columns: len(e.trials), Width: 280, Caption: "Each shape's mean score after training against that before. Training raised those above the diagonal."}
	for _, scheme := range e.GetInits() {
		for _, null := range nulls {
			var series []report.Series
			for snapshot, state := range e.states() {
				s := report.Series{Name: state, Style: report.Bars, Colour: colourOf(snapshot)}
				for _, shape := range shapes {
					appendSpread(&s, f.profile(place{word.Of(scheme), state}, null.name, shape).Score)
				}
				series = append(series, s)
			}
			profiles.Charts = append(profiles.Charts, drawing.Profile(word.Of(scheme)+", "+null.title, "score", motifs, series))
		}
	}
	for _, null := range nulls {
		for _, scheme := range e.GetInits() {
			means := map[string][]float64{}
			for _, p := range f.Profiles {
				if p.Size == size && p.Null == null.name && p.Init == word.Of(scheme) {
					means[p.Snapshot] = append(means[p.Snapshot], p.Score.Mean)
				}
			}
			changes.Charts = append(changes.Charts, changeChart(word.Of(scheme)+", "+null.title, e.states(), means))
		}
	}
	return profiles, changes, nil
}

func changeChart(title string, states []string, means map[string][]float64) report.Chart {
	chart := report.Chart{Title: title, X: report.Axis{Label: "initial score"}, Y: report.Axis{Label: "trained score"}, LegendBottom: true}
	diagonal := []float64{0, 0}
	for snapshot, state := range states {
		diagonal[0], diagonal[1] = min(diagonal[0], slices.Min(means[state])), max(diagonal[1], slices.Max(means[state]))
		if snapshot > 0 {
			chart.Series = append(chart.Series, report.Series{Name: state, X: means[states[0]], Y: means[state], Style: report.Points, Colour: colourOf(snapshot)})
		}
	}
	chart.Series = append(chart.Series, report.Series{X: diagonal, Y: diagonal, Style: report.Dashed, Colour: colourOf(0)})
	return chart
}
