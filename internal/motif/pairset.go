package motif

import "slices"

// A pairSet holds unordered pairs of different nodes, at most as many of each node as its degree. Swaps are nearly all
// the work on a large sparse graph, and wait for memory, so it takes whichever of two forms stays in the caches.
type pairSet struct {
	nodes uint64
	bits  []uint64
	// lists has, from starts[node]+node on, a count and then the node's lesser partners. Nodes are numbered by falling
	// degree, so even a hub's list is short.
	lists, starts []int32
	// touched keeps the compiler from dropping loads that only warm the cache.
	touched int32
}

// newPairSet takes the running sums of the degrees.
func newPairSet(starts []int32) *pairSet {
	const cachedWords, longList = 1 << 16, 64
	nodes := len(starts) - 1
	ends := int(starts[nodes])
	if words := nodes*nodes/64 + 1; words <= cachedWords || (words <= 16*ends && ends >= longList*nodes) {
		return &pairSet{nodes: uint64(nodes), bits: make([]uint64, words)}
	}
	return &pairSet{lists: make([]int32, ends+nodes), starts: starts}
}

// ordered is written without a branch, which would go wrong half the time.
func ordered(u, v int32) (lesser, greater int32) {
	excess := (u - v) &^ ((u - v) >> 31)
	return u - excess, v + excess
}

func (s *pairSet) has(u, v int32) bool {
	if u, v = ordered(u, v); s.bits != nil {
		i := uint64(u)*s.nodes + uint64(v)
		return s.bits[i/64]>>(i%64)&1 != 0
	}
	list := s.lists[s.starts[v]+v:]
	return slices.Contains(list[1:1+list[0]], u)
}

func (s *pairSet) flip(u, v int32) {
	i := uint64(u)*s.nodes + uint64(v)
	s.bits[i/64] ^= 1 << (i % 64)
}

// touch reads from the lists of both ends.
func (s *pairSet) touch(l link) int32 { return s.lists[s.starts[l.u]+l.u] + s.lists[s.starts[l.v]+l.v] }

// add takes a pair that is absent.
func (s *pairSet) add(u, v int32) {
	if u, v = ordered(u, v); s.bits != nil {
		s.flip(u, v)
		return
	}
	list := s.lists[s.starts[v]+v:]
	list[0]++
	list[list[0]] = u
}

// remove takes a pair that is present.
func (s *pairSet) remove(u, v int32) {
	if u, v = ordered(u, v); s.bits != nil {
		s.flip(u, v)
		return
	}
	list := s.lists[s.starts[v]+v:]
	list[1+slices.Index(list[1:], u)] = list[list[0]]
	list[0]--
}
