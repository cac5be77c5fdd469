package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/connectome/connectome/client"
	"github.com/connectome/connectome/internal/input"
	"github.com/connectome/connectome/internal/motif/drawing"
	"github.com/connectome/connectome/internal/motif/files"
	"github.com/connectome/connectome/internal/report"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

type motifsCommand struct {
	Graph  string   `arg:"" help:"An edge list, or a network's weights as FILE or FILE:KEY,KEY."`
	Size   int32    `default:"4" help:"Nodes of a subgraph, from 3 to 6."`
	Random int32    `default:"100" help:"Random networks of each null model; 0 only counts."`
	Sweeps int32    `default:"10" help:"How often each edge is offered a swap."`
	Sample *float64 `placeholder:"SHARE" help:"Look at this share of the subgraphs, and estimate the counts."`
	Force  bool     `help:"Go ahead even if that would take over ten core-minutes."`

	As         files.Kind   `group:"Reading" placeholder:"KIND" help:"What the file holds: edges, weights or adjacency (default: edges for text, weights for arrays)."`
	Header     *bool        `group:"Reading" negatable:"" help:"Whether a text file's first row is a header (default: judged from the file)."`
	Undirected bool         `group:"Reading" help:"Ignore the edges' directions."`
	Uncoloured bool         `group:"Reading" aliases:"uncolored" help:"Ignore all colours."`
	Density    *float64     `group:"Reading" placeholder:"SHARE" help:"Keep this share of the possible edges (of each weight matrix), the strongest (default for weights: the paper's rule)."`
	Layout     files.Layout `group:"Reading" placeholder:"LAYOUT" help:"How weight matrices are stored: out-in (PyTorch) or in-out (Keras), if shapes and keys do not tell."`
	Pool       []string     `group:"Reading" sep:"none" placeholder:"FILE" help:"Another snapshot whose weights count in placing the cuts. May be repeated."`
	Layers     []int        `group:"Reading" placeholder:"N" help:"Sizes of an edge list's layers, which consecutive nodes fill."`

	Top       uint     `group:"Output" default:"20" help:"Rows of each table; 0 shows all."`
	Normalise bool     `group:"Output" aliases:"normalize" help:"Scale the profile to length 1 in the table and the plot."`
	Plot      plotFile `group:"Output" placeholder:"FILE" help:"Draw the profile and its motifs, as .svg or .png."`
	Output    string   `group:"Output" short:"o" placeholder:"FILE" help:"Write the classes in FANMOD's CSV layout."`
	SaveEdges string   `group:"Output" placeholder:"FILE" help:"Write the graph as FANMOD's edge list."`

	computeFlags
}

func (*motifsCommand) Help() string {
	return `Counts each connected induced subgraph once, and compares each class's share with that in random networks of the
same degrees. Where layers are known, a second null model that keeps them is shown beside FANMOD's.

Examples:

    connectome motifs graph.txt --size 5 -o graph.csv --plot profile.svg
    connectome motifs model.safetensors --density 0.05`
}

func (c *motifsCommand) Run(ctx context.Context, con *console) error {
	if err := c.check(); err != nil {
		return err
	}
	var graph client.MotifGraph
	census, err := compute(&c.computeFlags, con, func(cl *client.Client) (census *pb.MotifCensus, err error) {
		graph, err = cl.ReadMotifGraph(c.Graph, client.MotifReading{
			As: c.As, Undirected: c.Undirected, Uncoloured: c.Uncoloured, Density: *cmp.Or(c.Density, new(0.0)),
			Layout: c.Layout, Pool: c.Pool, Layers: c.Layers, Header: c.Header,
		})
		if err != nil {
			return nil, err
		}
		census, err = cl.Motifs(ctx, graph, client.MotifOptions{
			Size: c.Size, Random: c.Random, Sweeps: c.Sweeps, Seed: c.seed(), Sample: *cmp.Or(c.Sample, new(0.0)), Force: c.Force,
		})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", c.Graph, err)
		}
		return census, nil
	})
	if err != nil {
		return err
	}
	if c.JSON {
		err = con.print(true, motifsJSON(census))
	} else {
		err = con.print(false, nil, c.tables(census)...)
	}
	return errors.Join(err, c.save(graph, census))
}

func (c *motifsCommand) check() error {
	// The client takes 0 for a default.
	for _, flag := range []struct {
		name string
		zero bool
	}{{"size", c.Size == 0}, {"sweeps", c.Sweeps == 0}, {"sample", c.Sample != nil && *c.Sample == 0}, {"density", c.Density != nil && *c.Density == 0}} {
		if flag.zero {
			return fmt.Errorf("--%s cannot be 0", flag.name)
		}
	}
	return input.CheckOutputs([]string{c.Output, c.SaveEdges, string(c.Plot)}, append([]string{c.Graph}, c.Pool...))
}

func (c *motifsCommand) save(graph client.MotifGraph, census *pb.MotifCensus) error {
	err := errors.Join(
		writeFile(c.Output, func(w io.Writer) error { return files.WriteFANMOD(w, census) }),
		writeFile(c.SaveEdges, func(w io.Writer) error { return files.WriteEdges(w, graph) }),
	)
	if err != nil || c.Plot == "" {
		return err
	}
	figure, err := drawing.Census(census, c.Normalise)
	if err != nil {
		return fmt.Errorf("%s: %w", c.Plot, err)
	}
	return c.Plot.write(func() report.Figure { return figure })
}
