package rips

import "math/bits"

// A graph has one row of bits for each node.
type graph struct {
	words    int
	adjacent []uint64
	// The rest is luneComponents' scratch.
	unseen, pending []uint64
	components      []int
}

func newGraph(nodes int) *graph {
	words := (nodes + 63) / 64
	return &graph{words: words, adjacent: make([]uint64, nodes*words), unseen: make([]uint64, words), pending: make([]uint64, words)}
}

func (g *graph) neighbours(node int) []uint64 { return g.adjacent[node*g.words:][:g.words] }

func (g *graph) join(i, j int) {
	g.adjacent[i*g.words+j>>6] |= 1 << (j & 63)
	g.adjacent[j*g.words+i>>6] |= 1 << (i & 63)
}

func (g *graph) part(i, j int) {
	g.adjacent[i*g.words+j>>6] &^= 1 << (j & 63)
	g.adjacent[j*g.words+i>>6] &^= 1 << (i & 63)
}

// emptyLune reports whether the ends of e have no common neighbour.
func (g *graph) emptyLune(e edge) bool {
	i, j := e.ends()
	others := g.neighbours(j)
	for w, word := range g.neighbours(i) {
		if word&others[w] != 0 {
			return false
		}
	}
	return true
}

// luneComponents returns one node from each connected component of the common neighbours of i and j.
// The slice lasts until the next call.
func (g *graph) luneComponents(i, j int) []int {
	unseen, pending := g.unseen[:g.words], g.pending[:g.words]
	var left uint64
	others := g.neighbours(j)
	for w, word := range g.neighbours(i) {
		unseen[w], pending[w] = word&others[w], 0
		left |= word & others[w]
	}
	g.components = g.components[:0]
	for left != 0 {
		node, connected := pop(pending)
		if !connected {
			node, _ = pop(unseen)
			g.components = append(g.components, node)
		}
		left = 0
		for w, word := range g.neighbours(node) {
			pending[w] |= unseen[w] & word
			unseen[w] &^= word
			left |= unseen[w]
		}
	}
	return g.components
}

// pop removes the first member of a set, if it has one.
func pop(set []uint64) (member int, ok bool) {
	for w, word := range set {
		if word != 0 {
			set[w] &= word - 1
			return w<<6 + bits.TrailingZeros64(word), true
		}
	}
	return 0, false
}
