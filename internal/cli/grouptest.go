package cli

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"

	"github.com/connectome/connectome/client"
	"github.com/connectome/connectome/internal/arrayio"
	"github.com/connectome/connectome/internal/clustering"
	"github.com/connectome/connectome/internal/report"
	"github.com/connectome/connectome/internal/table"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

type testCommand struct {
	inputFlags
	Labels       string    `help:"Each member's group (default: the labels of --split, paired)." placeholder:"TABLE[:COLUMN]"`
	Permutations countFlag `help:"Labellings to draw (default: 10000). If there are no more than that, the test is exact." placeholder:"N"`
	Subjects     string    `help:"Each member's subject, whose scans move together (default: the subject or id column of --labels; sub-01 for sub-01_ses-1)." placeholder:"[TABLE:]COLUMN"`
	Paired       bool      `help:"Permute labels only within each subject."`
	Strata       string    `help:"Permute labels only within each stratum, such as a site." placeholder:"[TABLE:]COLUMN"`
	groupingFlags
	Output csvFile  `short:"o" help:"Write the result to a CSV file." placeholder:"FILE"`
	Plot   plotFile `help:"Draw the groups' members in the plane, in an SVG or PNG file." placeholder:"FILE"`
	computeFlags
}

func (*testCommand) Help() string {
	return `The statistic is the mean squared distance between groups, over that within them.

Examples:

    connectome test subjects/ --labels participants.tsv:genotype
    connectome test bold/ --activations --labels participants.tsv:group --strata site --plot groups.png
    connectome test scans/ --labels scans.tsv:session --subjects subject --paired`
}

// column reads a bare COLUMN as one of the labels' table.
func (c *testCommand) column(flag string) client.Labels {
	path, _ := arrayio.SplitSuffix(flag)
	if info, err := os.Stat(path); flag == "" || c.Labels == "" || err == nil && !info.IsDir() {
		return client.Labels{Table: flag}
	}
	path, _ = arrayio.SplitSuffix(c.Labels)
	return client.Labels{Table: path + ":" + flag}
}

func (c *testCommand) Run(ctx context.Context, con *console) error {
	o := client.TestOptions{
		Comparison: c.comparison(), Labels: client.Labels{Table: c.Labels}, Subjects: c.column(c.Subjects), Strata: c.column(c.Strata),
		Paired: c.Paired, Permutations: int(c.Permutations), Seed: c.seed(), Embed: c.Plot != "",
	}
	if err := c.checkOutputs([]string{string(c.Output), string(c.Plot)}, c.Labels, o.Subjects.Table, o.Strata.Table); err != nil {
		return err
	}
	result, err := compute(&c.computeFlags, con, func(api *client.Client) (*client.GroupTest, error) {
		return api.Test(ctx, c.inputs(), o)
	})
	if err != nil {
		return err
	}
	if err := cmp.Or(
		c.Output.write(func() *pb.Table {
			t := table.New("", "statistic", "p", "between", "within", "permutations", "exact")
			table.Add(t, result.Statistic, result.P, result.Between, result.Within, result.Permutations, result.Exact)
			return t
		}),
		c.Plot.write(func() report.Figure { return groupsFigure(result) }),
	); err != nil {
		return err
	}
	object := struct {
		*client.GroupTest
		Statistic *float64 `json:"statistic"`
	}{GroupTest: result}
	if !math.IsInf(result.Statistic, 0) { // JSON has no infinity
		object.Statistic = &result.Statistic
	}
	return con.print(c.JSON, object, groupsTable(result), testTable(result))
}

func groupsTable(r *client.GroupTest) *pb.Table {
	t := table.New("", "group", "members", "subjects")
	groups, _ := clustering.Number(r.Labels)
	for _, members := range clustering.Members(groups) {
		_, subjects := clustering.Number(clustering.Pick(r.Subjects, members))
		table.Add(t, r.Labels[members[0]], len(members), subjects)
	}
	return t
}

func testTable(r *client.GroupTest) *pb.Table {
	t := table.New("")
	labellings := "random"
	if r.Exact {
		labellings = "possible"
	}
	if r.Paired {
		labellings += " paired"
	}
	table.Add(t, "statistic", short(r.Statistic), fmt.Sprintf("mean squared distance between groups %s, within %s", short(r.Between), short(r.Within)))
	table.Add(t, "p", fmt.Sprintf("%.4g", r.P), fmt.Sprintf("%d of %d %s labellings are as extreme", r.Extreme, r.Permutations, labellings))
	return t
}
