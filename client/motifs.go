package client

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"google.golang.org/protobuf/proto"

	"github.com/connectome/connectome/internal/motif"
	"github.com/connectome/connectome/internal/motif/files"
	"github.com/connectome/connectome/internal/motif/stored"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

type (
	// MotifGraph is a sparse graph: Nodes, Edges, whether it is Undirected and, if wanted, NodeColours and Layers for each node.
	MotifGraph = motif.Graph
	// MotifEdge leads From a node To another, and has a Colour from 1 to 15.
	MotifEdge = motif.Edge
	// WeightMatrix holds the Weights of a dense layer, row-major, as Outputs x Inputs.
	WeightMatrix = motif.Matrix
	// MotifReading has the fields As, Undirected, Uncoloured, Density, Layout, Pool, Layers and Header, which are the
	// flags of the command motifs.
	MotifReading = files.Options
)

// MotifOptions are the settings of a census.
type MotifOptions struct {
	// Size is the nodes of a subgraph, from 3 to 6. 0 means 4.
	Size int32
	// Random is the number of random networks of each null model. 0 only counts.
	Random int32
	// Sweeps is how often each edge is offered a swap. 0 means 10.
	Sweeps int32
	Seed   uint64
	// Sample, if not 0, is the share of subgraphs to look at. The counts are then estimates.
	Sample float64
	// Force runs a census that is estimated to take over ten core-minutes, which is otherwise refused with the estimate.
	Force bool
}

// ReadMotifGraph reads FANMOD's edge list, a network's weight matrices or an adjacency matrix from FILE or FILE:KEY[,KEY].
func (c *Client) ReadMotifGraph(source string, reading MotifReading) (MotifGraph, error) {
	return files.Read(source, reading, c.notef)
}

// MotifGraphOf returns the graph of a network's matrices, given from input to output. It keeps the share density of each
// matrix, the strongest weights, or follows the paper's rule if that is 0.
func MotifGraphOf(chain []WeightMatrix, density float64) (MotifGraph, error) {
	if len(chain) == 0 || !(density >= 0 && density <= 1) {
		return MotifGraph{}, fmt.Errorf("there are %d matrices and the density is %v: it takes at least one, and a density from 0 to 1", len(chain), density)
	}
	for i, m := range chain {
		if m.Inputs < 1 || m.Outputs < 1 || len(m.Weights) != m.Inputs*m.Outputs || i > 0 && m.Inputs != chain[i-1].Outputs {
			return MotifGraph{}, fmt.Errorf("matrix %d is %d x %d with %d weights, which does not continue the chain", i+1, m.Outputs, m.Inputs, len(m.Weights))
		}
		for _, w := range m.Weights {
			if math.IsNaN(w) || math.IsInf(w, 0) {
				return MotifGraph{}, fmt.Errorf("matrix %d has a weight of %v", i+1, w)
			}
		}
	}
	rules, err := motif.RulesFor(chain, nil, density)
	if err != nil {
		return MotifGraph{}, err
	}
	return motif.FromWeights(chain, rules...), nil
}

// Motifs counts the connected induced subgraphs of g by class, and scores them against random networks with the same
// degrees: under FANMOD's null model and, if g has layers, also under one that keeps them.
func (c *Client) Motifs(ctx context.Context, g MotifGraph, o MotifOptions) (*pb.MotifCensus, error) {
	return inSession(ctx, c, "", func(s Session) (*pb.MotifCensus, error) {
		graph, err := stored.Put(ctx, s, g)
		if err != nil {
			return nil, err
		}
		result, err := execute[*pb.MotifsResult](ctx, s, &pb.MotifsJob{
			Graph: graph, Size: cmp.Or(o.Size, 4), Random: o.Random, Sweeps: o.Sweeps, Seed: o.Seed, Sample: o.Sample, Force: o.Force,
		})
		if err != nil {
			return nil, err
		}
		encoded, err := store.ReadAll(ctx, s, result.GetCensus())
		if err != nil {
			return nil, err
		}
		census := &pb.MotifCensus{}
		return census, proto.Unmarshal(encoded, census)
	})
}
