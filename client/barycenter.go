package client

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/connectome/connectome/internal/arrayio"
	"github.com/connectome/connectome/internal/input"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// BarycenterOptions adjust [Client.Barycenter].
type BarycenterOptions struct {
	// Method is top (the default), balanced, layers or adj.
	Method pb.Method
	Arrays
}

// Barycenter is the result of [Client.Barycenter].
type Barycenter struct {
	Members
	// Bands are "births" and "deaths" under top and balanced, "edges" under adj, and one for each block under layers.
	Bands []Band `json:"-"`
}

// Band is one part of a barycenter: the members' mean by rank, and their deviation from it.
type Band struct {
	Name string  `json:"name"`
	Mean Summary `json:"mean"`
	Std  Summary `json:"std"`
	// Ends is set for members of different sizes, unless the arrays were omitted: the quantile at which each value ends.
	Ends []float64 `json:"-"`
	// Quantiles are where the samples of Mean and Std lie, from 0 to 1.
	Quantiles []float64 `json:"-"`
}

// Barycenter averages the members.
func (c *Client) Barycenter(ctx context.Context, in Inputs, o BarycenterOptions) (*Barycenter, error) {
	if err := o.check(4); err != nil {
		return nil, err
	}
	comparison := Comparison{Method: o.Method}
	return analyse(ctx, c, in, input.Needs{Aligned: comparison.aligned()}, o.File, func(s Session, set *input.Set) (*Barycenter, error) {
		answer, err := execute[*pb.BarycenterResult](ctx, s, &pb.BarycenterJob{Comparison: comparison.of(set)})
		if err != nil {
			return nil, err
		}
		bands, outputs, err := o.bands(ctx, s, "", answer.GetParts())
		if err != nil {
			return nil, err
		}
		if comparison.aligned() {
			outputs = withNodes(set.Nodes(0), outputs...)
		}
		return &Barycenter{c.describe(set, answer.GetNotes()), bands}, o.save(outputs...)
	})
}

// bands converts a barycenter, and lists its arrays under keys that start with prefix.
func (a Arrays) bands(ctx context.Context, s Session, prefix string, parts []*pb.BarycenterPart) (bands []Band, outputs []arrayio.Output, err error) {
	for _, part := range parts {
		stored := part.GetBand()
		band := Band{Name: strings.ReplaceAll(stored.GetName(), " ", "_"), Quantiles: part.GetQuantiles()}
		key := prefix + band.Name
		outputs = slices.Concat(outputs, seriesOutputs(ctx, s, key, stored.GetMean()), seriesOutputs(ctx, s, key+"_std", stored.GetStd()))
		var errs [3]error
		band.Mean, errs[0] = a.summary(ctx, s, part.GetMean(), stored.GetMean())
		band.Std, errs[1] = a.summary(ctx, s, part.GetStd(), stored.GetStd())
		if ends := stored.GetEnds(); ends != nil {
			if outputs = append(outputs, seriesOutputs(ctx, s, key+"_ends", ends)...); !a.Omit {
				var summary Summary
				summary, errs[2] = a.summary(ctx, s, nil, ends)
				band.Ends = summary.Values
			}
		}
		if err := errors.Join(errs[:]...); err != nil {
			return nil, nil, err
		}
		bands = append(bands, band)
	}
	return bands, outputs, nil
}
