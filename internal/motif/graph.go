// Package motif counts the small connected induced subgraphs of a coloured graph, and compares the counts with those
// of random networks that have the same degrees.
//
// [Prepare] turns a [Graph] into a [Network]. Its [Network.Census] gives a count for each class, named by a [Code],
// which [Network.Pattern] spells out. [Network.Compare] counts the same classes in random networks.
package motif

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// The limits of a graph and of a census.
const (
	MinSize   = 3
	MaxSize   = 6
	MaxColour = 15
	MaxNodes  = 1 << 24
	MaxEdges  = 1 << 26
)

// Edge has a colour from 1 to [MaxColour].
type Edge struct{ From, To, Colour int32 }

// Graph is a simple graph: loops are ignored, and repeated edges merge.
type Graph struct {
	Nodes      int
	Undirected bool
	Edges      []Edge
	// NodeColours is empty, or has a colour from 0 to [MaxColour] for each node.
	NodeColours []int32
	// Layers is empty, or has each node's layer.
	Layers []int32
}

// Validate reports what is out of range in g.
func (g Graph) Validate() error {
	switch {
	case g.Nodes < 0 || g.Nodes > MaxNodes || len(g.Edges) > MaxEdges:
		return fmt.Errorf("the graph has %d nodes and %d edges, and the limits are %d and %d", g.Nodes, len(g.Edges), MaxNodes, MaxEdges)
	case len(g.NodeColours) != 0 && len(g.NodeColours) != g.Nodes:
		return fmt.Errorf("there are %d node colours for %d nodes", len(g.NodeColours), g.Nodes)
	case len(g.Layers) != 0 && len(g.Layers) != g.Nodes:
		return fmt.Errorf("the layers hold %d nodes, and the graph has %d", len(g.Layers), g.Nodes)
	}
	for _, e := range g.Edges {
		if min(e.From, e.To) < 0 || int(max(e.From, e.To)) >= g.Nodes {
			return fmt.Errorf("edge %d %d is outside the graph's %d nodes", e.From, e.To, g.Nodes)
		}
		if e.Colour < 1 || e.Colour > MaxColour {
			return fmt.Errorf("edge %d %d has colour %d, and edge colours run from 1 to %d", e.From, e.To, e.Colour, MaxColour)
		}
	}
	for node, colour := range g.NodeColours {
		if colour < 0 || colour > MaxColour {
			return fmt.Errorf("node %d has colour %d, and node colours run from 0 to %d", node, colour, MaxColour)
		}
	}
	return nil
}

// DropColours gives all edges colour 1, and the nodes none.
func (g *Graph) DropColours() {
	g.NodeColours = nil
	for i := range g.Edges {
		g.Edges[i].Colour = 1
	}
}

// A joint is the colours of the edges there and back between two nodes, as two hex digits. 0 is no edge.
type joint uint8

func (j joint) reversed() joint { return j<<4 | j>>4 }

// A pair is two joined nodes, the smaller first.
type pair struct {
	u, v  int32
	joint joint
}

func conflict(from, to int32) error {
	return fmt.Errorf("edge %d %d is given twice, in different colours", from, to)
}

// pairs merges the edges, in an order that does not depend on theirs.
func (g Graph) pairs() ([]pair, error) {
	all := make([]pair, 0, len(g.Edges))
	for _, e := range g.Edges {
		j := joint(e.Colour << 4)
		if g.Undirected {
			j |= j.reversed()
		}
		if e.From < e.To {
			all = append(all, pair{e.From, e.To, j})
		} else if e.From > e.To {
			all = append(all, pair{e.To, e.From, j.reversed()})
		}
	}
	slices.SortFunc(all, func(a, b pair) int { return cmp.Or(cmp.Compare(a.u, b.u), cmp.Compare(a.v, b.v)) })
	merged := all[:0]
	for _, p := range all {
		if len(merged) == 0 || merged[len(merged)-1].u != p.u || merged[len(merged)-1].v != p.v {
			merged = append(merged, p)
			continue
		}
		last := &merged[len(merged)-1]
		differ := func(a, b joint) bool { return a != 0 && b != 0 && a != b }
		if differ(last.joint>>4, p.joint>>4) {
			return nil, conflict(p.u, p.v)
		} else if differ(last.joint&15, p.joint&15) {
			return nil, conflict(p.v, p.u)
		}
		last.joint |= p.joint
	}
	return merged, nil
}

// Simplified returns the valid graph g without loops and repeats, its edges in a fixed order.
func (g Graph) Simplified() (Graph, error) {
	pairs, err := g.pairs()
	if err != nil {
		return g, err
	}
	if len(pairs) == 0 {
		return g, errors.New("the graph has no edges")
	}
	g.Edges = make([]Edge, 0, len(pairs))
	for _, p := range pairs {
		if there := p.joint >> 4; there != 0 {
			g.Edges = append(g.Edges, Edge{p.u, p.v, int32(there)})
		}
		if back := p.joint & 15; back != 0 && !g.Undirected {
			g.Edges = append(g.Edges, Edge{p.v, p.u, int32(back)})
		}
	}
	return g, nil
}
