package motif

import (
	"fmt"
	"math/bits"
	"slices"
)

// Code packs a subgraph whose nodes are in some order. Each node in turn has its colour, then its joint from each
// earlier node. A code has meaning only for the graph and size that it came from.
type Code uint64

// An alphabet numbers the joints and node colours that a graph has, so that codes are short.
type alphabet struct {
	size int
	// joints and colours are indexed by letter. Joint 0 is no edge.
	joints  []joint
	colours []int32
	letters [256]uint8
	reverse [256]uint8

	jointBits, colourBits uint
	// nodeAt is where each node's part of a code starts, and jointAt where the joint of two nodes does.
	nodeAt  [8]uint8
	jointAt [8][8]uint8
}

func newAlphabet(size int, pairs []pair, nodeColours []int32) (*alphabet, error) {
	a := &alphabet{size: size, colours: []int32{0}}
	if len(nodeColours) > 0 {
		a.colours = slices.Compact(slices.Sorted(slices.Values(nodeColours)))
	}
	present := [256]bool{0: true}
	for _, p := range pairs {
		present[p.joint], present[p.joint.reversed()] = true, true
	}
	for j, is := range present {
		if is {
			a.letters[j] = uint8(len(a.joints))
			a.joints = append(a.joints, joint(j))
		}
	}
	for letter, j := range a.joints {
		a.reverse[letter] = a.letters[j.reversed()]
	}
	a.jointBits, a.colourBits = uint(bits.Len(uint(len(a.joints)-1))), uint(bits.Len(uint(len(a.colours)-1)))
	var at uint
	for j := range size {
		a.nodeAt[j] = uint8(at)
		at += a.colourBits
		for i := range j {
			a.jointAt[i][j], a.jointAt[j][i] = uint8(at), uint8(at)
			at += a.jointBits
		}
	}
	if at > 64 {
		return nil, fmt.Errorf("too many colours for size %d: two nodes are joined in %d ways, and nodes have %d colours; merge some, or choose a smaller size",
			size, len(a.joints)-1, len(a.colours))
	}
	return a, nil
}

// A subgraph is an unpacked code.
type subgraph struct {
	colours [8]uint8
	// links has the joined pairs first. The array is longer than they can be, so that a mask bounds an index.
	links  [16]struct{ i, j, there, back uint8 }
	joined int
}

func (a *alphabet) unpack(code Code, s *subgraph) {
	colourBits, jointBits := a.colourBits&63, a.jointBits&63
	colourMask, jointMask := uint8(1<<colourBits-1), uint8(1<<jointBits-1)
	n := 0
	for j := range uint8(a.size) {
		s.colours[j&7] = uint8(code) & colourMask
		code >>= colourBits
		for i := range j {
			letter := uint8(code) & jointMask
			code >>= jointBits
			l := &s.links[n&15]
			l.i, l.j, l.there, l.back = i, j, letter, a.reverse[letter]
			n += oneIf(letter != 0)
		}
	}
	s.joined = n
}

// pack returns the code of s with each node i moved to place[i].
func (a *alphabet) pack(s *subgraph, place *[8]uint8) (code Code) {
	for _, l := range s.links[:s.joined] {
		i, j, letter := place[l.i&7], place[l.j&7], Code(l.there)
		if back := Code(l.back); i > j {
			letter = back
		}
		code |= letter << (a.jointAt[i&7][j&7] & 63)
	}
	if a.colourBits > 0 {
		for i, colour := range s.colours[:a.size] {
			code |= Code(colour) << (a.nodeAt[place[i]&7] & 63)
		}
	}
	return code
}

// canonical returns the same code for two subgraphs exactly if they are isomorphic.
//
// It orders the nodes by a hash of their surroundings, and takes the least code over the orders of tied nodes.
// The hash only saves work: a collision is one more tie.
func (a *alphabet) canonical(code Code) Code {
	var s subgraph
	a.unpack(code, &s)
	var near, far [8]uint64
	for i := range MaxSize {
		near[i] = uint64(s.colours[i])
	}
	for _, l := range s.links[:s.joined] {
		near[l.i&7] += scatter[l.there]
		near[l.j&7] += scatter[l.back]
	}
	for _, l := range s.links[:s.joined] {
		i, j := near[l.i&7], near[l.j&7]
		far[l.i&7] += (scatter[l.there] ^ j>>7) * (i | 1)
		far[l.j&7] += (scatter[l.back] ^ i>>7) * (j | 1)
	}
	var place, order [8]uint8
	for j := 1; j < a.size; j++ {
		var before uint8
		for i := range j {
			later := uint8(oneIf(far[i&7] > far[j&7]))
			place[i&7] += later
			before += 1 - later
		}
		place[j&7] = before
	}
	for i := range uint8(a.size) {
		order[place[i&7]&7] = i
	}
	code = a.pack(&s, &place)

	// Most ties are between twins, whose order does not matter.
	for p := 1; p < a.size; p++ {
		if i, j := order[(p-1)&7]&7, order[p&7]&7; far[i] == far[j] {
			swapped := place
			swapped[i], swapped[j] = place[j], place[i]
			if a.pack(&s, &swapped) != code {
				return a.leastOverTies(&s, &far, order, 0)
			}
		}
	}
	return code
}

// leastOverTies tries every order of equally hashed nodes from place p on.
func (a *alphabet) leastOverTies(s *subgraph, hashes *[8]uint64, order [8]uint8, p int) Code {
	if p == a.size-1 {
		var place [8]uint8
		for at, node := range order[:a.size] {
			place[node] = uint8(at)
		}
		return a.pack(s, &place)
	}
	least := ^Code(0)
	for q := p; q < a.size && hashes[order[q]] == hashes[order[p]]; q++ {
		order[p], order[q] = order[q], order[p]
		least = min(least, a.leastOverTies(s, hashes, order, p+1))
	}
	return least
}

// golden is 2⁶⁴ over the golden ratio: multiplying by it spreads low bits over a word.
const golden = 0x9e3779b97f4a7c15

var scatter = func() (words [256]uint64) {
	for i := range words {
		x := uint64(i+1) * golden
		words[i] = (x ^ x>>29) * golden
	}
	return words
}()

// oneIf compiles to no branch.
func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
