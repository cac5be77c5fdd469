package cli

import (
	"context"
	"fmt"

	"github.com/connectome/connectome/client"
	"github.com/connectome/connectome/internal/report"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

type barycenterCommand struct {
	inputFlags
	Method wordFlag[pb.Method] `help:"top (default), balanced, layers or adj." placeholder:"NAME"`
	Output string              `short:"o" help:"Write births, deaths, births_std and deaths_std to an npz or safetensors file." placeholder:"FILE"`
	Plot   plotFile            `help:"Draw the barycenter, one deviation either side, in an SVG or PNG file." placeholder:"FILE"`
	computeFlags
}

func (*barycenterCommand) Help() string {
	return `Examples:

    connectome barycenter controls/ -o controls.npz --plot controls.svg
    connectome barycenter small.npy large.npy --method balanced -o both.npz`
}

func (c *barycenterCommand) Run(ctx context.Context, con *console) error {
	if err := c.checkOutputs([]string{c.Output, string(c.Plot)}); err != nil {
		return err
	}
	result, err := compute(&c.computeFlags, con, func(api *client.Client) (*client.Barycenter, error) {
		return api.Barycenter(ctx, c.inputs(), client.BarycenterOptions{Method: c.Method.value, Arrays: client.Arrays{File: c.Output, Omit: true}})
	})
	if err != nil {
		return err
	}
	if err := c.Plot.write(func() report.Figure { return barycenterFigure(result) }); err != nil {
		return err
	}
	object := map[string]any{"names": result.Names}
	if len(result.Dead) > 0 {
		object["dead"] = result.Dead
	}
	if result.Negatives != "" {
		object["negative_weights"] = result.Negatives
	}
	t := summaryTable(fmt.Sprintf("Barycenter of %d members", len(result.Names)))
	for _, band := range result.Bands {
		object[band.Name], object[band.Name+"_std"] = band.Mean, band.Std
		addSummary(t, band.Name, band.Mean)
		addSummary(t, band.Name+"_std", band.Std)
	}
	return con.print(c.JSON, object, t)
}
