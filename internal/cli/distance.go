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

type distanceCommand struct {
	inputFlags
	comparisonFlags
	Order  normFlag   `group:"Method" help:"Order of the distance: a number from 1 up, or inf (default: 2, or 1 under wd)." placeholder:"P"`
	Output outputFile `short:"o" help:"Write the distances to an npy, npz, safetensors or CSV file." placeholder:"FILE"`
	Plot   plotFile   `help:"Draw the distances, and the members in the plane, in an SVG or PNG file." placeholder:"FILE"`
	computeFlags
}

func (*distanceCommand) Help() string {
	return `Examples:

    connectome distance a.npy b.npy
    connectome distance subjects/ --order 1 --part births -o distances.csv --plot distances.png
    connectome distance small.npy large.npy --activations --method balanced --json`
}

func (c *distanceCommand) Run(ctx context.Context, con *console) error {
	if err := c.checkOutputs([]string{c.Output.path(), string(c.Plot)}); err != nil {
		return err
	}
	result, err := compute(&c.computeFlags, con, func(api *client.Client) (*client.Distances, error) {
		return api.Distance(ctx, c.inputs(), client.DistanceOptions{
			Comparison: c.comparison(), Order: float64(c.Order), Embed: c.Plot != "", File: c.Output.arrays,
		})
	})
	if err != nil {
		return err
	}
	if err := cmp.Or(
		c.Output.csv.writeMatrix(result.Distance, result.Names),
		c.Plot.write(func() report.Figure { return distancesFigure(result) }),
	); err != nil {
		return err
	}
	if !c.JSON {
		return con.print(false, nil, c.table(result))
	}
	return con.print(true, struct {
		*client.Distances
		Distance [][]float64 `json:"distance"`
		Births   [][]float64 `json:"births,omitempty"`
		Deaths   [][]float64 `json:"deaths,omitempty"`
	}{result, rowsOf(result.Distance), rowsOf(result.Births), rowsOf(result.Deaths)})
}

func (c *distanceCommand) table(d *client.Distances) *pb.Table {
	const mostBesideAFile = 12
	n := len(d.Names)
	switch {
	case n == 2:
		t := table.New(fmt.Sprintf("%s to %s", d.Names[0], d.Names[1]))
		if table.Add(t, "distance", short(d.Distance.At(0, 1))); d.Births != nil {
			table.Add(t, "births", short(d.Births.At(0, 1)))
			table.Add(t, "deaths", short(d.Deaths.At(0, 1)))
		}
		return t
	case n > mostBesideAFile && c.Output.path() != "":
		return table.New(fmt.Sprintf("%s: the distances between %d members", c.Output.path(), n))
	}
	t := table.New("", "", "member")
	for i, row := range rowsOf(d.Distance) {
		cells := []any{i, d.Names[i]}
		for _, v := range row {
			cells = append(cells, short(v))
		}
		table.Add(t, cells...)
		t.Columns = append(t.Columns, fmt.Sprint(i))
	}
	return t
}
