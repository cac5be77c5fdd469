package main

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime"

	"github.com/connectome/connectome/internal/arrayio"
	"github.com/connectome/connectome/internal/diagram"
	"github.com/connectome/connectome/internal/rips"
)

func init() { areas["rips"] = compareRips }

// A ripsAnswer is a rival's time, and its bars or distances.
type ripsAnswer struct {
	Name    string
	Seconds float64
	Values  [][]float64
}

// compareRips times both sides on one core, from memory to memory, on the connectomes of trained perceptrons.
func compareRips(b *bench) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	ctx := context.Background()
	diagrams := compareDiagrams(b, 8, 256, 128)
	compareDiagrams(b, 1, 1400, 600)
	for _, some := range [][]diagram.Diagram{diagrams[:2], diagrams} {
		comparePairs(b, "bottleneck", some, diagram.Rank, func(x, y diagram.Ranked) float64 {
			return must(diagram.Bottleneck(ctx, x, y, diagram.Sup))
		})
		comparePairs(b, "Wasserstein", some, diagram.Rank, func(x, y diagram.Ranked) float64 {
			return must(diagram.Wasserstein(ctx, x, y, 1, 2))
		})
		comparePairs(b, "sliced Wasserstein", some, diagram.Slice, diagram.Slices.Distance)
		comparePairs(b, "heat kernel", some, diagram.Diffuse, func(x, y *diagram.Heat) float64 { return must(x.Distance(ctx, y)) })
	}
}

func compareDiagrams(b *bench, count, first, second int) []diagram.Diagram {
	const runs = 2
	nodes, paths := first+second, rival[[]string](b, 1, "rips.connectomes", count, first, second)
	theirs := rival[ripsAnswer](b, 1, "rips.diagrams", paths, runs)
	diagrams := make([]diagram.Diagram, count)
	var seconds float64
	for m, path := range paths {
		a, file, err := arrayio.OpenArray(filepath.Join(b.dir, path))
		check(err)
		square := must(arrayio.Values[float64](a))
		seconds += fastest(runs, func() {
			distances := make([]float64, 0, nodes*(nodes-1)/2)
			for i := range nodes {
				distances = append(distances, square[i*nodes+i+1:(i+1)*nodes]...)
			}
			_, diagrams[m], err = rips.Persistence(context.Background(), distances, nodes, rips.Memory(nodes))
			check(err)
		})
		check(file.Close())
		agreeEach("the bars of "+path, diagrams[m].Rows(), theirs.Values[m], 0)
	}
	task := fmt.Sprintf("Rips diagram, %d neurons (%d bars), one core", nodes, meanBars(diagrams))
	b.report(task, "GUDHI", seconds/float64(count), theirs.Seconds/float64(count), 2)
	return diagrams
}

// comparePairs reports the time for each pair, with its share of preparing the diagrams.
func comparePairs[Form any](b *bench, method string, diagrams []diagram.Diagram, prepare func(diagram.Diagram) Form, between func(x, y Form) float64) {
	var rows [][]float64
	for _, d := range diagrams {
		rows = append(rows, d.Rows())
	}
	runs := max(2, 80/(len(diagrams)*len(diagrams)))
	theirs := rival[ripsAnswer](b, 1, "rips.distances", method, rows, runs)
	var distances []float64
	seconds := fastest(runs, func() {
		forms := make([]Form, len(diagrams))
		for i, d := range diagrams {
			forms[i] = prepare(d)
		}
		distances = distances[:0]
		for i, x := range forms {
			for _, y := range forms[i+1:] {
				distances = append(distances, between(x, y))
			}
		}
	})
	agreeEach(method, distances, theirs.Values[0], 1e-6)
	pairs := float64(len(distances))
	task := fmt.Sprintf("Distance of Rips diagrams, %s, per pair among %d, one core", method, len(diagrams))
	b.report(task, theirs.Name, seconds/pairs, theirs.Seconds/pairs, 2)
}

func agreeEach(what string, ours, theirs []float64, tolerance float64) {
	agree(what+", in number", float64(len(ours)), float64(len(theirs)), 0)
	for i, value := range ours {
		agree(what, value, theirs[i], tolerance)
	}
}

func meanBars(diagrams []diagram.Diagram) (bars int) {
	for _, d := range diagrams {
		bars += len(d)
	}
	return bars / len(diagrams)
}
