package rips

import "math/bits"

// The bytes in a word of a set, in the head of a set, and in a birth with its heirs' head and its bar.
const wordBytes, labelBytes, cocycleBytes = 16, 24, 48

// A label names the set of cocycles that are 1 on an edge. Many edges share one, and 0 is the empty set.
type label uint32

// A set holds cocycles, numbered in order of birth, as its non-zero words in ascending order.
type set []setWord

type setWord struct {
	index int
	bits  uint64
}

// cocycles is a basis of the first cohomology group.
//
// When a triangle ends a cocycle, the algorithm adds it to each older one that the triangle also breaks. That is put off
// here: the ended cocycle remembers those heirs, and a set that still holds it swaps it for them when it is next read.
type cocycles struct {
	living int
	// bytes is about the memory that the slices below hold.
	bytes  int64
	sets   []set // by label
	births []float64
	heirs  []set
	ended  []uint64
	// A sum in the making: its words, and one bit for each word that it has touched.
	total, touched []uint64
	collected      set
}

func newCocycles() *cocycles { return &cocycles{sets: []set{nil}} }

// start returns the label of an edge that starts a cocycle.
func (c *cocycles) start(birth float64) label {
	number := len(c.births)
	if number%64 == 0 {
		c.ended, c.total = append(c.ended, 0), append(c.total, 0)
	}
	if number%(64*64) == 0 {
		c.touched = append(c.touched, 0)
	}
	c.living++
	c.bytes += cocycleBytes
	c.births, c.heirs = append(c.births, birth), append(c.heirs, nil)
	return c.name(set{{number / 64, 1 << (number % 64)}})
}

func (c *cocycles) name(s set) label {
	if len(s) == 0 {
		return 0
	}
	c.sets, c.bytes = append(c.sets, c.keep(nil, s)), c.bytes+labelBytes
	return label(len(c.sets) - 1)
}

// keep copies s, into the memory of old if that is large enough.
func (c *cocycles) keep(old, s set) set {
	room := cap(old)
	old = append(old[:0], s...)
	c.bytes += wordBytes * int64(cap(old)-room)
	return old
}

// sum returns the label of the cocycles that are in just one of a and b.
func (c *cocycles) sum(a, b label) label {
	if a == b {
		return 0
	}
	if a, b = c.current(a), c.current(b); a == 0 || b == 0 {
		return a | b
	}
	c.add(c.sets[a])
	c.add(c.sets[b])
	return c.name(c.collect())
}

// bound adds a triangle with the given edges. It ends the youngest of the cocycles that sum to 1 on them, if any do.
func (c *cocycles) bound(edges ...label) (birth float64, ended bool) {
	for _, l := range edges {
		c.current(l)
	}
	for _, l := range edges {
		c.add(c.sets[l])
	}
	broken := c.collect()
	if len(broken) == 0 {
		return 0, false
	}
	last := &broken[len(broken)-1]
	bit := bits.Len64(last.bits) - 1
	youngest := last.index*64 + bit
	c.ended[last.index] |= 1 << bit
	if last.bits &^= 1 << bit; last.bits == 0 {
		broken = broken[:len(broken)-1]
	}
	c.heirs[youngest] = c.keep(nil, broken)
	c.living--
	return c.births[youngest], true
}

// current brings a label's set up to date, and returns the label, or 0 if nothing is left of it.
func (c *cocycles) current(l label) label {
	if c.refresh(&c.sets[l]); len(c.sets[l]) == 0 {
		return 0
	}
	return l
}

// refresh swaps the ended cocycles of s for their living heirs.
func (c *cocycles) refresh(s *set) {
	stale := false
	for _, word := range *s {
		for gone := word.bits & c.ended[word.index]; gone != 0; gone &= gone - 1 {
			c.refresh(&c.heirs[word.index*64+bits.TrailingZeros64(gone)])
			stale = true
		}
	}
	if !stale {
		return
	}
	c.add(*s)
	for _, word := range *s {
		gone := word.bits & c.ended[word.index]
		for c.total[word.index] ^= gone; gone != 0; gone &= gone - 1 {
			c.add(c.heirs[word.index*64+bits.TrailingZeros64(gone)])
		}
	}
	*s = c.keep(*s, c.collect())
}

func (c *cocycles) add(s set) {
	total, touched := c.total, c.touched
	for _, word := range s {
		total[word.index] ^= word.bits
		touched[word.index>>6] |= 1 << (word.index & 63)
	}
}

// collect returns the sum of what was added, and starts a new one. The set lasts until the next call.
func (c *cocycles) collect() set {
	c.collected = c.collected[:0]
	for t, touched := range c.touched {
		for c.touched[t] = 0; touched != 0; touched &= touched - 1 {
			if index := t*64 + bits.TrailingZeros64(touched); c.total[index] != 0 {
				c.collected = append(c.collected, setWord{index, c.total[index]})
				c.total[index] = 0
			}
		}
	}
	return c.collected
}
