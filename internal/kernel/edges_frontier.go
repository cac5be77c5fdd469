package kernel

import "math"

// MaxFrontier is the most nodes of a [Frontier], since two node numbers share 32 bits.
const MaxFrontier = 1 << 16

// Frontier holds, for each node outside a growing tree, its best edge into the tree: the heaviest, and of equally
// heavy ones that with the least (smaller node, larger node).
type Frontier[T Float] struct {
	best []T      // NaN inside the tree, which fails every comparison
	keys []uint32 // smaller<<16 | larger, repeated to the width of a weight
}

// NewFrontier returns the frontier of the tree that holds only node 0, before any [Frontier.Relax].
func NewFrontier[T Float](nodes int) Frontier[T] {
	if nodes > MaxFrontier {
		panic("kernel: too many nodes for a frontier")
	}
	f := Frontier[T]{Aligned[T](nodes), make([]uint32, nodes*sizeOf[T]()/4)}
	for i := range f.best {
		f.best[i] = T(math.Inf(-1))
	}
	f.best[0] = T(math.NaN())
	return f
}

// Relax offers the nodes from first on their edges to node, which is in the tree.
// It returns the greatest weight that those nodes then have, or -Inf if all are in the tree.
func (f Frontier[T]) Relax(node, first int, row []T) T {
	words := sizeOf[T]() / 4
	best, keys := f.best[first:][:len(row)], f.keys[first*words:]
	peak := T(math.Inf(-1))
	if k := edgesFor[T](); k != nil && len(row) >= k.lanes {
		return T(k.relax(address(best), &keys[0], address(row), len(row), first, node))
	}
	for i, w := range row {
		if w >= best[i] {
			key := uint32(min(node, first+i)<<16 | max(node, first+i))
			if w > best[i] || key < keys[i*words] {
				best[i], keys[i*words], keys[(i+1)*words-1] = w, key, key
			}
		}
		if best[i] > peak {
			peak = best[i]
		}
	}
	return peak
}

// Take adds to the tree the best edge, whose weight is peak. It returns the edge's nodes, and the one that is new.
func (f Frontier[T]) Take(peak T) (smaller, larger, added int) {
	key := uint32(math.MaxUint32)
	if k := edgesFor[T](); k != nil && len(f.best) >= k.lanes {
		key = k.leastKey(address(f.best), &f.keys[0], len(f.best), float64(peak))
	} else {
		for i, w := range f.best {
			if w == peak {
				key = min(key, f.keys[i*sizeOf[T]()/4])
			}
		}
	}
	smaller, larger = int(key>>16), int(key&0xffff)
	if added = smaller; math.IsNaN(float64(f.best[smaller])) {
		added = larger
	}
	f.best[added] = T(math.NaN())
	return smaller, larger, added
}
