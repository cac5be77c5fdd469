package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/connectome/connectome/client"
	"github.com/connectome/connectome/internal/report"
	"github.com/connectome/connectome/internal/table"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

type topologyCommand struct {
	inputFlags
	Output     string    `short:"o" help:"Write births, deaths and tree to an npz or safetensors file." placeholder:"FILE"`
	Tree       csvFile   `help:"Write the tree's edges, by node name, to a CSV file." placeholder:"FILE"`
	Betti      csvFile   `help:"Write the Betti curves to a CSV file." placeholder:"FILE"`
	Thresholds []float64 `help:"Give the Betti numbers at these thresholds (default for --betti: 101 across the weights)." placeholder:"T"`
	Plot       plotFile  `help:"Draw the births, deaths and Betti curves in an SVG or PNG file." placeholder:"FILE"`
	computeFlags
}

func (*topologyCommand) Help() string {
	return `Examples:

    connectome topology connectome.npy -o topology.npz --plot topology.svg
    connectome topology bold.csv --activations --tree tree.csv --betti betti.csv
    connectome topology bold.mat:tc --activations --transpose --thresholds 0.2,0.5 --json`
}

func (c *topologyCommand) Run(ctx context.Context, con *console) error {
	if err := c.checkOutputs([]string{c.Output, string(c.Tree), string(c.Betti), string(c.Plot)}); err != nil {
		return err
	}
	result, err := compute(&c.computeFlags, con, func(api *client.Client) (*client.Topology, error) {
		return api.Topology(ctx, c.inputs(), client.TopologyOptions{
			Betti: c.Betti != "", Thresholds: c.Thresholds, Arrays: client.Arrays{File: c.Output, Omit: true},
		})
	})
	if err != nil {
		return err
	}
	if err := cmp.Or(
		c.Tree.write(func() *pb.Table { return treeTable(result.Tree, func(w float64) string { return fmt.Sprint(w) }) }),
		c.Betti.write(func() *pb.Table { return bettiTable(result.Betti) }),
		c.Plot.write(func() report.Figure { return topologyFigure(result) }),
	); err != nil {
		return err
	}
	summary := summaryTable(fmt.Sprintf("%s: %d nodes", result.Names[0], result.Nodes))
	addSummary(summary, "births", result.Births)
	addSummary(summary, "deaths", result.Deaths)
	strongest := treeTable(result.Tree[max(0, len(result.Tree)-5):], short)
	strongest.Title = "Strongest edges of the tree"
	slices.Reverse(strongest.GetRows())
	tables := []*pb.Table{summary, strongest}
	if c.Thresholds != nil {
		tables = append(tables, bettiTable(result.Betti))
	}
	return con.print(c.JSON, result, tables...)
}

func treeTable(edges []client.TreeEdge, format func(float64) string) *pb.Table {
	t := table.New("", "from", "to", "weight")
	for _, e := range edges {
		table.Add(t, e.From, e.To, format(e.Weight))
	}
	return t
}

func bettiTable(curves []client.BettiNumbers) *pb.Table {
	t := table.New("", "threshold", "components", "cycles")
	for _, b := range curves {
		table.Add(t, b.Threshold, b.Components, b.Cycles)
	}
	return t
}
