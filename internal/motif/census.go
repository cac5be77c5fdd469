package motif

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
)

// Class is how often the subgraphs of one isomorphism class were met.
type Class struct {
	Code  Code
	Count uint64
}

// Scope narrows a census. The zero value counts everything.
type Scope struct {
	// The census is one of Parts, numbered from 0, whose counts add up to the whole.
	Part, Parts int
	// Keep, if not empty, makes the census a sample: see [Estimate.Keep]. Rand then draws it.
	Keep []float64
	Rand *rand.Rand
}

// Census counts the connected induced subgraphs by class. The classes come in the order in which they were first met.
func (n *Network) Census(ctx context.Context, scope Scope) ([]Class, error) {
	t := newTally(n.alphabet)
	if err := n.newWalk(t).run(ctx, n.links, scope); err != nil {
		return nil, err
	}
	classes := make([]Class, len(t.classes)-1)
	for i := range classes {
		classes[i] = Class{t.classes[i+1], t.counts[i+1]}
	}
	return classes, nil
}

// A walk grows each connected set of all but two of a subgraph's nodes once, as Wernicke's ESU does: a set starts at its
// least node, and may take a candidate only if it has not passed that one over. The last two nodes are not enumerated.
// Candidates that are joined to the set in the same way form a group, and the pairs from two groups are a product.
type walk struct {
	*Network
	Scope
	tally *tally
	// stem is the size of the sets.
	stem int

	adjacent []uint32
	// first is where each node's neighbours after the root start.
	first []int32
	// candidates lists the set's neighbours in the order in which they became so.
	candidates []int32
	// signatures has each node's part of a code, as far as the set goes.
	signatures []uint32
	// marks has a group for each node. The first groups, one for each node colour, hold the nodes that the set does not
	// touch. The next, taken, holds the rest, except while finish has sorted the candidates into further groups.
	marks []uint32
	taken uint32

	groups      []group
	groupOf     []uint32 // by signature; 0 is none
	nextInGroup []int32
	// cells counts the neighbours of one group by their group and joint. touched lists those that are not 0.
	cells   []uint32
	touched []uint32

	// steps measures the work, and finishing the part of it that went into whole sets.
	steps, finishing, checked uint64
	turn                      int
}

type group struct {
	signature uint32
	head      int32
	size      uint64
	// linked is how many pairs across this and the current group are joined.
	linked uint64
}

func (n *Network) newWalk(t *tally) *walk {
	nodes, signatures := len(n.kinds), 1<<(n.colourBits+uint(n.size-2)*n.jointBits)
	groups := len(n.colours) + 1 + min(nodes, signatures)
	w := &walk{
		Network: n, tally: t, stem: n.size - 2, taken: uint32(len(n.colours)),
		candidates: make([]int32, nodes+1), nextInGroup: make([]int32, nodes),
		groups: make([]group, groups), groupOf: make([]uint32, signatures),
		cells: make([]uint32, groups<<n.jointBits), touched: make([]uint32, groups<<n.jointBits+1),
	}
	for colour := range n.colours {
		w.groups[colour].signature = uint32(colour)
	}
	return w
}

func (w *walk) run(ctx context.Context, links []link, scope Scope) error {
	w.Scope, w.turn = scope, 0
	w.adjacent, w.first = w.neighbours(links), slices.Clone(w.starts)
	w.signatures, w.marks = slices.Clone(w.kinds), slices.Clone(w.kinds)
	next := w.skip(0)
	for root := range int32(len(w.kinds)) {
		for _, entry := range w.around(root) {
			w.first[entry>>8]++
		}
		if int(root) == next {
			next += 1 + w.skip(0)
			if err := w.grow(ctx, root, 0, 0, 0, 0); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *walk) around(node int32) []uint32 { return w.adjacent[w.first[node]:w.starts[node+1]] }

// skip returns how many choices a sample passes over before it takes one as a set's next node.
func (w *walk) skip(depth int) int {
	if len(w.Keep) == 0 || w.Keep[depth] >= 1 {
		return 0
	}
	return int(min(w.Rand.ExpFloat64()/-math.Log1p(-w.Keep[depth]), MaxNodes))
}

// grow adds node to a set of depth nodes with the given code, whose candidates after it are those in [from, to).
func (w *walk) grow(ctx context.Context, node int32, depth int, code Code, from, to int) error {
	if w.Parts > 1 && depth == min(1, w.stem-1) {
		if w.turn++; w.turn%w.Parts != w.Part {
			return nil
		}
	}
	if w.steps-w.checked > 1<<22 {
		if err := w.check(ctx); err != nil {
			return err
		}
	}
	code |= Code(w.signatures[node]) << w.nodeAt[depth]
	around, shift, end := w.around(node), (w.colourBits+uint(depth)*w.jointBits)&31, to
	signatures, marks, candidates, taken := w.signatures, w.marks, w.candidates, w.taken
	for _, entry := range around {
		v := entry >> 8
		signatures[v] |= entry & 255 << shift
		candidates[end] = int32(v)
		end += oneIf(marks[v] != taken)
		marks[v] = taken
	}
	before := w.steps
	w.steps += 10 + 2*uint64(len(around))
	if depth+1 == w.stem {
		w.finish(code, candidates[from:end])
		w.finishing += w.steps - before
	} else {
		for i := from + w.skip(depth+1); i < end; i += 1 + w.skip(depth+1) {
			if err := w.grow(ctx, candidates[i], depth+1, code, i+1, end); err != nil {
				return err
			}
		}
	}
	for _, entry := range around {
		signatures[entry>>8] &= 1<<shift - 1
	}
	for _, v := range candidates[to:end] {
		marks[v] = w.kinds[v]
	}
	return nil
}

func (w *walk) check(ctx context.Context) error {
	w.checked = w.steps
	if len(w.tally.classes) > MaxClasses {
		return ErrTooManyClasses
	}
	return context.Cause(ctx)
}

// finish counts the subgraphs that are a set, one of its candidates, and a later candidate or a new neighbour.
func (w *walk) finish(code Code, candidates []int32) {
	groups := w.sortIntoGroups(candidates)
	secondLast, last := w.nodeAt[w.stem]&63, w.nodeAt[w.stem+1]&63
	between, jointBits := w.jointAt[w.stem][w.stem+1]&63, w.jointBits&31
	for a := int(w.taken) + 1; a < len(groups); a++ {
		this := &groups[a]
		w.groupOf[this.signature] = 0
		code := code | Code(this.signature)<<secondLast
		touched := w.countNeighbours(this.head)
		for _, cell := range touched {
			count, other := uint64(w.cells[cell]), &groups[cell>>jointBits]
			w.cells[cell] = 0
			other.linked += count
			w.tally.add(code|Code(other.signature)<<last|Code(cell&(1<<jointBits-1))<<between, count)
		}
		pairs := this.size * (this.size - 1) / 2
		for b := a; b < len(groups); b++ {
			other := &groups[b]
			if b > a {
				pairs = this.size * other.size
			}
			if pairs > other.linked {
				w.tally.add(code|Code(other.signature)<<last, pairs-other.linked)
			}
			other.linked = 0
		}
		w.steps += 8 * uint64(len(touched)+len(groups)-a)
	}
}

func (w *walk) sortIntoGroups(candidates []int32) []group {
	groups, groupOf, count := w.groups, w.groupOf, w.taken+1
	for _, v := range candidates {
		signature := w.signatures[v]
		g := groupOf[signature]
		if g == 0 {
			g, groupOf[signature], groups[count] = count, count, group{signature: signature, head: -1}
			count++
		}
		w.marks[v], w.nextInGroup[v], groups[g].head = g, groups[g].head, v
		groups[g].size++
	}
	return groups[:count]
}

// countNeighbours takes the members of a group in turn, and counts their neighbours that are not taken yet.
func (w *walk) countNeighbours(member int32) []uint32 {
	marks, cells, touched, taken, jointBits := w.marks, w.cells, w.touched, w.taken, w.jointBits&31
	n := 0
	for ; member >= 0; member = w.nextInGroup[member] {
		marks[member] = taken
		around := w.around(member)
		for _, entry := range around {
			mark := marks[entry>>8]
			cell := mark<<jointBits | entry&255
			touched[n] = cell
			n += oneIf(cells[cell] == 0) & oneIf(mark != taken)
			cells[cell]++
		}
		w.steps += 5 + uint64(len(around))
	}
	return touched[:n]
}
