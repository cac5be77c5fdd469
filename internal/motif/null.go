package motif

import (
	"cmp"
	"math/rand/v2"
	"slices"
)

// DefaultSweeps is more than the 3 of FANMOD, which makes each network from the last, where we start from the real one.
const DefaultSweeps = 10

const (
	// tries is how many partners an edge is offered in one sweep.
	tries = 3
	// mostOffers is how many partners are drawn at once.
	mostOffers = 32
)

// A shuffler makes random networks by FANMOD's rule: u→v and x→y become u→y and x→v, if the four nodes differ and the new
// pairs are not joined in any way. Only links of one group swap, so each node keeps its number of links in each group.
type shuffler struct {
	*Network
	grouped []link
	groups  []linkGroup
}

type linkGroup struct {
	start, end int
	// symmetric says that the links look the same from both ends.
	symmetric bool
}

// newShuffler groups the links by their joint, their ends' colours and, if layered, their ends' layers.
func (n *Network) newShuffler(layered bool) *shuffler {
	side := func(node int32) int64 {
		if layered {
			return int64(n.layers[node])<<8 | int64(n.kinds[node])
		}
		return int64(n.kinds[node])
	}
	compare := func(a, b link) int {
		return cmp.Or(cmp.Compare(a.letter, b.letter), cmp.Compare(side(a.u), side(b.u)), cmp.Compare(side(a.v), side(b.v)))
	}
	s := &shuffler{Network: n, grouped: slices.Clone(n.links)}
	for i, l := range s.grouped {
		if compare(n.turned(l), l) > 0 {
			s.grouped[i] = n.turned(l)
		}
	}
	slices.SortStableFunc(s.grouped, compare)
	start := 0
	for i, l := range s.grouped {
		if i+1 == len(s.grouped) || compare(l, s.grouped[i+1]) != 0 {
			s.groups, start = append(s.groups, linkGroup{start, i + 1, compare(l, n.turned(l)) == 0}), i+1
		}
	}
	return s
}

func (n *Network) turned(l link) link { return link{l.v, l.u, n.reverse[l.letter]} }

// Swaps counts the exchanges of two edges that were tried and made.
type Swaps struct{ Tried, Made uint64 }

// shuffle returns a random network, made from the real one by that many sweeps over its links.
func (s *shuffler) shuffle(sweeps int, rng *rand.Rand, swaps *Swaps) []link {
	links, joined := slices.Clone(s.grouped), newPairSet(s.starts)
	for _, l := range links {
		joined.add(l.u, l.v)
	}
	groups := make([][]link, len(s.groups))
	for g, bounds := range s.groups {
		// A sweep that takes each node's links in a row drifts towards other means than FANMOD's.
		group := links[bounds.start:bounds.end]
		rng.Shuffle(len(group), func(i, j int) { group[i], group[j] = group[j], group[i] })
		groups[g] = group
	}
	for range sweeps {
		for g, group := range groups {
			if len(group) > 1 {
				sweep(group, s.groups[g].symmetric, joined, rng, swaps)
			}
		}
	}
	return links
}

// An offer is a partner for a swap, numbered among the other links of the group, and whether to turn it round first.
type offer struct {
	partner int
	turned  bool
}

// drawOffers fills offers for the links from first on. It fetches what the swaps will read, so that the waits overlap.
func drawOffers(offers []offer, group []link, first int, symmetric bool, joined *pairSet, rng *rand.Rand) []offer {
	for i := range offers {
		offers[i] = offer{rng.IntN(len(group) - 1), symmetric && rng.Uint64()&1 == 1}
	}
	if !joined.cached {
		var sum int32 // a store between these loads would make each wait for the last
		for _, o := range offers {
			sum += group[o.partner].v + group[o.partner+1].u
		}
		for i, o := range offers {
			a, b := &group[first+i], &group[o.partner+oneIf(o.partner >= first+i)]
			sum += joined.touch(a.u, a.v) + joined.touch(b.u, b.v) + joined.touch(a.u, b.v) + joined.touch(b.u, a.v)
		}
		joined.touched = sum
	}
	return offers
}

func sweep(group []link, symmetric bool, joined *pairSet, rng *rand.Rand, swaps *Swaps) {
	var drawn [mostOffers]offer
	var offers []offer
	for i := range group {
		for range tries {
			if len(offers) == 0 { // each link takes one at least, so none is left over
				offers = drawOffers(drawn[:min(mostOffers, len(group)-i)], group, i, symmetric, joined, rng)
			}
			a, b := &group[i], &group[offers[0].partner+oneIf(offers[0].partner >= i)]
			if offers[0].turned {
				b.u, b.v = b.v, b.u
			}
			offers = offers[1:]
			swaps.Tried++
			// If the links share a source or a target, the new pairs are the old ones, and so joined.
			if a.u == b.v || a.v == b.u || joined.has(a.u, b.v) || joined.has(b.u, a.v) {
				continue
			}
			joined.remove(a.u, a.v)
			joined.remove(b.u, b.v)
			a.v, b.v = b.v, a.v
			joined.add(a.u, a.v)
			joined.add(b.u, b.v)
			swaps.Made++
			break
		}
	}
}
