package main

import (
	"context"
	"fmt"
	"runtime"
	"slices"

	"github.com/connectome/connectome/client"
)

// Activations are tall, so that reading them takes longer than their graph does.
const readingNeurons = 61

func init() {
	areas["reading-arrays"] = func(b *bench) {
		b.surveyActivations(421_007,
			reading("npy", "plain.npy", "np.load, mapped"),
			reading("a folder of 199 npy files", "batches", "np.load of each"),
			reading("float16 npy", "half.npy", "np.load and PyTorch"),
			reading("npz", "stored.npz", "np.load"),
			reading("BF16 safetensors", "brain.safetensors", "safetensors"),
			reading("a PyTorch tensor", "tensor.pt", "torch.load, mapped"),
			reading("MAT", "plain.mat", "loadmat"),
			inspecting("npy", "plain.npy", true, against("NumPy", "reading.inspect_activations", "plain.npy")))
	}
	areas["reading-compressed"] = func(b *bench) {
		b.surveyActivations(40_009,
			reading("compressed npz", "deflated.npz", "np.load"),
			reading("compressed MAT", "deflated.mat", "loadmat"),
			reading("gzipped TSV", "series.tsv.gz", "Polars"))
	}
	areas["reading-text"] = func(b *bench) {
		csv := reading("CSV of 17 digits (500 MB if large)", "full.csv", "pandas", "Polars")
		csv.target = 2
		b.surveyActivations(421_007, csv, reading("CSV of 5 decimals", "short.csv", "Polars"), reading("blank-separated text", "blanks.txt", "Polars"))

		edges := func(nodes, rows int) workload {
			return workload{fmt.Sprintf("%d nodes and %d rows", nodes, rows), func() { rival[any](b, runtime.NumCPU(), "reading.write_edges", nodes, rows) }}
		}
		b.survey(edges(89, 3_001), edges(641, 190_027), edges(2_003, 1_900_009), reading("an edge list", "edges.txt", "Polars"))
		sparse := inspecting("a sparse edge list", "edges.txt", false, slices.Concat(
			against("pandas and SciPy", "reading.inspect_edges", "edges.txt", "pandas"),
			against("Polars and SciPy", "reading.inspect_edges", "edges.txt", "Polars")))
		sparse.target = 2
		b.survey(edges(307, 3_001), edges(100_003, 1_000_003), edges(1_000_003, 10_000_019), sparse)
	}
}

// surveyActivations writes the file of each use, which is its first argument, with up to that many samples.
func (b *bench) surveyActivations(samples int, uses ...use) {
	var files []string
	for _, u := range uses {
		if !slices.Contains(files, u.args[1]) {
			files = append(files, u.args[1])
		}
	}
	sized := func(samples int) workload {
		return workload{fmt.Sprintf("%d samples x %d neurons", samples, readingNeurons), func() {
			rival[any](b, runtime.NumCPU(), "reading.write_activations", files, samples, readingNeurons)
		}}
	}
	b.survey(sized(1_213), sized(samples/10), sized(samples), uses...)
}

// reading is the topology of a file, beside each of reading.py's readers followed by one BLAS product and compiled Prim.
func reading(format, file string, readers ...string) use {
	in := client.Files(file)
	in.Activations, in.Concat = file != "edges.txt", file == "batches"
	u := use{
		task: "`topology` of " + format, args: commandOn("topology", file, in), printed: at("births", "sum"), tolerance: 1e-4,
		call: func(ctx context.Context, c *client.Client) float64 {
			return must(c.Topology(ctx, in, client.TopologyOptions{})).Births.Sum
		},
	}
	for _, reader := range readers {
		u.rivals = append(u.rivals, contender{reader, "reading.births", []any{file, reader}})
	}
	return u
}

func inspecting(format, file string, activations bool, rivals []contender) use {
	in := client.Files(file)
	in.Activations = activations
	return use{
		task: "`inspect` of " + format, args: commandOn("inspect", file, in), printed: at("max"), rivals: rivals, tolerance: 1e-12, localOnly: true,
		call: func(ctx context.Context, c *client.Client) float64 { return must(c.Inspect(ctx, in)).Max },
	}
}

func commandOn(command, file string, in client.Inputs) []string {
	return []string{command, file, fmt.Sprint("--activations=", in.Activations), fmt.Sprint("--concat=", in.Concat), "--json"}
}
