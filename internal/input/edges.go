package input

import (
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/connectome/connectome/internal/arrayio"
	"github.com/connectome/connectome/internal/pages"
)

// repeatTolerance is how far, relatively, the two rows of a pair may differ: the last bits of a float32.
const repeatTolerance = 1e-6

func pairKey(pairs []int32, edge int) uint64 {
	return uint64(pairs[2*edge])<<32 | uint64(pairs[2*edge+1])
}

// keepEdges removes, in place, the edges that join a node to itself, and puts the smaller node first in the others. It
// reports whether those are in strictly ascending order.
func keepEdges(e *arrayio.EdgeList) (ascending bool) {
	kept, previous, descents := 0, uint64(0), 0
	pairs, weights := e.Pairs, e.Weights
	for edge, weight := range weights {
		i, j := pairs[2*edge], pairs[2*edge+1]
		if i == j {
			continue
		}
		pairs[2*kept], pairs[2*kept+1], weights[kept] = min(i, j), max(i, j), weight
		key := pairKey(pairs, kept)
		if key <= previous {
			descents++
		}
		kept, previous = kept+1, key
	}
	e.Pairs, e.Weights = pairs[:2*kept], weights[:kept]
	return descents == 0
}

// renumber moves each node to its place, and drops those whose place is negative with their edges.
func renumber(e *arrayio.EdgeList, places []int32) {
	translate(e.Pairs, places)
	for edge := range e.Weights {
		if pair := e.Pairs[2*edge:][:2]; min(pair[0], pair[1]) < 0 {
			clear(pair)
		}
	}
	keepEdges(e)
}

// A hashedEdge is an edge's place in the list, and a hash that no other pair has.
type hashedEdge struct {
	low, high uint32
	edge      int32
}

// simplifyEdges leaves each pair once, the smaller node first.
func (d *draft) simplifyEdges() error {
	e := d.edges
	if keepEdges(e) {
		return nil
	}
	if len(e.Weights) > math.MaxInt32 {
		return fmt.Errorf("%s has more than %d edges, the limit", d.origin, math.MaxInt32)
	}
	if err := arrayio.Reserve(12 * len(e.Weights)); err != nil {
		return fmt.Errorf("%s: %w", d.origin, err)
	}
	// One hash table of millions of pairs would miss the cache on each, so they are first dealt into buckets that fit it.
	hash := func(edge int) uint64 { return pairKey(e.Pairs, edge) * 0x9e3779b97f4a7c15 }
	bucketBits := min(bits.Len(uint(len(e.Weights)>>15)), 12)
	ends := make([]int, 1<<bucketBits+1)
	for edge := range e.Weights {
		ends[hash(edge)>>(64-bucketBits)+1]++
	}
	for b := range ends[1:] {
		ends[b+1] += ends[b]
	}
	dealt, next := pages.PreferHuge(make([]hashedEdge, len(e.Weights))), slices.Clone(ends)
	for edge := range e.Weights {
		h := hash(edge)
		b := h >> (64 - bucketBits)
		dealt[next[b]] = hashedEdge{uint32(h), uint32(h >> 32), int32(edge)}
		next[b]++
	}
	repeats := make([]bool, len(ends)-1)
	err := arrayio.Parallel(len(repeats), func(b int) (err error) {
		repeats[b], err = d.mergeRepeats(dealt[ends[b]:ends[b+1]], bucketBits)
		return err
	})
	if slices.Contains(repeats, true) {
		keepEdges(e)
	}
	return err
}

// mergeRepeats turns each later row of a pair into a loop, for keepEdges to remove. The hashes share their top bits.
func (d *draft) mergeRepeats(bucket []hashedEdge, sharedBits int) (found bool, err error) {
	pairs, weights := d.edges.Pairs, d.edges.Weights
	slotBits := bits.Len(uint(len(bucket))) + 2
	slots := make([]int32, 1<<slotBits)
	for i, h := range bucket {
		slot := (uint64(h.high)<<32 | uint64(h.low)) << sharedBits >> (64 - slotBits)
		for slots[slot] != 0 && (bucket[slots[slot]-1].low != h.low || bucket[slots[slot]-1].high != h.high) {
			slot = (slot + 1) & (1<<slotBits - 1)
		}
		if slots[slot] == 0 {
			slots[slot] = int32(i + 1)
			continue
		}
		first, pair := &weights[bucket[slots[slot]-1].edge], pairs[2*int(h.edge):][:2]
		if again := weights[h.edge]; math.Abs(again-*first) > repeatTolerance*math.Abs(again) {
			names := d.namesOrNumbers()
			return false, fmt.Errorf("%s has conflicting rows for the nodes %s and %s, with the weights %v and %v: a graph here is undirected",
				d.origin, names[pair[0]], names[pair[1]], *first, again)
		}
		*first, found = max(*first, weights[h.edge]), true // the same whatever the order of the rows
		clear(pair)
	}
	return found, nil
}
