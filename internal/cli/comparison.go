package cli

import (
	"github.com/connectome/connectome/client"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// comparisonFlags belong to the commands that take any method.
type comparisonFlags struct {
	Method     wordFlag[pb.Method]     `group:"Method" help:"top (default), balanced, layers, adj, or on Rips diagrams bd, wd, swk, hk, pi." placeholder:"NAME"`
	Part       wordFlag[pb.Part]       `group:"Method" help:"Compare births, deaths or both (default), under top and balanced." placeholder:"NAME"`
	RipsMetric wordFlag[pb.RipsMetric] `group:"Method" help:"How the Rips methods turn weights into distances: correlation (default), distance or shortest-path." placeholder:"NAME"`
	GroundNorm normFlag                `group:"Method" help:"The norm between two bars, under bd (default: inf) and wd (default: 2)." placeholder:"P"`
}

func (f *comparisonFlags) comparison() client.Comparison {
	return client.Comparison{
		Method: f.Method.value, Part: f.Part.value,
		Rips: &pb.RipsOptions{Metric: f.RipsMetric.value, GroundNorm: float64(f.GroundNorm)},
	}
}

// groupingFlags belong to cluster and test, where only wd has a choice of order.
type groupingFlags struct {
	comparisonFlags
	Order normFlag `group:"Method" help:"The order of wd: a number from 1 up, or inf (default: 1)." placeholder:"P"`
}

func (f *groupingFlags) comparison() client.Comparison {
	c := f.comparisonFlags.comparison()
	c.Rips.Order = float64(f.Order)
	return c
}
