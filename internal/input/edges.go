package input

import (
	"fmt"
	"math"
	"math/bits"
	"sync/atomic"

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
	dealt, ends, bucketBits := deal(e.Pairs)
	var repeats atomic.Bool
	err := arrayio.ParallelWith(len(ends)-1, func(b int, table *[]int32) error {
		bucket := dealt[ends[b]:ends[b+1]]
		*table = append((*table)[:0], make([]int32, 4<<bits.Len(uint(len(bucket))))...)
		found, err := d.mergeRepeats(bucket, bucketBits, *table)
		if found {
			repeats.Store(true)
		}
		return err
	})
	if repeats.Load() {
		keepEdges(e)
	}
	return err
}

// deal sorts the edges into buckets by the top bits of their hashes, and keeps their order within each. One hash table of
// millions of pairs would miss the cache on every one, where a bucket's fits it.
func deal(pairs []int32) (dealt []hashedEdge, ends []int, bucketBits int) {
	const shareSize = 1 << 20
	edges := len(pairs) / 2
	bucketBits = min(bits.Len(uint(edges>>15)), 12)
	// Each share of the list first counts its edges in each bucket, and then knows where to put them.
	places := make([][]int, (edges+shareSize-1)/shareSize)
	forShares := func(visit func(places []int, from, to int)) {
		_ = arrayio.Parallel(len(places), func(share int) error {
			if places[share] == nil {
				places[share] = make([]int, 1<<bucketBits)
			}
			visit(places[share], share*shareSize, min((share+1)*shareSize, edges))
			return nil
		})
	}
	shift := uint(63-bucketBits) & 63
	forShares(func(counts []int, from, to int) {
		for edge := from; edge < to; edge++ {
			counts[hashPair(pairs, edge)>>1>>shift]++
		}
	})
	ends = make([]int, 1<<bucketBits+1)
	for b := range 1 << bucketBits {
		end := ends[b]
		for _, share := range places {
			share[b], end = end, end+share[b]
		}
		ends[b+1] = end
	}
	dealt = pages.PreferHuge(make([]hashedEdge, edges))
	forShares(func(next []int, from, to int) {
		for edge := from; edge < to; edge++ {
			h := hashPair(pairs, edge)
			b := h >> 1 >> shift
			dealt[next[b]] = hashedEdge{uint32(h), uint32(h >> 32), int32(edge)}
			next[b]++
		}
	})
	return dealt, ends, bucketBits
}

// hashPair is one to one, since its multiplier is odd.
func hashPair(pairs []int32, edge int) uint64 { return pairKey(pairs, edge) * 0x9e3779b97f4a7c15 }

// mergeRepeats turns each later row of a pair into a loop, for keepEdges to remove. The hashes share their top bits, and
// slots is a power of two of zeros.
func (d *draft) mergeRepeats(bucket []hashedEdge, sharedBits int, slots []int32) (found bool, err error) {
	pairs, weights := d.edges.Pairs, d.edges.Weights
	slotBits := bits.TrailingZeros(uint(len(slots)))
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
