package files

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/connectome/connectome/internal/arrayio"
)

// A sheet is the rows of an edge list, with whatever stands above them.
type sheet struct {
	records []arrayio.Record
	// spaced says that spaces separate the cells, as in FANMOD's own files, which have no header.
	spaced bool
}

func readSheet(path string) (s sheet, err error) {
	s.records, err = arrayio.ReadTable(path, func([]arrayio.Record) bool {
		s.spaced = true
		return true
	})
	return s, err
}

// mostTitles is how far down a header is looked for.
const mostTitles = 32

func isNumber(cell string) bool {
	_, err := strconv.ParseFloat(cell, 64)
	return err == nil
}

func isWord(cell string) bool { return cell != "" && !isNumber(cell) }

// isUnnamed reports whether cells are pandas's header for columns without names.
func isUnnamed(cells []string) bool {
	return len(cells) > 1 && slices.Equal(cells, []string{"0", "1", "2", "3", "4"}[:min(len(cells), 5)])
}

// hasNames reports whether a column of nodes holds names, as opposed to numbers with one misspelt.
func hasNames(rows []arrayio.Record) bool {
	var words [2]int
	for _, row := range rows {
		for i, cell := range row.Cells[:min(2, len(row.Cells))] {
			if isWord(cell) {
				words[i]++
			}
		}
	}
	return 2*max(words[0], words[1]) > len(rows)
}

// recurs reports whether a later, different row has the cell of record i in that column as one of its nodes.
func (s sheet) recurs(i, column int) bool {
	return slices.ContainsFunc(s.records[i+1:], func(r arrayio.Record) bool {
		return slices.Contains(r.Cells[:min(2, len(r.Cells))], s.records[i].Cells[column]) && !slices.Equal(r.Cells, s.records[i].Cells)
	})
}

// headsRowNumbers reports whether record i is the header of numbered rows: pandas leaves its corner empty, and R leaves it out.
func (s sheet) headsRowNumbers(i int) bool {
	header, rows := s.records[i].Cells, s.records[i+1:]
	if header[0] == "" {
		return len(header) > 2 && isNumber(rows[0].Cells[0]) && (isUnnamed(header[1:]) || !slices.ContainsFunc(header, isNumber))
	}
	for i, row := range rows {
		if row.Cells[0] != strconv.Itoa(i+1) {
			return false
		}
	}
	return len(header) > 1 && len(header) == len(rows[0].Cells)-1 && !slices.ContainsFunc(header, isNumber)
}

// firstEdge returns the first record that is an edge. hasHeader, if not nil, decides about a row that could be either.
func (s sheet) firstEdge(hasHeader *bool) (int, error) {
	top, last := s.records[:min(mostTitles, len(s.records)-1)], s.records[len(s.records)-1].Cells
	width := len(last)
	for i, r := range top {
		if c := arrayio.TitledEdgeColumns(r.Cells); c.HasEnds() && !s.recurs(i, c.From) && !s.recurs(i, c.To) || s.headsRowNumbers(i) {
			return i + 1, nil
		}
		if len(r.Cells) > 1 && (s.recurs(i, 0) || s.recurs(i, 1) || !slices.ContainsFunc(r.Cells, isWord)) {
			break // the edges have begun, and "u v" is one of them
		}
	}
	named := hasNames(s.records[len(s.records)/2:])
	for i, r := range top {
		words := len(slices.DeleteFunc(slices.Clone(r.Cells), isNumber))
		var edge, certain bool
		switch {
		case len(r.Cells) < 2:
		case isUnnamed(r.Cells) && !s.spaced && (i == 0 || len(top[i-1].Cells) != width):
			edge = !named || s.recurs(i, 0) || s.recurs(i, 1)
		case named:
			// Names that no other edge has may be titles.
			certain = s.recurs(i, 0) || s.recurs(i, 1)
			edge = certain || len(r.Cells) == width && (width == 2 || isWord(r.Cells[width-1]) == isWord(last[width-1]))
		default:
			// A full row with one word in it is more likely a slip than a title, so it is read, and refused.
			edge, certain = words == 0 || words == 1 && len(r.Cells) == width, true
		}
		switch {
		case hasHeader != nil && *hasHeader && len(r.Cells) == width:
			return i + 1, nil
		case edge && (certain || hasHeader != nil):
			return i, nil
		case edge:
			return 0, fmt.Errorf("line %d, %s, may be a header or an edge: say which with --header or --no-header", r.Line, arrayio.List(r.Cells, 5))
		}
	}
	if len(top) == mostTitles {
		return 0, nil // reading the first row then says what is wrong with it
	}
	return len(top), nil
}

// body returns the rows of edges with their columns in FANMOD's order, and those columns' titles if there are any.
func (s sheet) body(hasHeader *bool) (rows []arrayio.Record, titles []string, err error) {
	if len(s.records) == 0 {
		return nil, nil, nil
	}
	first, err := s.firstEdge(hasHeader)
	if first == 0 {
		return s.records, nil, err
	}
	header, rows := s.records[first-1].Cells, s.records[first:]
	if header[0] != "" && s.headsRowNumbers(first-1) {
		header = append([]string{""}, header...)
	}
	if slices.ContainsFunc(header, isWord) { // files that were joined end to end repeat it
		rows = slices.DeleteFunc(rows, func(r arrayio.Record) bool { return slices.Equal(r.Cells, s.records[first-1].Cells) })
	}
	columns := edgeColumns(header)
	if len(columns) == 0 || len(rows) == 0 || len(header) < len(rows[0].Cells) {
		return rows, header, nil
	}
	for i, row := range rows {
		rows[i].Cells = pick(row.Cells, columns)
	}
	return rows, pick(header, columns), nil
}

func pick(cells []string, columns []int) []string {
	picked := make([]string, len(columns))
	for place, column := range columns {
		if column < len(cells) {
			picked[place] = cells[column]
		}
	}
	return picked
}

// edgeColumns returns the columns to read, in FANMOD's order, or nil if the header tells nothing.
func edgeColumns(header []string) (columns []int) {
	colour := arrayio.FindTitle(header, "colour", "color", "edge_colour", "edge_color", "edgecolour", "edgecolor")
	switch c := arrayio.TitledEdgeColumns(header); {
	case c.HasEnds() && c.Weight >= 0 && colour < 0:
		return []int{c.From, c.To, c.Weight}
	case c.HasEnds():
		columns = []int{c.From, c.To}
	case header[0] != "":
		return nil
	}
	for column, title := range header {
		// Beside a titled colour, two further columns are the nodes' colours. Any other number are the user's own.
		if title != "" && column != colour && !slices.Contains(columns, column) {
			columns = append(columns, column)
		}
	}
	if colour >= 0 && len(columns) != 4 {
		columns = columns[:min(2, len(columns))]
	}
	if colour >= 0 {
		columns = append(columns, colour)
	}
	return columns
}
