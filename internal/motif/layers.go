package motif

import "slices"

// LayerOfEach returns the layer of each node, where consecutive nodes fill layers of the given sizes.
func LayerOfEach(sizes []int) []int32 {
	var layers []int32
	for layer, size := range sizes {
		layers = append(layers, slices.Repeat([]int32{int32(layer)}, size)...)
	}
	return layers
}

// FindLayers returns layers such that each edge of the valid graph g leads from one to the next, or nil if there are none.
// They are certain only if g is in one piece, since pieces can be shifted against each other.
func (g Graph) FindLayers() (layers []int32, certain bool) {
	if g.Undirected {
		return nil, false
	}
	// A union-find forest in which each node knows how many layers it lies after its parent.
	parent, after := make([]int32, g.Nodes), make([]int32, g.Nodes)
	for node := range parent {
		parent[node] = int32(node)
	}
	find := func(node int32) (root, layer int32) {
		for ; parent[node] != node; node = parent[node] {
			up := parent[node]
			parent[node], after[node] = parent[up], after[node]+after[up]
			layer += after[node]
		}
		return node, layer
	}
	for _, e := range g.Edges {
		from, fromLayer := find(e.From)
		if to, toLayer := find(e.To); from != to {
			parent[to], after[to] = from, fromLayer+1-toLayer
		} else if toLayer != fromLayer+1 {
			return nil, false
		}
	}
	roots, least := map[int32]bool{}, int32(0)
	layers = make([]int32, g.Nodes)
	for _, e := range g.Edges {
		root, layer := find(e.From)
		roots[root], layers[e.From], layers[e.To], least = true, layer, layer+1, min(least, layer)
	}
	for node := range layers {
		layers[node] -= least
	}
	return layers, len(roots) == 1
}
