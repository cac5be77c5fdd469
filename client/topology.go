package client

import (
	"context"
	"errors"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/arrayio"
	"github.com/connectome/connectome/internal/input"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// TopologyOptions adjust [Client.Topology].
type TopologyOptions struct {
	// Betti asks for Betti curves, at 101 thresholds from the least weight to the greatest.
	Betti bool
	// Thresholds asks for them at these instead.
	Thresholds []float64
	Arrays
}

// Topology is the result of [Client.Topology].
type Topology struct {
	Members
	Nodes int `json:"nodes"`
	// Births and Deaths are ascending.
	Births Summary `json:"births"`
	Deaths Summary `json:"deaths"`
	// Tree is the maximum spanning tree, in the births' order.
	Tree  []TreeEdge     `json:"tree"`
	Betti []BettiNumbers `json:"betti,omitempty"`
}

// TreeEdge joins the nodes I < J, which count from 0.
type TreeEdge struct {
	I int `json:"i"`
	J int `json:"j"`
	// From and To are their names, or else their numbers.
	From   string  `json:"from"`
	To     string  `json:"to"`
	Weight float64 `json:"weight"`
}

// BettiNumbers describe the graph of the edges that weigh more than Threshold.
type BettiNumbers struct {
	Threshold  float64 `json:"threshold"`
	Components int64   `json:"components"`
	Cycles     int64   `json:"cycles"`
}

// Topology splits the edges of one graph into births and deaths.
func (c *Client) Topology(ctx context.Context, in Inputs, o TopologyOptions) (*Topology, error) {
	if err := o.check(3); err != nil {
		return nil, err
	}
	return analyse(ctx, c, in, input.Needs{One: true}, o.File, func(s Session, set *input.Set) (*Topology, error) {
		spec := &pb.TopologyJob{Member: set.Members[0], Values: o.wanted(), Betti: o.Betti || len(o.Thresholds) > 0, Thresholds: o.Thresholds}
		answer, err := execute[*pb.TopologyResult](ctx, s, spec)
		if err != nil {
			return nil, err
		}
		result := &Topology{Members: c.describe(set, []*pb.GraphNotes{answer.GetNotes()}), Nodes: int(spec.GetMember().GetGraph().GetNodes())}
		for _, b := range answer.GetBetti() {
			result.Betti = append(result.Betti, BettiNumbers{b.GetThreshold(), b.GetComponents(), b.GetCycles()})
		}
		births, deaths := answer.GetBirths(), answer.GetDeaths()
		var errs [3]error
		result.Births, errs[0] = o.summary(ctx, s, births, births.GetSeries())
		result.Deaths, errs[1] = o.summary(ctx, s, deaths, deaths.GetSeries())
		result.Tree, errs[2] = treeOf(ctx, s, answer.GetTree(), set.Nodes(0))
		if err := errors.Join(errs[:]...); err != nil {
			return nil, err
		}
		outputs := append(seriesOutputs(ctx, s, "births", births.GetSeries()), seriesOutputs(ctx, s, "deaths", deaths.GetSeries())...)
		return result, o.save(withNodes(set.Nodes(0), append(outputs, arrayio.Stored(ctx, "tree", s, answer.GetTree().GetPairs()))...)...)
	})
}

func treeOf(ctx context.Context, s Session, edges *pb.EdgeList, names []string) ([]TreeEdge, error) {
	pairs, err := array.Get[int32](ctx, s, edges.GetPairs())
	if err != nil {
		return nil, err
	}
	weights, err := floatsOf(ctx, s, edges.GetWeights())
	tree := make([]TreeEdge, len(weights))
	for at, weight := range weights {
		i, j := int(pairs[2*at]), int(pairs[2*at+1])
		tree[at] = TreeEdge{i, j, nodeName(names, i), nodeName(names, j), weight}
	}
	return tree, err
}
