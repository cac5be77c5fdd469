package homology

import (
	"cmp"
	"slices"
)

// Components is a union-find structure. A root holds minus the size of its set.
type Components []int32

// NewComponents returns n nodes that are all apart.
func NewComponents(n int) Components { return slices.Repeat(Components{-1}, n) }

func (c Components) root(node int32) int32 {
	for c[node] >= 0 {
		if above := c[c[node]]; above >= 0 {
			c[node] = above
		}
		node = c[node]
	}
	return node
}

// Join reports whether the nodes were apart.
func (c Components) Join(i, j int32) bool {
	if i, j = c.root(i), c.root(j); i == j {
		return false
	}
	if c[i] > c[j] {
		i, j = j, i
	}
	c[i], c[j] = c[i]+c[j], i
	return true
}

// kruskal returns, in the memory of edges, those that join components when the heaviest go first.
func (c Components) kruskal(edges []Edge) []Edge {
	if light, heavy := splitHeavy(edges, len(c)); len(heavy) > 0 {
		// Once the heavy edges are in, most light ones close a cycle, and need no sorting.
		heavy = c.kruskal(heavy)
		light = slices.DeleteFunc(light, func(e Edge) bool { return c.root(e.I) == c.root(e.J) })
		return append(c.kruskal(light), heavy...)
	}
	kept := len(edges)
	for _, e := range slices.Backward(sortedEdges(edges)) {
		if c.Join(e.I, e.J) {
			kept--
			edges[kept] = e
		}
	}
	return edges[:copy(edges, edges[kept:])]
}

// splitHeavy moves about the heaviest eighth of the edges behind the rest, if they are many for so many nodes.
// Tied edges stay on one side.
func splitHeavy(edges []Edge, nodes int) (light, heavy []Edge) {
	const minDegree, samples = 16, 64
	if len(edges) < max(minDegree*nodes, samples) {
		return edges, nil
	}
	var sample [samples]float64
	for i := range sample {
		sample[i] = edges[i*(len(edges)/samples)].Weight
	}
	slices.Sort(sample[:])
	limit, end := sample[samples*7/8], len(edges)
	for i, e := range slices.Backward(edges) {
		if e.Weight > limit {
			end--
			edges[i], edges[end] = edges[end], e
		}
	}
	if count := len(edges) - end; count < len(edges)/samples || count > end {
		return edges, nil // lopsided splits would recur for too long
	}
	return edges[:end], edges[end:]
}

// Forest returns the maximum spanning forest of edges among n nodes, in their own memory.
func Forest(n int, edges []Edge) []Edge { return NewComponents(n).kruskal(edges) }

// SparseTree returns the maximum spanning tree of n nodes whose absent pairs weigh 0. It reorders its arguments.
// positive needs to hold only a forest of the positive edges, but negative must hold every negative edge.
func SparseTree(n int, positive, negative []Edge) []Edge {
	c := NewComponents(n)
	positive = c.kruskal(positive)
	absent := c.joinAbsent(negative)
	slices.Reverse(absent)
	return slices.Concat(c.kruskal(negative), absent, positive)
}

// joinAbsent is Kruskal's algorithm over all pairs but the excluded, in the order of (I, J).
// It looks only at pairs that may be apart, so its time grows with the nodes and the excluded pairs.
func (c Components) joinAbsent(excluded []Edge) (joined []Edge) {
	slices.SortFunc(excluded, func(a, b Edge) int { return cmp.Or(cmp.Compare(a.I, b.I), cmp.Compare(a.J, b.J)) })
	n := int32(len(c))
	var hub int32
	var apart []int32 // holds every later node outside the hub's component
	for i := range n {
		if i == 0 || c.root(i) != c.root(hub) {
			hub, apart = i, apart[:0]
			for j := i + 1; j < n; j++ {
				apart = append(apart, j)
			}
		}
		still := apart[:0]
		for _, j := range apart {
			for len(excluded) > 0 && (excluded[0].I < i || excluded[0].I == i && excluded[0].J < j) {
				excluded = excluded[1:]
			}
			switch {
			case j <= i || c.root(j) == c.root(i):
			case len(excluded) > 0 && excluded[0].I == i && excluded[0].J == j:
				still = append(still, j)
			default:
				c.Join(i, j)
				joined = append(joined, Edge{0, i, j})
			}
		}
		apart = still
	}
	return joined
}
