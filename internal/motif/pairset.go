package motif

import "math/bits"

// A pairSet holds unordered pairs of different nodes: in a bit matrix, unless that would be far larger than a hash table.
// Swaps are nearly all the work on a large sparse graph, and with Go's map they take several times as long.
type pairSet struct {
	nodes uint64
	bits  []uint64
	// slots is a hash table with linear probing. No pair has index 0, which marks a free slot.
	slots []uint64
	shift uint
}

func newPairSet(nodes, pairs int) *pairSet {
	if words := nodes*nodes/64 + 1; words <= 32*pairs {
		return &pairSet{nodes: uint64(nodes), bits: make([]uint64, words)}
	}
	size := uint(bits.Len(uint(3 * pairs)))
	return &pairSet{nodes: uint64(nodes), slots: make([]uint64, 1<<size), shift: 64 - size}
}

// index is the same for both orders of a pair. It is written without a branch, which would go wrong half the time.
func (s *pairSet) index(u, v int32) uint64 {
	excess := (u - v) &^ ((u - v) >> 31)
	return uint64(u-excess)*s.nodes + uint64(v+excess)
}

func (s *pairSet) home(index uint64) int { return int(index * golden >> (s.shift & 63)) }

// find returns the slot that holds index, or the free one where it belongs.
func (s *pairSet) find(index uint64) int {
	at := s.home(index)
	for s.slots[at] != index && s.slots[at] != 0 {
		at = (at + 1) & (len(s.slots) - 1)
	}
	return at
}

func (s *pairSet) has(u, v int32) bool {
	i := s.index(u, v)
	if s.bits != nil {
		return s.bits[i/64]>>(i%64)&1 != 0
	}
	return s.slots[s.find(i)] != 0
}

func (s *pairSet) flip(u, v int32) {
	i := s.index(u, v)
	if s.bits != nil {
		s.bits[i/64] ^= 1 << (i % 64)
		return
	}
	hole, mask := s.find(i), len(s.slots)-1
	if s.slots[hole] == 0 {
		s.slots[hole] = i
		return
	}
	// Later entries move into the hole, unless that lies before their home.
	for at := (hole + 1) & mask; s.slots[at] != 0; at = (at + 1) & mask {
		if (at-s.home(s.slots[at]))&mask >= (at-hole)&mask {
			s.slots[hole], hole = s.slots[at], at
		}
	}
	s.slots[hole] = 0
}
