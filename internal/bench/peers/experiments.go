package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/connectome/connectome/client"
	"github.com/connectome/connectome/internal/place"
)

func init() {
	areas["experiments"] = func(b *bench) {
		loadFashion() // so that no time includes a download
		surveyConnectomes(b)
		surveySweep(b)
		surveyMotifExperiment(b)
		surveyCircuits(b)
		surveyPlaceCells(b)
	}
}

// experimentFile is in JSON, which is YAML too, so that both sides read the same settings.
const experimentFile, resultsFolder = "experiment.json", "results"

// An experiment is timed from its file to its report. The two sides draw different random numbers, so they can agree
// only roughly, on a mean.
type experiment struct {
	task, file string
	// sizes fill in the file's last verb, for the usual workload and the large one. The small one is the usual one.
	sizes     [2]any
	workloads [2]string
	mean      func() float64
	rivals    []contender
	tolerance float64
}

func (b *bench) surveyRun(e experiment) {
	sized := func(i int) workload {
		return workload{e.workloads[i], func() { check(os.WriteFile(experimentFile, fmt.Appendf(nil, e.file, e.sizes[i]), 0o666)) }}
	}
	b.survey(sized(0), sized(0), sized(1), use{
		task: e.task, args: []string{"run", experimentFile, "-o", resultsFolder, "--no-cache"},
		printed: func([]byte) float64 { return e.mean() },
		call: func(ctx context.Context, c *client.Client) float64 {
			must(c.RunExperiment(ctx, must(client.ReadExperiment(experimentFile)), resultsFolder))
			return e.mean()
		},
		rivals: e.rivals, tolerance: e.tolerance, target: 2,
	})
}

func resultsIn[T any](folder string) (results T) {
	check(json.Unmarshal(must(os.ReadFile(filepath.Join(resultsFolder, folder, "results.json"))), &results))
	return results
}

func meanOver[T any](items []T, value func(T) float64) (mean float64) {
	for _, item := range items {
		mean += value(item) / float64(len(items))
	}
	return mean
}

// connectomesFile lacks its last keys and its closing brace.
func connectomesFile() string {
	return `{"kind": "connectomes", "dataset": {"name": "fashion-mnist", "path": ` + string(must(json.Marshal(fashionFolder()))) + `, "samples": 5003},
"network": {"hidden": [90, 45], "slope": 0.01}, "training": {"epochs": 3}, "methods": ["top"], "trials": 7,
"strategies": {"vanilla": {}, "batchnorm": {"batchnorm": true}, "dropout": {"rate": 0.2}, "l2": {"lambda": 0.001}}, `
}

func meanAccuracy(folder string) float64 {
	accuracy := resultsIn[struct{ Accuracy map[string]float64 }](folder).Accuracy
	return meanOver([]string{"vanilla", "batchnorm", "dropout", "l2"}, func(strategy string) float64 { return accuracy[strategy] })
}

var connectomesRival = against("PyTorch, NumPy, scikit-learn; no report", "experiments.connectomes", experimentFile)

func surveyConnectomes(b *bench) {
	b.surveyRun(experiment{
		task: "`run` connectomes, both studies", file: connectomesFile() + `"networks": %d}`,
		sizes: [2]any{3, 30}, workloads: [2]string{"12 networks", "120 networks"},
		mean: func() float64 { return meanAccuracy("") }, rivals: connectomesRival, tolerance: 0.04,
	})
}

func surveySweep(b *bench) {
	rates := func(points int) string {
		var list []float64
		for i := range points {
			list = append(list, float64(80+3*i)/1e4)
		}
		return string(must(json.Marshal(list)))
	}
	type point struct{ Folder string }
	b.surveyRun(experiment{
		task: "`run` a sweep of connectomes", file: connectomesFile() + `"networks": 2, "sweep": {"training.rate": %s}}`,
		sizes: [2]any{rates(1), rates(10)}, workloads: [2]string{"1 point of 8 networks", "10 points"},
		mean: func() float64 {
			return meanOver(resultsIn[struct{ Points []point }]("").Points, func(p point) float64 { return meanAccuracy(p.Folder) })
		},
		rivals: connectomesRival, tolerance: 0.04,
	})
}

func surveyMotifExperiment(b *bench) {
	type census struct{ Subgraphs struct{ Mean float64 } }
	b.surveyRun(experiment{
		task: "`run` motifs",
		file: `{"kind": "motifs", "data": "tree", "inits": "normal", "samples": 1801, "network": {"hidden": [23, 11]}, "training": {"epochs": 19},
"sizes": 4, "census": {"density": 0.23, "uncoloured": true, "random": 70}, "seeds": %d}`,
		sizes: [2]any{3, 30}, workloads: [2]string{"3 seeds", "30 seeds"},
		mean: func() float64 {
			return meanOver(resultsIn[struct{ Censuses []census }]("").Censuses, func(c census) float64 { return c.Subgraphs.Mean })
		},
		rivals: against("stacked NumPy, igraph; one null model, no report", "experiments.motifs", experimentFile), tolerance: 0.15,
	})
}

func surveyCircuits(b *bench) {
	type fit struct {
		Test     float64 `json:"test_mse"`
		Baseline float64 `json:"baseline_mse"`
	}
	b.surveyRun(experiment{
		task: "`run` circuits, two families",
		file: `{"kind": "circuits", "circuits": {"complex": {"width": 150}, "wider": {"base": "complex", "width": 190}}, "bins": 37, "studies": "connectomes",
"surrogates": {"lstm": {"width": 45, "depth": 1, "epochs": 7, "batch": 11}, "mlp": {"width": 90, "depth": 2, "epochs": 7, "batch": 11}},
"sequences": {"validation": 30, "test": 90, "training": %d}}`,
		sizes: [2]any{230, 2300}, workloads: [2]string{"230 sequences", "2,300 sequences"},
		mean: func() float64 {
			return meanOver(resultsIn[struct{ Surrogates []fit }]("").Surrogates, func(f fit) float64 { return f.Test / f.Baseline })
		},
		// The test error has a heavy tail, and each side draws circuits of its own.
		rivals: against("PyTorch, NumPy; no diagnostics or report", "experiments.circuits", experimentFile), tolerance: 0.3,
	})
}

func surveyPlaceCells(b *bench) {
	type score struct{ SSIM float64 }
	const cells = 10
	arenas := append([]place.Arena{{Width: place.PaperSide, Height: place.PaperSide, Barriers: []place.Barrier{}}}, place.NovelArenas(place.PaperSide, place.PaperSide)...)
	b.surveyRun(experiment{
		task: "`run` place-cells, 11 arenas",
		file: `{"kind": "place-cells", "positions": {"training": 7001, "validation": 500, "test": 900},
"surrogate": {"width": 90, "depth": 2, "epochs": 23, "batch": 110}, "arena": {"grid": %d}}`,
		sizes: [2]any{57, 180}, workloads: [2]string{"maps of 57 x 57", "maps of 180 x 180"},
		mean: func() float64 {
			return meanOver(resultsIn[struct{ Maps []score }]("").Maps[:cells], func(s score) float64 { return s.SSIM })
		},
		rivals: against("PyTorch, NumPy; no walk or report", "experiments.place_cells", experimentFile, arenas), tolerance: 0.03,
	})
}
