package client

import (
	"context"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/input"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// Bar is the range of distances over which a component or a loop lives.
type Bar struct{ Birth, Death float64 }

// Diagram is a graph's Vietoris-Rips persistence over Z/2. Bars are ascending, and those of no length are left out.
type Diagram struct {
	Members
	Nodes int
	// H0 has the components. The last never dies: its Death is +Inf.
	H0 []Bar
	// H1 has the loops, which all die.
	H1 []Bar
}

// Rips returns the diagram of one graph. The metric says how weights become distances, and 0 means sqrt(1 - w).
func (c *Client) Rips(ctx context.Context, in Inputs, metric pb.RipsMetric) (*Diagram, error) {
	return analyse(ctx, c, in, input.Needs{One: true}, "", func(s Session, set *input.Set) (*Diagram, error) {
		member := set.Members[0]
		result, err := execute[*pb.Diagram](ctx, s, &pb.RipsJob{Member: member, Metric: metric})
		if err != nil {
			return nil, err
		}
		d := &Diagram{Members: c.describe(set, []*pb.GraphNotes{result.GetNotes()}), Nodes: int(member.GetGraph().GetNodes())}
		if d.H0, err = readBars(ctx, s, result.GetH0()); err != nil {
			return nil, err
		}
		d.H1, err = readBars(ctx, s, result.GetH1())
		return d, err
	})
}

func readBars(ctx context.Context, s Session, a *pb.Array) ([]Bar, error) {
	rows, err := array.Get[float64](ctx, s, a)
	bars := make([]Bar, len(rows)/2)
	for i := range bars {
		bars[i] = Bar{rows[2*i], rows[2*i+1]}
	}
	return bars, err
}
