package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/connectome/connectome/client"
	"github.com/connectome/connectome/internal/report"
	"github.com/connectome/connectome/internal/table"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

type gradientCommand struct {
	inputFlags
	Method wordFlag[pb.Method] `help:"top (default) or balanced." placeholder:"NAME"`
	Part   wordFlag[pb.Part]   `help:"Compare births, deaths or both (default)." placeholder:"NAME"`
	Output outputFile          `short:"o" help:"Write the gradient to an npy, npz, safetensors or CSV file." placeholder:"FILE"`
	Plot   plotFile            `help:"Draw a heat map in an SVG or PNG file." placeholder:"FILE"`
	computeFlags
}

func (*gradientCommand) Help() string {
	return `The derivative of the squared distance between two graphs, by each supplied weight of the first.
Both triangles hold the full value.

Examples:

    connectome gradient a.npy b.npy -o gradient.npy --plot gradient.png
    connectome gradient small.npy large.npy --method balanced --part births -o gradient.csv`
}

func (c *gradientCommand) Run(ctx context.Context, con *console) error {
	if err := c.checkOutputs([]string{c.Output.path(), string(c.Plot)}); err != nil {
		return err
	}
	result, err := compute(&c.computeFlags, con, func(api *client.Client) (*client.Gradient, error) {
		return api.Gradient(ctx, c.inputs(), client.GradientOptions{
			Method: c.Method.value, Part: c.Part.value, Arrays: client.Arrays{File: c.Output.arrays, Omit: c.Output.csv == "" && c.Plot == ""},
		})
	})
	if err != nil {
		return err
	}
	title := fmt.Sprintf("%s to %s", result.Names[0], result.Names[1])
	if err := cmp.Or(
		c.Output.csv.writeMatrix(result.Values, result.NodeNames),
		c.Plot.write(func() report.Figure {
			return heatFigure(matrixChart("Gradient: "+title, result.Values, result.NodeNames))
		}),
	); err != nil {
		return err
	}
	t := table.New(title)
	table.Add(t, "nodes", result.Nodes)
	table.Add(t, "squared distance", short(result.SquaredDistance))
	return con.print(c.JSON, result, t)
}
