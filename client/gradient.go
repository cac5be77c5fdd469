package client

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/connectome/connectome/internal/arrayio"
	"github.com/connectome/connectome/internal/input"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// GradientOptions adjust [Client.Gradient].
type GradientOptions struct {
	// Method is top (the default) or balanced.
	Method pb.Method
	Part   pb.Part
	Arrays
}

// Gradient is the result of [Client.Gradient].
type Gradient struct {
	Members
	Nodes int `json:"nodes"`
	// NodeNames is nil if the nodes are just numbered.
	NodeNames       []string `json:"node_names,omitempty"`
	SquaredDistance float64  `json:"squared_distance"`
	// Values has the derivative by each weight, unless the arrays were omitted.
	Values *mat.SymDense `json:"-"`
}

// Gradient differentiates the squared 2-distance between two members by each supplied weight of the first.
func (c *Client) Gradient(ctx context.Context, in Inputs, o GradientOptions) (*Gradient, error) {
	if err := o.check(1); err != nil {
		return nil, err
	}
	return analyse(ctx, c, in, input.Needs{}, o.File, func(s Session, set *input.Set) (*Gradient, error) {
		answer, err := execute[*pb.Gradient](ctx, s, &pb.GradientJob{Comparison: Comparison{Method: o.Method, Part: o.Part}.of(set)})
		if err != nil {
			return nil, err
		}
		result := &Gradient{
			Members: c.describe(set, answer.GetNotes()), Nodes: int(set.Members[0].GetGraph().GetNodes()), NodeNames: set.Nodes(0),
			SquaredDistance: answer.GetSquaredDistance(),
		}
		if err = o.save(withNodes(result.NodeNames, arrayio.Stored(ctx, "gradient", s, answer.GetValues()))...); err == nil && !o.Omit {
			result.Values, err = symmetricOf(ctx, s, answer.GetValues())
		}
		return result, err
	})
}
