package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"github.com/connectome/connectome/client"
	"github.com/connectome/connectome/internal/atomicfile"
	"github.com/connectome/connectome/internal/motif"
	"github.com/connectome/connectome/internal/motif/files"
)

func init() {
	areas["motifs"] = func(b *bench) {
		surveyMotifs(b)
		motifRows(b)
	}
}

// surveyMotifs scores a directed graph that has neither colours nor layers, so that igraph does the same work.
func surveyMotifs(b *bench) {
	const file, size, random = "graph.txt", 4, 30
	graph := func(nodes int32) workload {
		return workload{fmt.Sprintf("%d nodes of mean degree 6", nodes), func() {
			rng, pairs := rand.New(rand.NewPCG(2, uint64(nodes))), map[[2]int32]bool{}
			var text []byte
			for len(pairs) < 3*int(nodes) {
				if pair := [2]int32{rng.Int32N(nodes), rng.Int32N(nodes)}; pair[0] != pair[1] && !pairs[pair] {
					pairs[pair], text = true, fmt.Appendln(text, pair[0], pair[1])
				}
			}
			check(os.WriteFile(file, text, 0o666))
		}}
	}
	b.survey(graph(83), graph(531), graph(5310), use{
		task: fmt.Sprintf("`motifs`, size %d, %d random networks", size, random),
		args: []string{"motifs", file, "--size", fmt.Sprint(size), "--random", fmt.Sprint(random), "--json"}, printed: at("total"),
		call: func(ctx context.Context, c *client.Client) float64 {
			g := must(c.ReadMotifGraph(file, client.MotifReading{}))
			return float64(must(c.Motifs(ctx, g, client.MotifOptions{Size: size, Random: random, Seed: 1})).GetTotal())
		},
		rivals: against("igraph", "motifs.of_file", file, size, random), target: 2,
	})
}

func motifRows(b *bench) {
	graphs, origin := paperGraphs(b)
	b.motifCensus("Motifs: directed, coloured size-5 census of "+origin+"normal_tree, one core", graphs[0], 5, 30, 10)
	b.motifCensus("Motifs: coloured size-4 census of a 784-128-64-10 network at 5% density, one core", randomPerceptron([]int{784, 128, 64, 10}, 5482), 4, 2, 2)
	undirected := randomPerceptron([]int{60, 60, 60}, 450)
	undirected.Undirected = true
	b.motifCensus("Motifs: coloured size-6 census of 450 undirected edges, one core", undirected, 6, 2, 2)

	var ours, theirs float64
	for _, g := range graphs {
		check(atomicfile.Write(filepath.Join(b.dir, "graph.txt"), 0o666, func(w io.Writer) error { return files.WriteEdges(w, g) }))
		for size := 4; size <= 5; size++ {
			seconds, output := b.command(3, "motifs", "graph.txt", "--size", fmt.Sprint(size), "--random", "100", "--json")
			ours, theirs = ours+seconds, theirs+rival[float64](b, 1, "motifs.with_random_networks", pairsOf(g), size <= mostDirected, size, 100)
			var result struct{ Total float64 }
			check(json.Unmarshal(output, &result))
			var total float64
			for _, count := range rival[igraphCensus](b, 1, "motifs.census", pairsOf(g), false, size, 1).Counts {
				total += float64(count)
			}
			agree("the number of subgraphs", result.Total, total, 0)
		}
	}
	const limit = 1.5
	b.reportCommand(fmt.Sprintf("Motifs: 12 commands on %ssix graphs, sizes 4 and 5, 100 random networks for each null model (limit %g s)", origin, limit),
		"igraph, uncoloured, undirected at size 5, one null model, one core", ours, theirs, float64(int(100*theirs/limit))/100)
}

// mostDirected is the largest size at which igraph heeds directions.
const mostDirected = 4

type igraphCensus struct {
	Seconds float64
	Counts  []uint64
}

// motifCensus times a census from the edge list on, with nothing remembered from an earlier one.
func (b *bench) motifCensus(task string, g motif.Graph, size, runs int, target float64) {
	var network *motif.Network
	var classes []motif.Class
	ours := fastest(runs, func() {
		network = must(motif.Prepare(g, size))
		classes = must(network.Census(context.Background(), motif.Scope{}))
	})
	directed, name := !g.Undirected && size <= mostDirected, "igraph, uncoloured"
	if !directed {
		name += " and undirected"
	}
	theirs := rival[igraphCensus](b, 1, "motifs.census", pairsOf(g), directed, size, runs)
	shapes := map[motif.Pattern]uint64{}
	for _, class := range classes {
		shapes[outline(network.Pattern(class.Code), directed)] += class.Count
	}
	if counts := slices.Sorted(maps.Values(shapes)); !slices.Equal(counts, theirs.Counts) {
		panic(fmt.Errorf("%s: our shapes have the counts %v, and igraph's %v", task, counts, theirs.Counts))
	}
	b.report(task, name, ours, theirs.Seconds, target)
}

// outline is what igraph sees of a pattern.
func outline(p motif.Pattern, directed bool) motif.Pattern {
	if p = p.Shape(); directed {
		return p
	}
	var cells []byte
	for i := range p.Size() {
		for j := range p.Size() {
			cells = append(cells, '0'+byte(p.At(i, j)|p.At(j, i)))
		}
	}
	return must(motif.ParsePattern(string(cells)))
}

func pairsOf(g motif.Graph) (pairs [][2]int32) {
	for _, e := range g.Edges {
		pairs = append(pairs, [2]int32{e.From, e.To})
	}
	return pairs
}

// paperGraphs returns the motif paper's graphs if they lie beside the repository, and otherwise random ones of their sizes.
func paperGraphs(b *bench) (graphs []motif.Graph, origin string) {
	folder := b.inRepository("../shared/data/motifs")
	_, absent := os.Stat(folder)
	for _, paper := range []struct {
		name  string
		edges int
	}{{"normal_tree", 233}, {"normal_init", 96}, {"normal_clus", 182}, {"orth_init", 183}, {"orth_tree", 241}, {"orth_clus", 197}} {
		if absent != nil {
			graphs, origin = append(graphs, randomPerceptron([]int{31, 20, 10, 4}, paper.edges)), "stand-ins for "
		} else {
			graphs = append(graphs, must(files.Read(filepath.Join(folder, paper.name+"_Graph.txt"), files.Options{}, func(string, ...any) {})))
		}
	}
	return graphs, origin
}

// randomPerceptron has that many edges in three colours.
func randomPerceptron(widths []int, edges int) motif.Graph {
	var chain []motif.Matrix
	for i, outputs := range widths[1:] {
		chain = append(chain, motif.Matrix{Outputs: outputs, Inputs: widths[i], Weights: make([]float64, outputs*widths[i])})
	}
	rng := rand.New(rand.NewPCG(1, uint64(edges)))
	g := motif.FromWeights(chain, func(float64) int32 { return 1 + rng.Int32N(3) })
	rng.Shuffle(len(g.Edges), func(i, j int) { g.Edges[i], g.Edges[j] = g.Edges[j], g.Edges[i] })
	g.Edges = g.Edges[:edges]
	return g
}
