package files

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats/scalar"

	"github.com/connectome/connectome/internal/arrayio"
	"github.com/connectome/connectome/internal/motif"
	"github.com/connectome/connectome/internal/symmetry"
)

// A weighted edge waits for a rule to colour it.
type weighted struct {
	from, to int32
	weight   float64
}

func (r reader) readWeightedEdges(path string) (g motif.Graph, err error) {
	f, err := arrayio.Open(path, arrayio.Options{Graph: true, Header: r.Header})
	if err != nil {
		return g, err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	if f.Edges == nil {
		return g, fmt.Errorf("%s: --density needs rows of \"u v weight\", or a matrix with --as adjacency or --as weights", path)
	}
	list := f.Edges
	if r.Header == nil && len(list.Weights) > 0 && list.Weights[0] == 2 { // it may be the end of pandas's header
		if list, err = withoutHeader(path, list); err != nil {
			return g, err
		}
	}
	if list.Names != nil {
		numbers, err := r.numberNames(list.Names)
		if err != nil {
			return g, fmt.Errorf("%s: %w", path, err)
		}
		for i, place := range list.Pairs {
			list.Pairs[i] = numbers[list.Names[place]]
		}
	}
	edges, listed := make([]weighted, len(list.Weights)), map[int32]bool{}
	for i, weight := range list.Weights {
		e := weighted{list.Pairs[2*i], list.Pairs[2*i+1], weight}
		edges[i], listed[e.from], listed[e.to], g.Nodes = e, true, true, max(g.Nodes, int(e.from)+1, int(e.to)+1)
	}
	g.Undirected = r.Undirected
	// Numbers that start at 1, or have gaps, make no more edges possible.
	return r.keepStrongest(path, g, len(listed), edges)
}

// withoutHeader drops a first edge that is pandas's header, which whole weights below it would hide.
func withoutHeader(path string, list *arrayio.EdgeList) (*arrayio.EdgeList, error) {
	s, err := readSheet(path)
	if err != nil || len(s.records) != len(list.Weights) || !isUnnamed(s.records[0].Cells) {
		return list, err
	}
	first, err := s.firstEdge(nil)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return &arrayio.EdgeList{Pairs: list.Pairs[2*first:], Weights: list.Weights[first:], Names: list.Names}, nil
}

// keepStrongest gives g the strongest of edges, so that that many nodes have the density asked for.
func (r reader) keepStrongest(name string, g motif.Graph, nodes int, edges []weighted) (motif.Graph, error) {
	edges = slices.DeleteFunc(edges, func(e weighted) bool { return e.from == e.to || e.weight == 0 })
	possible := float64(nodes) * float64(nodes-1)
	if g.Undirected {
		possible /= 2
		for i, e := range edges {
			edges[i].from, edges[i].to = min(e.from, e.to), max(e.from, e.to)
		}
	}
	slices.SortStableFunc(edges, func(a, b weighted) int { return cmp.Or(cmp.Compare(a.from, b.from), cmp.Compare(a.to, b.to)) })
	var weights []float64
	unique := edges[:0]
	for _, e := range edges {
		if last := len(unique) - 1; last < 0 || unique[last].from != e.from || unique[last].to != e.to {
			unique, weights = append(unique, e), append(weights, e.weight)
		} else if !nearlyEqual(weights[last], e.weight) {
			return g, fmt.Errorf("%s: edge %d %d weighs both %v and %v", name, e.from, e.to, weights[last], e.weight)
		}
	}
	rule := motif.Strongest(weights, int(math.Round(r.Density*possible)))
	for _, e := range unique {
		if colour := rule(e.weight); colour != 0 {
			g.Edges = append(g.Edges, motif.Edge{From: e.from, To: e.to, Colour: colour})
		}
	}
	return g, nil
}

// nearlyEqual allows for a symmetric matrix that was computed in float32.
func nearlyEqual(a, b float64) bool { return scalar.EqualWithinRel(a, b, symmetry.Tolerance) }
