package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/connectome/connectome/client"
	"github.com/connectome/connectome/internal/report"
	"github.com/connectome/connectome/internal/table"
)

type correlateCommand struct {
	inputFlags
	Output outputFile `short:"o" help:"Write the connectome, or a stack of several, to an npy, npz, safetensors or CSV file." placeholder:"FILE"`
	Plot   plotFile   `help:"Draw a heat map in an SVG or PNG file." placeholder:"FILE"`
	computeFlags
}

func (*correlateCommand) Help() string {
	return `The files are activations: samples x neurons, unless --transpose says otherwise.

Examples:

    connectome correlate bold.csv -o connectome.npy --plot connectome.png
    connectome correlate activations.safetensors:fc1,fc2 --measure spearman -o connectome.npy
    connectome correlate bold.csv --window 60 --step 10 -o windows.npz`
}

func (c *correlateCommand) Run(ctx context.Context, con *console) error {
	if err := c.checkOutputs([]string{c.Output.path(), string(c.Plot)}); err != nil {
		return err
	}
	result, err := compute(&c.computeFlags, con, func(api *client.Client) (*client.Connectomes, error) {
		if c.Output.csv != "" {
			return api.CorrelateOne(ctx, c.inputs())
		}
		return api.Correlate(ctx, c.inputs(), client.Arrays{File: c.Output.arrays, Omit: c.Plot == ""})
	})
	if errors.Is(err, client.ErrSeveralMembers) {
		return fmt.Errorf("%s: CSV holds one connectome, and %w; an npy or npz holds a stack", c.Output.csv, err)
	} else if err != nil {
		return err
	}
	if c.Output.csv != "" {
		err = c.Output.csv.writeMatrix(result.Graphs[0], result.NodeNames)
	}
	if err := cmp.Or(err, c.Plot.write(func() report.Figure { return connectomesFigure(result) })); err != nil {
		return err
	}
	t := table.New("", "connectome", "nodes", "dead")
	for _, name := range result.Names {
		table.Add(t, name, result.Nodes, len(result.Dead[name]))
	}
	return con.print(c.JSON, result, t)
}
