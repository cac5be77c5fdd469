package motif

import (
	"fmt"
	"math/bits"
)

// MaxClasses is the most classes that a census may find.
const MaxClasses = 1 << 22

// ErrTooManyClasses says that a census passed [MaxClasses].
var ErrTooManyClasses = fmt.Errorf("the census has over %d classes: merge some colours, or choose a smaller size", MaxClasses)

// A tally adds up subgraphs by class. It remembers the class of each code that it meets, so few need canonical forms.
type tally struct {
	*alphabet
	// classes and counts are indexed alike. Index 0 takes the subgraphs of no listed class.
	classes []Code
	counts  []uint64
	// closed says that no class joins the list.
	closed bool

	// slots is a hash table with linear probing. No connected subgraph has code 0, which marks a free slot.
	slots []slot
	shift uint
	used  int
	// misses counts the codes that needed a canonical form.
	misses uint64
}

type slot struct {
	code  Code
	class int32
}

// forgetAt is the size at which the table starts afresh, if the classes leave it room. In a larger one, a look-up that
// misses the caches costs as much as a canonical form.
func (t *tally) forgetAt() int { return max(1<<17, 4<<(3*t.size)) }

func newTally(a *alphabet) *tally {
	t := &tally{alphabet: a, classes: []Code{0}, counts: []uint64{0}}
	t.resize(1 << (3 * a.size))
	return t
}

// newClosedTally counts the given classes alone.
func newClosedTally(a *alphabet, classes []Code) *tally {
	t := newTally(a)
	for _, code := range classes {
		t.makeRoom()
		t.list(code)
	}
	t.closed = true
	return t
}

func (t *tally) add(code Code, count uint64) {
	s := t.find(code)
	class := s.class
	if s.code == 0 {
		class = t.classify(code)
	}
	t.counts[class] += count
}

// find returns the slot that holds code, or the free one where it belongs.
func (t *tally) find(code Code) *slot {
	for i := int(code * golden >> (t.shift & 63)); ; i = (i + 1) & (len(t.slots) - 1) {
		if s := &t.slots[i]; s.code == code || s.code == 0 {
			return s
		}
	}
}

func (t *tally) classify(code Code) int32 {
	t.makeRoom()
	t.misses++
	canonical := t.canonical(code)
	class := t.find(canonical).class
	if class == 0 && !t.closed {
		class = t.list(canonical)
	}
	t.remember(code, class)
	return class
}

func (t *tally) list(canonical Code) int32 {
	class := int32(len(t.classes))
	t.classes, t.counts = append(t.classes, canonical), append(t.counts, 0)
	t.remember(canonical, class)
	return class
}

func (t *tally) remember(code Code, class int32) {
	*t.find(code) = slot{code, class}
	t.used++
}

func (t *tally) makeRoom() {
	switch {
	case 2*t.used < len(t.slots):
	case len(t.slots) >= max(t.forgetAt(), 4*len(t.classes)):
		t.forget()
	default:
		t.resize(2 * len(t.slots))
	}
}

func (t *tally) forget() {
	clear(t.slots)
	t.used = 0
	for i, code := range t.classes[1:] {
		t.remember(code, int32(i+1))
	}
}

func (t *tally) resize(slots int) {
	old := t.slots
	t.slots, t.shift, t.used = make([]slot, slots), uint(bits.LeadingZeros64(uint64(slots-1))), 0
	for _, s := range old {
		if s.code != 0 {
			t.remember(s.code, s.class)
		}
	}
}

func (t *tally) total() float64 {
	var total uint64
	for _, count := range t.counts {
		total += count
	}
	return float64(total)
}
