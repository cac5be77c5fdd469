package motif

import "slices"

// A pairSet holds unordered pairs of different nodes, at most as many of each node as its degree: in a bit matrix,
// unless that would be far larger than lists. Swaps are nearly all the work on a large sparse graph.
type pairSet struct {
	nodes uint64
	bits  []uint64
	// lists has, from starts[node]+node on, a count and then the node's lesser partners. Nodes are numbered by falling
	// degree, so even a hub's list is short.
	lists, starts []int32
	// cached says that the set is too small to be worth fetching ahead.
	cached bool
	// touched keeps the compiler from dropping loads that only warm the cache.
	touched int32
}

// newPairSet takes the running sums of the degrees.
func newPairSet(starts []int32) *pairSet {
	const cachedWords = 1 << 16
	nodes := len(starts) - 1
	ends := int(starts[nodes])
	if words := nodes*nodes/64 + 1; words <= max(cachedWords, 16*ends) {
		return &pairSet{nodes: uint64(nodes), bits: make([]uint64, words), cached: words <= cachedWords}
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

// touch reads from where a pair belongs.
func (s *pairSet) touch(u, v int32) int32 {
	if u, v = ordered(u, v); s.bits != nil {
		return int32(s.bits[(uint64(u)*s.nodes+uint64(v))/64])
	}
	return s.lists[s.starts[v]+v]
}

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
