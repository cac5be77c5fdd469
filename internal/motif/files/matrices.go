package files

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/connectome/connectome/internal/arrayio"
	"github.com/connectome/connectome/internal/motif"
)

// finite returns a copy of a matrix's values. If it is an adjacency matrix, its diagonal becomes 0.
func finite(a *arrayio.Array, adjacency bool) ([]float64, error) {
	values, err := arrayio.Allocate[float64](a.Len())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", a.Name, err)
	}
	columns := a.Shape[1]
	if err := arrayio.Copy(values, columns, a); err != nil {
		return nil, err
	}
	for i, x := range values {
		if adjacency && i%(columns+1) == 0 {
			values[i] = 0
		} else if math.IsNaN(x) || math.IsInf(x, 0) {
			return nil, fmt.Errorf("%s: row %d, column %d is %v", a.Name, i/columns+1, i%columns+1, x)
		}
	}
	return values, nil
}

func (r reader) readAdjacency(source string) (g motif.Graph, err error) {
	path, keys := arrayio.SplitKeys(source)
	f, err := arrayio.Open(path, arrayio.Options{Header: r.Header})
	if err != nil {
		return g, err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	arrays, err := f.Pick(keys...)
	if err != nil {
		return g, err
	}
	a := arrays[0]
	if len(arrays) > 1 || len(a.Shape) != 2 || a.Shape[0] != a.Shape[1] {
		return g, fmt.Errorf("%s holds %s, and an adjacency matrix must be one square", source, describe(arrays))
	}
	// A table of sources against targets can be square by chance.
	if rows, columns := a.LabelsOf(0), a.LabelsOf(1); !slices.Equal(rows, columns) &&
		slices.ContainsFunc(rows, func(name string) bool { return slices.Contains(columns, name) }) {
		return g, fmt.Errorf("%s: its rows are %s, and its columns %s: they must be the same nodes in the same order", a.Name, arrayio.List(rows, 5), arrayio.List(columns, 5))
	}
	values, err := finite(a, true)
	if err != nil {
		return g, err
	}
	g.Nodes = a.Shape[0]
	var edges []weighted
	symmetric := true
	for i, x := range values {
		if from, to := i/g.Nodes, i%g.Nodes; x != 0 {
			edges, symmetric = append(edges, weighted{int32(from), int32(to), x}), symmetric && nearlyEqual(x, values[to*g.Nodes+from])
		}
	}
	if g.Undirected = symmetric || r.Undirected; r.Density > 0 {
		return r.keepStrongest(a.Name, g, g.Nodes, edges)
	}
	for _, e := range edges {
		if r.Uncoloured {
			e.weight = 1
		} else if e.weight != math.Trunc(e.weight) || e.weight < 1 || e.weight > motif.MaxColour {
			return g, fmt.Errorf("%s: row %d, column %d is %v, which is no colour from 1 to %d. If the cells are weights, %s",
				a.Name, e.from+1, e.to+1, e.weight, motif.MaxColour, ifWeights)
		}
		if !symmetric || e.from < e.to {
			g.Edges = append(g.Edges, motif.Edge{From: e.from, To: e.to, Colour: int32(e.weight)})
		}
	}
	return g, nil
}

func (r reader) readWeights(source string) (motif.Graph, error) {
	chain, err := r.readChain(source)
	var pool []motif.Matrix
	for _, other := range r.Pool {
		if err == nil {
			var more []motif.Matrix
			more, err = r.readChain(other)
			pool = append(pool, more...)
		}
	}
	if err != nil {
		return motif.Graph{}, err
	}
	rules, err := motif.RulesFor(chain, pool, r.Density)
	if err != nil {
		return motif.Graph{}, fmt.Errorf("%s: %w", source, err)
	}
	return motif.FromWeights(chain, rules...), nil
}

func (r reader) readChain(source string) (chain []motif.Matrix, err error) {
	path, keys := arrayio.SplitKeys(source)
	f, err := arrayio.Open(path, arrayio.Options{Header: r.Header})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	arrays, err := r.pickMatrices(f, keys)
	if err != nil {
		return nil, err
	}
	layout, err := r.layoutOf(source, arrays)
	if err != nil {
		return nil, err
	}
	var sizes []string
	for _, a := range arrays {
		values, err := finite(a, false)
		if err == nil && layout == InOut {
			a = a.Transpose()
			err = arrayio.Copy(values, a.Shape[1], a)
		}
		if err != nil {
			return nil, err
		}
		chain, sizes = append(chain, motif.Matrix{Outputs: a.Shape[0], Inputs: a.Shape[1], Weights: values}), append(sizes, fmt.Sprint(a.Shape[0]))
	}
	r.notef("%s: a %d-%s network from %s, stored %s", source, chain[0].Inputs, strings.Join(sizes, "-"), describe(arrays), layout)
	return chain, nil
}

// pickMatrices returns the arrays that keys name or else every matrix but the biases, which some save as one row.
func (r reader) pickMatrices(f *arrayio.File, keys []string) (arrays []*arrayio.Array, err error) {
	if keys != nil {
		if arrays, err = f.Pick(keys...); err != nil {
			return nil, err
		}
	}
	for _, a := range f.Arrays {
		switch {
		case keys != nil:
		case a.Err != nil:
			r.notef("left out %v", a.Err)
		case len(a.Shape) > 1 && a.Len() > 0 && a.Type != arrayio.Text && !strings.HasSuffix(a.Key, "bias"):
			arrays = append(arrays, a)
		}
	}
	if len(arrays) == 0 {
		return nil, fmt.Errorf("%s holds no weight matrix", f.Path)
	}
	for _, a := range arrays {
		if len(a.Shape) != 2 || a.Len() == 0 {
			return nil, fmt.Errorf("%s is %s, not a dense layer's matrix. Pick those in order, as in %s:KEY,KEY, from %s",
				a.Name, arrayio.FormatShape(a.Shape), f.Path, describe(arrays))
		}
	}
	if a := arrays[0]; len(arrays) == 1 && r.As == "" && (a.Shape[0] == a.Shape[1] || !a.Type.IsFloat()) {
		return nil, fmt.Errorf("%s is one %s matrix of %s: say what it holds with --as adjacency, weights or edges", a.Name, arrayio.FormatShape(a.Shape), a.Type)
	}
	return arrays, nil
}

// layoutOf returns the layout in which each matrix's outputs are the next one's inputs.
func (r reader) layoutOf(source string, arrays []*arrayio.Array) (Layout, error) {
	fits := map[Layout]bool{OutIn: r.Layout != InOut, InOut: r.Layout != OutIn}
	for i, next := range arrays[1:] {
		fits[OutIn] = fits[OutIn] && arrays[i].Shape[0] == next.Shape[1]
		fits[InOut] = fits[InOut] && arrays[i].Shape[1] == next.Shape[0]
	}
	// A framework's own keys outrank the shapes, which also chain when the layers are in reverse.
	for suffix, other := range map[string]Layout{".weight": InOut, "kernel": OutIn} {
		if r.Layout == "" && !slices.ContainsFunc(arrays, func(a *arrayio.Array) bool { return !strings.HasSuffix(a.Key, suffix) }) {
			fits[other] = false
		}
	}
	switch {
	case fits[OutIn] && fits[InOut]:
		return "", fmt.Errorf("%s: the shapes do not tell inputs from outputs. Give --layout out-in (as in PyTorch) or in-out (as in Keras)", source)
	case fits[OutIn]:
		return OutIn, nil
	case fits[InOut]:
		return InOut, nil
	}
	return "", fmt.Errorf("%s: the matrices do not form a chain: %s. Pick them from input to output, as in FILE:KEY,KEY, or give another --layout", source, describe(arrays))
}

func describe(arrays []*arrayio.Array) string {
	words := make([]string, len(arrays))
	for i, a := range arrays {
		words[i] = strings.TrimSpace(fmt.Sprintf("%s (%s)", a.Key, arrayio.FormatShape(a.Shape)))
	}
	return arrayio.List(words, 12)
}
