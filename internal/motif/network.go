package motif

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
)

// Network is a graph made ready for censuses of one size. It is safe for concurrent use.
//
// It leaves out isolated nodes, and numbers the rest by falling degree: a census then is done with the hubs first.
type Network struct {
	// Edges counts the graph's edges, without loops and repeats.
	Edges int

	*alphabet
	links []link
	// kinds has each node's colour, as a letter of the alphabet.
	kinds  []uint32
	layers []int32
	// starts bounds each node's place in a list of neighbours. Swaps keep degrees, so it serves random networks too.
	starts []int32
}

// A link is a pair whose joint is a letter of the alphabet.
type link struct {
	u, v   int32
	letter uint8
}

// Prepare checks g, and readies it for subgraphs of size nodes.
func Prepare(g Graph, size int) (*Network, error) {
	if size < MinSize || size > MaxSize {
		return nil, fmt.Errorf("the size is %d, and must be from %d to %d", size, MinSize, MaxSize)
	}
	if err := g.Validate(); err != nil {
		return nil, err
	}
	pairs, err := g.pairs()
	if err != nil {
		return nil, err
	}
	degrees := make([]int32, g.Nodes)
	for _, p := range pairs {
		degrees[p.u]++
		degrees[p.v]++
	}
	var order, colours []int32
	for node, degree := range degrees {
		if degree > 0 {
			order = append(order, int32(node))
		}
	}
	slices.SortFunc(order, func(a, b int32) int { return cmp.Or(cmp.Compare(degrees[b], degrees[a]), cmp.Compare(a, b)) })

	n := &Network{kinds: make([]uint32, len(order)), starts: make([]int32, len(order)+1), links: make([]link, len(pairs))}
	number := make([]int32, g.Nodes)
	for i, node := range order {
		number[node], n.starts[i+1] = int32(i), n.starts[i]+degrees[node]
		if len(g.NodeColours) > 0 {
			colours = append(colours, g.NodeColours[node])
		}
		if len(g.Layers) > 0 {
			n.layers = append(n.layers, g.Layers[node])
		}
	}
	if n.alphabet, err = newAlphabet(size, pairs, colours); err != nil {
		return nil, err
	}
	for i, colour := range colours {
		n.kinds[i] = uint32(slices.Index(n.colours, colour))
	}
	for i, p := range pairs {
		n.links[i] = link{number[p.u], number[p.v], n.letters[p.joint]}
		n.Edges += 1 + oneIf(!g.Undirected && p.joint>>4 != 0 && p.joint&15 != 0)
	}
	return n, nil
}

// Coloured reports whether there is more than one edge colour or node colour.
func (n *Network) Coloured() bool {
	var seen uint
	for _, j := range n.joints {
		seen |= 1 << (j & 15)
	}
	return bits.OnesCount(seen>>1) > 1 || len(n.colours) > 1
}

// neighbours lists each node's neighbours in ascending order, as neighbour<<8 | the letter of the joint towards it.
func (n *Network) neighbours(links []link) []uint32 {
	unsorted, sorted := make([]uint32, 2*len(links)), make([]uint32, 2*len(links))
	next := slices.Clone(n.starts)
	add := func(list []uint32, from, to int32, letter uint8) {
		list[next[from]] = uint32(to)<<8 | uint32(letter)
		next[from]++
	}
	for _, l := range links {
		add(unsorted, l.u, l.v, l.letter)
		add(unsorted, l.v, l.u, n.reverse[l.letter])
	}
	copy(next, n.starts)
	for u := range int32(len(n.kinds)) { // transposing sorts
		for _, entry := range unsorted[n.starts[u]:n.starts[u+1]] {
			add(sorted, int32(entry>>8), u, n.reverse[uint8(entry)])
		}
	}
	return sorted
}
