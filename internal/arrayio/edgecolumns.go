package arrayio

import (
	"fmt"
	"slices"
)

// EdgeColumns says where an edge list has its two nodes and its weight. A column that is not known is -1.
type EdgeColumns struct{ From, To, Weight int }

// endTitles go in pairs, since alone "source" may be a citation, and the "v" of "i j v" is a weight.
var endTitles = [][2]string{{"source", "target"}, {"src", "dst"}, {"from", "to"}, {"pre", "post"}, {"i", "j"}, {"u", "v"}}

// TitledEdgeColumns returns the columns that have their usual titles.
func TitledEdgeColumns(header []string) EdgeColumns {
	weight := FindTitle(header, "weight", "weights", "strength", "count", "value", "w")
	for _, titles := range endTitles {
		if c := (EdgeColumns{FindTitle(header, titles[0]), FindTitle(header, titles[1]), weight}); c.HasEnds() {
			return c
		}
	}
	return EdgeColumns{-1, -1, weight}
}

// HasEnds reports whether the columns of both nodes are known.
func (c EdgeColumns) HasEnds() bool { return c.From >= 0 && c.To >= 0 }

// headsEdges reports whether header is that of an edge list, whatever other columns that has. The header
// of a matrix could pass for one, were it not that its nodes are mere letters, or name its rows too.
func headsEdges(header []string, below []row) bool {
	c := TitledEdgeColumns(header)
	return c.HasEnds() && len(header[c.From]) > 1 && len(below) > 0 &&
		!slices.ContainsFunc(below, func(r row) bool { return len(r.cells) > 0 && r.cells[0] == header[c.To] })
}

// edgeColumns reports whether the table could be an edge list: three columns after any index, or any number under titles.
func (t *frame) edgeColumns() (c EdgeColumns, ok bool) {
	columns := []int{0, 1, 2}
	switch c = TitledEdgeColumns(t.header); {
	case t.width == 4 && t.header != nil && t.header[0] == "":
		columns = []int{1, 2, 3}
	case t.width != 3:
		return c, headsEdges(t.header, t.rows)
	}
	columns = slices.DeleteFunc(columns, func(column int) bool { return column == c.From || column == c.To || column == c.Weight })
	for _, column := range []*int{&c.From, &c.To, &c.Weight} {
		if *column < 0 {
			*column, columns = columns[0], columns[1:]
		}
	}
	return c, true
}

// otherColumns returns the titles of the columns that an edge list has no use for.
func (t *frame) otherColumns(c EdgeColumns) (titles []string) {
	for column, title := range t.header {
		if title != "" && column != c.From && column != c.To && column != c.Weight {
			titles = append(titles, fmt.Sprintf("%q", title))
		}
	}
	return titles
}

// isEdgeList reports whether the columns c do hold nodes and weights.
func (t *frame) isEdgeList(c EdgeColumns, path string, options Options) bool {
	if _, extension := SplitExtension(path); slices.Contains([]string{".edgelist", ".edges", ".ncol"}, extension) {
		return true
	}
	if slices.ContainsFunc(append(t.column(c.From), t.column(c.To)...), func(cell string) bool {
		x, kind := parseCell([]byte(cell), t.mark)
		return kind == otherNumber && (x < 0 || !isWhole(x))
	}) {
		return false
	}
	if !t.whole || len(t.rows) > 4 || headsEdges(t.header, t.rows) {
		return true
	}
	// A handful of rows may as well be a small matrix. Names on both sides, an even diagonal or symmetry say so.
	a, _, err := t.readMatrix(options)
	if err != nil || a.Shape[0] != a.Shape[1] {
		return true
	}
	if a.LabelsOf(0) != nil && slices.Equal(sorted(a.Labels[0]), sorted(a.LabelsOf(1))) {
		return false
	}
	m, _ := Values[float64](a) // it is in memory already
	n, even, symmetric := a.Shape[0], true, true
	for i := range n {
		even = even && sameNumber(m[0], m[i*n+i])
		for j := range i {
			symmetric = symmetric && sameNumber(m[i*n+j], m[j*n+i])
		}
	}
	return TitledEdgeColumns(t.header).Weight >= 0 || !even && !symmetric || n < 3 && (!even || !symmetric)
}
