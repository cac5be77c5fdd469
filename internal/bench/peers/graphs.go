package main

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"strings"

	"github.com/connectome/connectome/client"
	"github.com/connectome/connectome/internal/arrayio"
	"github.com/connectome/connectome/internal/word"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// These areas survey the commands that take one graph or two.
func init() {
	areas["survey-activations"] = surveyActivations
	areas["survey-graphs"] = surveyGraphs
}

// written is the workload that a Python function writes.
func (b *bench) written(name, function string, args ...any) workload {
	return workload{name, func() { rival[any](b, runtime.NumCPU(), function, args...) }}
}

var toFile = client.Arrays{File: "result.npy", Omit: true}

// firstRow sums the magnitudes in the first row of the matrix that a use wrote.
func firstRow([]byte) float64 {
	a, file, err := arrayio.OpenArray(toFile.File)
	check(err)
	defer func() { check(file.Close()) }()
	if a.Type.FitsFloat32() {
		return magnitude(must(arrayio.Values[float32](a))[1:a.Shape[1]])
	}
	return magnitude(must(arrayio.Values[float64](a))[1:a.Shape[1]])
}

func magnitude[T float32 | float64](values []T) (sum float64) {
	for _, v := range values {
		sum += math.Abs(float64(v))
	}
	return sum
}

func surveyActivations(b *bench) {
	uses := []use{topologyOf("`topology --activations`", true)}
	for _, m := range []struct {
		measure, rival string
		work           float64
	}{
		{"pearson", "float32 BLAS", 10}, {"spearman", "SciPy, BLAS", 10},
		{"partial", "scikit-learn, LAPACK", 32}, {"mutual-information", "SciPy, BLAS", 10},
	} {
		uses = append(uses, use{
			task: "`correlate -o`, " + m.measure, work: m.work,
			args: []string{"correlate", "activations.npy", "--measure", m.measure, "-o", toFile.File}, printed: firstRow,
			call: func(ctx context.Context, c *client.Client) float64 {
				in := client.Files("activations.npy")
				in.Measure = must(word.Parse[pb.Measure](m.measure))
				must(c.Correlate(ctx, in, toFile))
				return firstRow(nil)
			},
			rivals: against(m.rival, "graphs.correlate", m.measure), tolerance: 1e-4,
		})
	}
	size := func(samples, neurons int) workload {
		return b.written(fmt.Sprintf("%d samples x %d neurons", samples, neurons), "analysis.write_activations", samples, neurons)
	}
	b.survey(size(211, 97), size(1303, 750), size(1303, 2371), uses...)
}

func topologyOf(task string, activations bool) use {
	in, args := client.Files("a.npy"), []string{"topology", "a.npy", "--json"}
	if activations {
		in, args = client.Files("activations.npy"), []string{"topology", "activations.npy", "--activations", "--json"}
	}
	in.Activations = activations
	return use{
		task: task, args: args, printed: at("deaths", "sum"),
		call: func(ctx context.Context, c *client.Client) float64 {
			return must(c.Topology(ctx, in, client.TopologyOptions{Arrays: client.Arrays{Omit: true}})).Deaths.Sum
		},
		rivals: against(tunedNumPy, "graphs.topology", activations), tolerance: 1e-4,
	}
}

const tunedNumPy = "NumPy, Numba"

func surveyGraphs(b *bench) {
	pair := []string{"a.npy", "b.npy"}
	uses := []use{topologyOf("`topology`", false)}
	for _, order := range []float64{2, 1, math.Inf(1)} {
		text := strings.ToLower(strings.TrimPrefix(fmt.Sprint(order), "+"))
		uses = append(uses, distances("`distance`, order "+text, pair, client.DistanceOptions{Order: order},
			[]string{"--order", text}, against(tunedNumPy, "graphs.distance", text)))
	}
	uses = append(uses, use{
		task: "`gradient -o`", args: []string{"gradient", "a.npy", "b.npy", "-o", toFile.File}, printed: firstRow,
		call: func(ctx context.Context, c *client.Client) float64 {
			must(c.Gradient(ctx, client.Files(pair...), client.GradientOptions{Arrays: toFile}))
			return firstRow(nil)
		},
		rivals: against(tunedNumPy, "graphs.gradient"), tolerance: 1e-3,
	})
	size := func(nodes int) workload { return b.written(fmt.Sprintf("%d nodes", nodes), "graphs.write_pair", nodes) }
	b.survey(size(173), size(1171), size(3701), uses...)

	b.survey(size(97), size(347), size(1097), use{
		task: "`rips`", args: []string{"rips", "a.npy", "--json"}, printed: at("h1"),
		call: func(ctx context.Context, c *client.Client) (sum float64) {
			for _, bar := range must(c.Rips(ctx, client.Files("a.npy"), 0)).H1 {
				sum = sum + bar.Birth + bar.Death
			}
			return sum
		},
		rivals: against("GUDHI", "graphs.rips"), tolerance: 1e-6, work: 32,
	})
}

// distances is a use of `distance`, whose flags must say what its options do.
func distances(task string, files []string, o client.DistanceOptions, flags []string, rivals []contender) use {
	return use{
		task: task, args: append(append([]string{"distance", "--json"}, files...), flags...), printed: at("distance"),
		call: func(ctx context.Context, c *client.Client) (sum float64) {
			in := client.Files(files...)
			in.Activations = o.Method == pb.Method_METHOD_LAYERS
			matrix := must(c.Distance(ctx, in, o)).Distance
			for i := range matrix.SymmetricDim() {
				for j := range matrix.SymmetricDim() {
					sum += matrix.At(i, j)
				}
			}
			return sum
		},
		rivals: rivals, tolerance: 2e-3,
	}
}
