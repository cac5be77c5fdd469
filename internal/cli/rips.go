package cli

import (
	"context"
	"fmt"
	"math"

	"github.com/connectome/connectome/client"
	"github.com/connectome/connectome/internal/arrayio"
	"github.com/connectome/connectome/internal/report"
	"github.com/connectome/connectome/internal/table"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

type ripsCommand struct {
	inputFlags
	Distances  bool                    `xor:"metric" help:"The file is a matrix of distances, not a connectome. Short for --rips-metric distance."`
	RipsMetric wordFlag[pb.RipsMetric] `xor:"metric" help:"How weights become distances: correlation (sqrt(1-w), the default), distance or shortest-path." placeholder:"NAME"`
	Output     string                  `short:"o" help:"Write h0 and h1, each rows of (birth, death), to an npz or safetensors file." placeholder:"FILE"`
	Plot       plotFile                `help:"Draw the diagram in an SVG or PNG file." placeholder:"FILE"`
	computeFlags
}

func (*ripsCommand) Help() string {
	return `Examples:

    connectome rips connectome.npy -o diagram.npz --plot diagram.svg
    connectome rips bold.csv --activations --json
    connectome rips distances.csv --distances`
}

func (r *ripsCommand) Run(ctx context.Context, con *console) error {
	if err := r.checkOutputs([]string{r.Output, string(r.Plot)}); err != nil {
		return err
	}
	if err := arrayio.CheckSave(r.Output, 2); r.Output != "" && err != nil {
		return err
	}
	if r.Distances {
		r.RipsMetric.value = pb.RipsMetric_RIPS_METRIC_DISTANCE
	}
	d, err := compute(&r.computeFlags, con, func(c *client.Client) (*client.Diagram, error) {
		return c.Rips(ctx, r.inputs(), r.RipsMetric.value)
	})
	if err != nil {
		return err
	}
	if r.Output != "" {
		if err := arrayio.Save(r.Output, barsOutput("h0", d.H0), barsOutput("h1", d.H1)); err != nil {
			return err
		}
	}
	if err := r.Plot.write(func() report.Figure { return diagramFigure(d) }); err != nil {
		return err
	}
	return con.print(r.JSON, diagramJSON{d.Members, d.Nodes, barsJSON(d.H0), barsJSON(d.H1)}, diagramTable(d))
}

type diagramJSON struct {
	client.Members
	Nodes int      `json:"nodes"`
	H0    [][2]any `json:"h0"`
	H1    [][2]any `json:"h1"`
}

func barsOutput(key string, bars []client.Bar) arrayio.Output {
	rows := make([]float64, 0, 2*len(bars))
	for _, b := range bars {
		rows = append(rows, b.Birth, b.Death)
	}
	return arrayio.Slice(key, rows, len(bars), 2)
}

// barsJSON spells an infinite death as null, since JSON has no infinity.
func barsJSON(bars []client.Bar) [][2]any {
	rows := make([][2]any, len(bars))
	for i, b := range bars {
		if rows[i][0] = b.Birth; !math.IsInf(b.Death, 1) {
			rows[i][1] = b.Death
		}
	}
	return rows
}

func diagramTable(d *client.Diagram) *pb.Table {
	t := table.New(fmt.Sprintf("%s: %d nodes", d.Names[0], d.Nodes), "dimension", "finite bars", "infinite", "total length", "longest")
	for dimension, bars := range [][]client.Bar{d.H0[:len(d.H0)-1], d.H1} {
		var total, longest float64
		for _, b := range bars {
			total, longest = total+b.Death-b.Birth, max(longest, b.Death-b.Birth)
		}
		table.Add(t, dimension, len(bars), 1-dimension, short(total), short(longest))
	}
	return t
}
