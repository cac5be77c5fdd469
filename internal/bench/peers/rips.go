package main

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/hashicorp/go-hclog"

	"github.com/connectome/connectome/internal/arrayio"
	"github.com/connectome/connectome/internal/diagram"
	"github.com/connectome/connectome/internal/nn"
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
// Ripser alone is a program, which reads a binary file.
func compareRips(b *bench) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	ctx := context.Background()
	fashion := loadFashion()
	diagrams := compareDiagrams(b, trainConnectomes(b, fashion, 3, 20, 256, 128), 384, 2)
	compareDiagrams(b, trainConnectomes(b, fashion, 1, 1, 1400, 600), 2000, 1)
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

// trainConnectomes trains perceptrons on 50,000 images, and returns the files of their distances over the other 10,000.
func trainConnectomes(b *bench, fashion nn.Data, count, epochs int, hidden ...int) (paths []string) {
	ctx, a := context.Background(), nn.Architecture{Input: nn.Features(784), Hidden: hidden, Outputs: 10, Slope: 0.01}
	for seed := range uint64(count) {
		network := must(nn.New(a, seed))
		check(network.Train(ctx, someImages(fashion, 0, 50000), nn.Training{Epochs: epochs, Batch: 50, Optimizer: nn.SGD{Rate: 0.01, Momentum: 0.9}}))
		neurons := must(network.Activations(ctx, someImages(fashion, 50000, 60000), false))
		path := fmt.Sprintf("network-%d-%d.npy", neurons.Neurons, seed)
		check(arrayio.Save(filepath.Join(b.dir, path), arrayio.Slice("activations", neurons.Values, 10000, neurons.Neurons)))
		paths = append(paths, rival[string](b, 1, "rips.save_distances", path))
	}
	return paths
}

func compareDiagrams(b *bench, paths []string, nodes, runs int) []diagram.Diagram {
	count := len(paths)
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

	if _, err := exec.LookPath("ripser"); err != nil {
		hclog.Default().Warn("Ripser is not timed; Debian's package is ripser", "error", err)
		return diagrams
	}
	theirs = rival[ripsAnswer](b, 1, "rips.ripser", paths, runs)
	for m, path := range paths { // it rounds to float32, which can cost it the shortest bars
		agree("the total persistence of "+path, totalPersistence(diagrams[m]), totalPersistence(diagram.FromRows(theirs.Values[m])), 1e-4)
	}
	b.report(task, "Ripser", seconds/float64(count), theirs.Seconds/float64(count), 2)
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

func totalPersistence(d diagram.Diagram) (total float64) {
	for _, b := range d {
		total += b.Persistence()
	}
	return total
}

func meanBars(diagrams []diagram.Diagram) (bars int) {
	for _, d := range diagrams {
		bars += len(d)
	}
	return bars / len(diagrams)
}
