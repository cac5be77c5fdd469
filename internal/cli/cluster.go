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

type clusterCommand struct {
	inputFlags
	K      countsFlag `short:"k" required:"" help:"Number of clusters. Given several, such as 2-8 or 2,4, the best silhouette picks one." placeholder:"K"`
	Trials countFlag  `help:"Random starts. The one with the least inertia is the answer (default: 20)." placeholder:"N"`
	Labels string     `help:"Known classes, to score the clusters (default: those of --split)." placeholder:"TABLE[:COLUMN]"`
	groupingFlags
	Mix    *float64   `group:"Method" help:"Weigh top against adj, from 0 (adj) to 1 (top), with centroids that are graphs." placeholder:"W"`
	Output outputFile `short:"o" help:"Write the assignments to a CSV file, or with each cluster's barycenter to an npz or safetensors file." placeholder:"FILE"`
	Plot   plotFile   `help:"Draw the clusters and their barycenters in an SVG or PNG file." placeholder:"FILE"`
	computeFlags
}

func (*clusterCommand) Help() string {
	return `Examples:

    connectome cluster subjects/ -k 4 --labels participants.tsv:genotype --plot clusters.png
    connectome cluster models:hidden1,hidden2 --activations -k 2-8 --method balanced -o clusters.npz
    connectome cluster bold.csv --activations --window 40 --step 5 -k 3 --mix 0.5 -o states.npz`
}

func (c *clusterCommand) Run(ctx context.Context, con *console) error {
	if err := c.checkOutputs([]string{c.Output.path(), string(c.Plot)}, c.Labels); err != nil {
		return err
	}
	result, err := compute(&c.computeFlags, con, func(api *client.Client) (*client.Clustering, error) {
		return api.Cluster(ctx, c.inputs(), client.ClusterOptions{
			Comparison: c.comparison(), K: c.K.values, Trials: int(c.Trials), Seed: c.seed(), Labels: client.Labels{Table: c.Labels},
			Mix: c.Mix, Embed: c.Plot != "", Arrays: client.Arrays{File: c.Output.arrays, Omit: true},
		})
	})
	if err != nil {
		return err
	}
	if err := cmp.Or(
		c.Output.csv.write(func() *pb.Table { return assignmentsTable(result, "%v") }),
		c.Plot.write(func() report.Figure { return clusteringFigure(result) }),
	); err != nil {
		return err
	}
	clusters := table.New("", "cluster", "members", "variance", "medoid")
	for i, cluster := range result.Clusters {
		table.Add(clusters, i, cluster.Size, short(cluster.Variance), cluster.Medoid)
	}
	return con.print(c.JSON, result, assignmentsTable(result, "%.3f"), clusters, scoresTable(result))
}

func assignmentsTable(c *client.Clustering, format string) *pb.Table {
	t := table.New("", "name", "cluster", "silhouette")
	if c.Labels != nil {
		t.Columns = append(t.Columns, "label")
	}
	for i, name := range c.Names {
		cells := []any{name, c.Assignments[i], fmt.Sprintf(format, c.Silhouettes[i])}
		if c.Labels != nil {
			cells = append(cells, c.Labels[i])
		}
		table.Add(t, cells...)
	}
	return t
}

func scoresTable(c *client.Clustering) *pb.Table {
	t := table.New("", "k", "inertia", "silhouette")
	if c.Agreement != nil {
		t.Columns = append(t.Columns, "purity", "adjusted Rand", "purity of all trials")
	}
	if len(c.Scores) > 1 {
		t.Title = fmt.Sprintf("The silhouette picks k = %d", c.K)
	}
	for _, s := range c.Scores {
		cells := []any{s.K, short(s.Inertia), fmt.Sprintf("%.3f", s.Silhouette)}
		if s.Agreement != nil {
			cells = append(cells, fmt.Sprintf("%.3f", s.Purity), fmt.Sprintf("%.3f", s.AdjustedRand), fmt.Sprintf("%.3f ± %.3f", s.PurityMean, s.PurityStd))
		}
		table.Add(t, cells...)
	}
	return t
}
