package client

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/connectome/connectome/internal/arrayio"
	"github.com/connectome/connectome/internal/input"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// DistanceOptions adjust [Client.Distance].
type DistanceOptions struct {
	Comparison
	// Order is at least 1, or infinity. 0 means 2, or 1 under wd. The other Rips methods have no order.
	Order float64
	// Embed asks for the members' places in the plane.
	Embed bool
	// File, if set, receives the matrices too, as for [Arrays].
	File string
}

// Distances is the result of [Client.Distance]. None is squared.
type Distances struct {
	Members
	Distance *mat.SymDense `json:"-"`
	// Births and Deaths are the distances of each part alone, under top, balanced and layers.
	Births    *mat.SymDense `json:"-"`
	Deaths    *mat.SymDense `json:"-"`
	Embedding []Point       `json:"embedding,omitempty"`
}

// Distance compares each pair of members.
func (c *Client) Distance(ctx context.Context, in Inputs, o DistanceOptions) (*Distances, error) {
	file := Arrays{File: o.File}
	if err := file.check(1); err != nil {
		return nil, err
	}
	return analyse(ctx, c, in, input.Needs{Aligned: o.aligned()}, o.File, func(s Session, set *input.Set) (*Distances, error) {
		answer, err := execute[*pb.DistanceResult](ctx, s, &pb.DistanceJob{Comparison: o.of(set), Order: o.Order, Embed: o.Embed})
		if err != nil {
			return nil, err
		}
		result := &Distances{Members: c.describe(set, answer.GetNotes()), Embedding: pointsOf(answer.GetEmbedding())}
		var outputs []arrayio.Output
		take := func(key string, a *pb.Array) (m *mat.SymDense) {
			if err == nil && a != nil {
				m, err = symmetricOf(ctx, s, a)
				outputs = append(outputs, arrayio.Slice(key, m.RawSymmetric().Data, len(set.Members), len(set.Members)))
			}
			return m
		}
		result.Distance, result.Births, result.Deaths = take("distance", answer.GetDistances()), take("births", answer.GetBirths()), take("deaths", answer.GetDeaths())
		if err != nil {
			return nil, err
		}
		return result, file.save(append(outputs, arrayio.Names("names", result.Names))...)
	})
}
