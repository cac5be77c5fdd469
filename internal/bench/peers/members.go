package main

import (
	"context"
	"fmt"

	"github.com/connectome/connectome/client"
	"github.com/connectome/connectome/internal/word"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// These areas survey the commands that compare a folder of members.
func init() {
	areas["survey-members"] = surveyMembers
	areas["survey-diagrams"] = surveyDiagrams
}

// allPairs is the growth in work of a comparison of all pairs, when the members grow tenfold.
const allPairs = 100

func (b *bench) members(count, nodes int) workload {
	return b.written(fmt.Sprintf("%d files of %d nodes", count, nodes), "members.write_graphs", count, nodes)
}

func byMethod(method, files, rival string, flags ...string) use {
	options := client.DistanceOptions{Comparison: client.Comparison{Method: must(word.Parse[pb.Method](method))}}
	return distances("`distance`, "+method, []string{files}, options, append(flags, "--method", method), against(rival, "members.distance", method))
}

func surveyMembers(b *bench) {
	uses := []use{byMethod("top", "members", tunedNumPy), byMethod("balanced", "members", tunedNumPy), byMethod("adj", "members", "NumPy"), clusters(nil), {
		task: "`test`", args: []string{"test", "members", "--labels", "groups.csv", "--json"}, printed: at("statistic"),
		call: func(ctx context.Context, c *client.Client) float64 {
			return must(c.Test(ctx, client.Files("members"), client.TestOptions{Labels: client.Labels{Table: "groups.csv"}, Seed: 1})).Statistic
		},
		rivals: against(tunedNumPy, "members.group_test"), tolerance: 1e-3,
	}}
	for i := range uses {
		uses[i].work = allPairs
	}
	b.survey(b.members(13, 83), b.members(33, 301), b.members(330, 301), append(uses, use{
		task: "`barycenter`", args: []string{"barycenter", "members", "--json"}, printed: at("deaths_std", "sum"),
		call: func(ctx context.Context, c *client.Client) float64 {
			return must(c.Barycenter(ctx, client.Files("members"), client.BarycenterOptions{Arrays: client.Arrays{Omit: true}})).Bands[1].Std.Sum
		},
		rivals: against(tunedNumPy, "members.barycenter"), tolerance: 1e-3,
	})...)

	b.survey(b.members(13, 41), b.members(13, 113), b.members(130, 113), clusters(new(0.5)))

	layered := func(count, samples, first, second int) workload {
		return b.written(fmt.Sprintf("%d files of %d samples x (%d + %d) neurons", count, samples, first, second), "members.write_layers", count, samples, first, second)
	}
	layers := byMethod("layers", "layers:fc1,fc2", tunedNumPy, "--activations")
	layers.work = allPairs
	b.survey(layered(7, 151, 43, 29), layered(11, 503, 197, 89), layered(110, 503, 197, 89), layers)
}

// clusters agree only roughly with the rival's, which come from other random starts.
func clusters(mix *float64) use {
	u := use{
		task: "`cluster`", args: []string{"cluster", "members", "-k", "3", "--json"}, printed: at("inertia"),
		call: func(ctx context.Context, c *client.Client) float64 {
			return must(c.Cluster(ctx, client.Files("members"), client.ClusterOptions{K: []int{3}, Seed: 1, Mix: mix, Arrays: client.Arrays{Omit: true}})).Inertia
		},
		rivals: against(tunedNumPy+", scikit-learn", "members.cluster"), tolerance: 0.05,
	}
	if mix != nil {
		u.task, u.args, u.rivals = "`cluster --mix`", append(u.args, fmt.Sprint("--mix=", *mix)), against(tunedNumPy, "members.mixed_clusters", *mix)
	}
	return u
}

func surveyDiagrams(b *bench) {
	uses := []use{
		byMethod("bd", "members", "GUDHI"), byMethod("wd", "members", "GUDHI, POT"), byMethod("swk", "members", "GUDHI"),
		byMethod("hk", "members", "GUDHI"), byMethod("pi", "members", "GUDHI, SciPy"),
		distances("`distance`, wd of order 2", []string{"members"}, client.DistanceOptions{Comparison: client.Comparison{Method: pb.Method_METHOD_WD}, Order: 2},
			[]string{"--method=wd", "--order=2"}, against("GUDHI, POT", "members.distance", "wd2")),
	}
	for i := range uses {
		uses[i].work = allPairs
	}
	b.survey(b.members(4, 83), b.members(3, 229), b.members(30, 229), uses...)
}
