package motif

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Pattern is a small graph as a matrix: cell (i, j) is the colour of the edge from i to j, or 0, and the diagonal holds
// the nodes' colours. Of all node orders it has the one whose matrix, read row by row, is least, so isomorphic patterns are equal.
type Pattern struct {
	size int
	// rows has a hex digit for each cell, the first highest.
	rows [MaxSize]uint32
}

type matrix [MaxSize][MaxSize]uint8

// Pattern spells out a code.
func (a *alphabet) Pattern(code Code) Pattern {
	var s subgraph
	a.unpack(code, &s)
	var m matrix
	for i, colour := range s.colours[:a.size] {
		m[i][i] = uint8(a.colours[colour])
	}
	for _, l := range s.links[:s.joined] {
		m[l.i][l.j], m[l.j][l.i] = uint8(a.joints[l.there]>>4), uint8(a.joints[l.back]>>4)
	}
	return m.pattern(a.size)
}

// ParsePattern reads a matrix, in any node order, that is written as [Pattern.String] does.
func ParsePattern(text string) (Pattern, error) {
	for size := MinSize; size <= MaxSize; size++ {
		if size*size != len(text) {
			continue
		}
		var m matrix
		for i := range len(text) {
			digit, err := strconv.ParseUint(text[i:i+1], 16, 4)
			if err != nil {
				return Pattern{}, err
			}
			m[i/size][i%size] = uint8(digit)
		}
		return m.pattern(size), nil
	}
	return Pattern{}, fmt.Errorf("%.40q is not a motif's matrix", text)
}

func (m *matrix) pattern(size int) Pattern {
	return Pattern{size, m.leastRows(size, 0, [MaxSize]uint32{0, 1, 2, 3, 4, 5})}
}

// leastRows returns the least rows from place on. Each entry of order is a node, under the cells that the nodes before
// place have towards it. The rest are sorted by those cells, which is what made the earlier rows least.
func (m *matrix) leastRows(size, place int, order [MaxSize]uint32) (least [MaxSize]uint32) {
	if place == size {
		return least
	}
	var orders [MaxSize][MaxSize]uint32
	var rows [MaxSize]uint32
	choices := 0
	for ; place+choices < size && order[place+choices]>>4 == order[place]>>4; choices++ {
		next := &orders[choices]
		*next = order
		next[place], next[place+choices] = next[place+choices], next[place]
		cells := &m[next[place]&15]
		for i := place + 1; i < size; i++ {
			next[i] = next[i]&^15<<4 | uint32(cells[next[i]&15])<<4 | next[i]&15
		}
		slices.Sort(next[place+1 : size])
		for _, entry := range next[:size] {
			rows[choices] = rows[choices]<<4 | uint32(cells[entry&15])
		}
	}
	best := slices.Min(rows[:choices])
	least[place] = best + 1
	for i, row := range rows[:choices] {
		if row == best {
			all := m.leastRows(size, place+1, orders[i])
			if all[place] = row; slices.Compare(all[:], least[:]) < 0 {
				least = all
			}
		}
	}
	return least
}

// Size returns the number of nodes.
func (p Pattern) Size() int { return p.size }

// At returns cell (i, j).
func (p Pattern) At(i, j int) int { return int(p.rows[i] >> (4 * (p.size - 1 - j)) & 15) }

// String returns the matrix row by row, one hex digit for each cell.
func (p Pattern) String() string {
	var text strings.Builder
	text.Grow(p.size * p.size)
	for i := range p.size {
		for j := range p.size {
			text.WriteByte("0123456789abcdef"[p.At(i, j)])
		}
	}
	return text.String()
}

// Shape returns p without its colours.
func (p Pattern) Shape() Pattern {
	var m matrix
	for i := range p.size {
		for j := range p.size {
			m[i][j] = uint8(oneIf(i != j && p.At(i, j) != 0))
		}
	}
	return m.pattern(p.size)
}
