package arrayio

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// A frame says where the table lies in a text file, among titles, a header and empty margins.
type frame struct {
	dialect
	text []byte
	// header has a cell for each column, or is nil.
	header []string
	// rows are a sample of those below the header, cut to the table's columns. The first is the table's first.
	rows []row
	// whole says that they are all of them.
	whole bool
	// margin is the number of empty columns on the left, and width that of the columns after them.
	margin, width int
	// titles counts the rows above the table that are not its header.
	titles int
	// trimmed says that there were empty columns, on either side.
	trimmed bool
}

// findFrame reads the top of a table. It takes a header of words; one of numbers is for the caller to judge.
func findFrame(text []byte, graph bool) (*frame, error) {
	s, err := sniff(text)
	if err != nil {
		return nil, err
	}
	if s.mark, err = s.findMark(text); err != nil {
		return nil, err
	}
	width := s.usualWidth()
	first := slices.IndexFunc(s.rows, func(r row) bool { return s.isData(r, width) })
	for i, r := range s.rows { // the further columns of an edge list may hold more words than data does
		if graph && width != 3 && (first < 0 || i < first) && len(r.cells) >= width-1 && headsEdges(r.cells, s.rows[i+1:]) {
			first = i + 1
		}
	}
	if first < 0 {
		last := s.rows[len(s.rows)-1]
		return nil, fmt.Errorf("it holds no rows of numbers: line %d is %.60q", lineAt(text, last.at), strings.Join(last.cells, string(s.separator)))
	}
	t := &frame{dialect: s.dialect, text: text, rows: s.rows[first:], whole: s.whole, margin: width}
	for ; first > 0 && t.continuesUp(s.rows[:first]); first-- {
		t.rows = s.rows[first-1:]
	}
	t.titles = first
	for _, r := range s.rows[:first] { // a title has fewer cells than the header, and a row of units repeats some
		if header := t.asHeader(r, width); header != nil && (t.header == nil || namesIn(header) > namesIn(t.header)) {
			t.header, t.titles = header, first-1
		}
	}
	if top := t.rows[0]; t.header == nil && len(top.cells) == width-1 && len(t.rows) > 1 && !t.endsEmpty() && t.count(top.cells, bareInteger) == width-1 && t.hasWordsIn(0) {
		t.header, t.rows = append([]string{""}, top.cells...), t.rows[1:]
	}
	t.trim(width)
	return t, nil
}

// continuesUp reports whether the last of the rows above is the table's after all, one that has names and no good number:
// a node's name from the header and then blanks, or two nodes of an edge list.
func (t *frame) continuesUp(above []row) bool {
	r := above[len(above)-1]
	if r.filled() == 1 {
		return len(above) > 1 && slices.Contains(above[len(above)-2].cells[1:], r.cells[0])
	}
	if len(r.cells) < 2 || !t.hasWordsIn(0) || !t.hasWordsIn(1) {
		return false
	}
	nodes := append(t.column(0), t.column(1)...)
	return slices.Contains(nodes, r.cells[0]) || slices.Contains(nodes, r.cells[1])
}

// asHeader returns a row above the table as its header, or nil if it does not fit.
func (t *frame) asHeader(r row, width int) []string {
	switch n := len(r.cells); {
	case r.filled() < min(2, width-1), n < width-1, row{cells: r.cells[min(width, n):]}.filled() > 0:
		return nil
	case n >= width || t.endsEmpty():
		return append(r.cells, "")[:width]
	case t.hasWordsIn(0) || t.countsRows(): // R leaves out the corner
		return append([]string{""}, r.cells...)
	default:
		return nil
	}
}

// isData tells a row of the table from a title or a header. A row of numbers with one misspelt is data, and so an error later.
func (s sample) isData(r row, width int) bool {
	words, fractions, integers := s.count(r.cells, word), s.count(r.cells, otherNumber), s.count(r.cells, bareInteger)
	switch numbers := fractions + integers; {
	case words == 0:
		return numbers > 0 || len(r.cells) == width
	case len(r.cells) != width:
		return false
	case numbers == 0:
		return words <= 2 && r.filled() == width && width > 2 && IsGap(r.cells[width-1])
	default:
		last := len(r.cells) - 1
		for r.cells[last] == "" {
			last--
		}
		// Two words and a number are an edge. Mostly words are a header or a title with some numbers in it.
		if words <= 2 && r.filled() <= 4 && s.count(r.cells[last:last+1], word) == 0 {
			return true
		}
		return numbers >= words || words == 2 && fractions > 0
	}
}

// count counts the cells of a kind. A fraction that is misspelt, such as (0.5), counts as a number, lest it pass for a name.
func (d dialect) count(cells []string, kind cellKind) int {
	n := 0
	for _, cell := range cells {
		found := kindOf(cell, d.mark)
		if found == word && strings.ContainsAny(cell, ".,\uff0e") && strings.ContainsFunc(cell, unicode.IsDigit) && !strings.ContainsFunc(cell, unicode.IsLetter) {
			found = otherNumber
		}
		if found == kind {
			n++
		}
	}
	return n
}

func (t *frame) endsEmpty() bool {
	return !slices.ContainsFunc(t.rows, func(r row) bool { return r.cells[len(r.cells)-1] != "" })
}

// trim drops the columns on either side that are empty throughout, as a trailing separator leaves one.
func (t *frame) trim(width int) {
	end := 0
	for _, r := range append([]row{{cells: t.header}}, t.rows...) {
		for i, cell := range r.cells[:min(width, len(r.cells))] {
			if cell != "" {
				t.margin, end = min(t.margin, i), max(end, i+1)
			}
		}
	}
	if end == 0 {
		t.margin, end = 0, width
	}
	t.width, t.trimmed = end-t.margin, end-t.margin < width
	if t.header != nil {
		t.header = t.header[t.margin:end]
	}
	for i, r := range t.rows {
		t.rows[i].cells = r.cells[min(t.margin, len(r.cells)):min(end, len(r.cells))]
	}
}

// column returns the sampled cells of a column.
func (t *frame) column(i int) []string {
	var cells []string
	for _, r := range t.rows {
		if i < len(r.cells) {
			cells = append(cells, r.cells[i])
		}
	}
	return cells
}

// hasWordsIn reports whether a column holds names, as opposed to numbers with one misspelt.
func (t *frame) hasWordsIn(i int) bool {
	cells := t.column(i)
	return 2*t.count(cells, word) > len(cells)
}

// countsRows reports whether the first column could be the row numbers that R writes, all or some of them.
func (t *frame) countsRows() bool {
	return t.areIDs(t.column(0)) && slices.IsSortedFunc(t.column(0), CompareNatural)
}

// takeHeader makes the first row the header.
func (t *frame) takeHeader() error {
	if len(t.rows) < 2 {
		return errors.New("it has a header and no rows")
	}
	t.header, t.rows = append(make([]string, t.width-len(t.rows[0].cells)), t.rows[0].cells...), t.rows[1:]
	return nil
}

// startRow moves past the margin of a row.
func (t *frame) startRow(s *scanner) error {
	for range t.margin {
		if start := s.at; s.inRow && len(s.cell()) > 0 {
			return s.errorf(start, "has a cell to the left of the table")
		}
	}
	return nil
}

// countsUp reports whether cells are 0, 1, 2... or 1, 2, 3...
func countsUp(cells []string) bool {
	for i, cell := range cells {
		if cells[0] == "1" {
			i++
		}
		if cell != strconv.Itoa(i) {
			return false
		}
	}
	return len(cells) > 0
}

// areIDs reports whether cells are distinct bare integers.
func (d dialect) areIDs(cells []string) bool {
	return d.count(cells, bareInteger) == len(cells) && distinct(cells) == len(cells)
}

func sorted(cells []string) []string { return slices.Sorted(slices.Values(cells)) }

func distinct(cells []string) int { return len(slices.Compact(sorted(cells))) }

// namesIn counts the different names in a header, after its corner.
func namesIn(header []string) int { return distinct(append([]string{""}, header[1:]...)) - 1 }

func isWhole(x float64) bool { return x == math.Trunc(x) && !math.IsInf(x, 0) }
