// Package stored moves a motif graph in and out of a store.
package stored

import (
	"context"
	"errors"
	"fmt"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/motif"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// Put stores g, which must not be changed afterwards.
func Put(ctx context.Context, blobs store.Putter, g motif.Graph) (*pb.MotifGraph, error) {
	values := make([]int32, 0, 3*len(g.Edges))
	for _, e := range g.Edges {
		values = append(values, e.From, e.To, e.Colour)
	}
	stored := &pb.MotifGraph{Nodes: int64(g.Nodes), Undirected: g.Undirected}
	var errs [3]error
	stored.Edges, errs[0] = array.Put(ctx, blobs, values, len(g.Edges), 3)
	if len(g.NodeColours) > 0 {
		stored.NodeColours, errs[1] = array.Put(ctx, blobs, g.NodeColours)
	}
	if len(g.Layers) > 0 {
		stored.Layers, errs[2] = array.Put(ctx, blobs, g.Layers)
	}
	return stored, errors.Join(errs[:]...)
}

// Get reads a graph, and leaves it to [motif.Graph.Validate] to check its values.
func Get(ctx context.Context, blobs store.Reader, stored *pb.MotifGraph) (motif.Graph, error) {
	g := motif.Graph{Nodes: int(stored.GetNodes()), Undirected: stored.GetUndirected()}
	if shape := stored.GetEdges().GetShape(); len(shape) != 2 || shape[1] != 3 || shape[0] > motif.MaxEdges {
		return g, fmt.Errorf("the edges have the shape %v, and must be at most %d rows of 3", shape, motif.MaxEdges)
	}
	values, err := array.Get[int32](ctx, blobs, stored.GetEdges())
	g.Edges = make([]motif.Edge, len(values)/3)
	for i := range g.Edges {
		g.Edges[i] = motif.Edge{From: values[3*i], To: values[3*i+1], Colour: values[3*i+2]}
	}
	if err == nil && stored.GetNodeColours() != nil {
		g.NodeColours, err = array.Get[int32](ctx, blobs, stored.GetNodeColours())
	}
	if err == nil && stored.GetLayers() != nil {
		g.Layers, err = array.Get[int32](ctx, blobs, stored.GetLayers())
	}
	return g, err
}
