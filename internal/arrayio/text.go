package arrayio

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
)

func (f *File) readText(data []byte, options Options) error {
	text, err := decode(data)
	if err != nil {
		return err
	}
	t, err := findFrame(text, options.Graph)
	if err != nil {
		return err
	}
	if t.header == nil && options.Header != nil && *options.Header {
		if err := t.takeHeader(); err != nil {
			return err
		}
	}
	if t.titles > 0 {
		f.Notes = append(f.Notes, fmt.Sprintf("skipped %s above the table", english.Plural(t.titles, "row", "")))
	}
	if c, ok := t.edgeColumns(); ok && options.Graph && t.isEdgeList(c, f.Path, options) {
		if others := t.otherColumns(c); others != nil {
			f.Notes = append(f.Notes, "of the edge list's columns, these are not read: "+List(others, 8))
		}
		f.Format = "edge list"
		f.Edges, err = t.readEdges(c, options)
		return err
	}
	f.Format = "text"
	a, notes, err := t.readMatrix(options)
	if err == nil {
		f.Arrays, f.Notes = []*Array{a}, append(f.Notes, notes...)
	}
	return err
}

// indexTitles are what programs and people write above a column that names or counts the rows.
var indexTitles = []string{"", "unnamed: 0", "index", "id", "node", "roi", "region", "time", "timepoint", "frame", "volume", "sample"}

// readMatrix reads the table's numbers, and tells its header and row names from them.
func (t frame) readMatrix(options Options) (a *Array, notes []string, err error) {
	if top := t.rows[0].cells; t.header == nil && options.Header == nil && len(t.rows) > 1 && len(top) > 1 && t.areIDs(top[1:]) {
		// A corner that is empty, or the column's only word, marks a header of numbers.
		if top[0] == "" && !slices.Contains(t.column(0)[1:], "") && (!options.Graph || !t.hasBlankDiagonal()) ||
			kindOf(top[0], t.mark) == word && (slices.Contains(indexTitles, strings.ToLower(top[0])) || t.count(t.column(0), word) == 1) {
			_ = t.takeHeader() // there is a row below it
		}
	}
	named := t.width > 1 && (t.hasWordsIn(0) || t.header != nil && slices.Contains(indexTitles, strings.ToLower(t.header[0])))
	if options.RowNames != nil {
		named = *options.RowNames && t.width > 1
	} else if named && !options.Graph && t.header != nil && t.header[0] != "" {
		notes = append(notes, fmt.Sprintf("the column %q is read as row names", t.header[0]))
	}
	if a, err = t.readNumbers(named); err != nil {
		return nil, nil, err
	}

	top, side := t.rows[0].cells, t.column(0)
	if !t.whole {
		side = side[:len(side)-1] // the file's last row
	}
	if named && len(top) > 0 {
		top = top[1:]
	}
	mayBeHeader := t.header == nil && options.Header == nil && a.Shape[0] > 1 && len(top) == a.Shape[1] && len(top) > 1
	mayBeNames := !named && options.RowNames == nil && a.Shape[1] > 1
	var isHeader, areNames bool
	if rows, columns := a.Shape[0], a.Shape[1]; options.Graph {
		isHeader = mayBeHeader && rows == columns+1 && t.areIDs(top)
		areNames = mayBeNames && columns == rows+1 && t.areIDs(side)
	} else {
		if mayBeHeader {
			if isHeader, err = t.judgeIDs(top, t.rows[1].cells[min(t.width-len(top), len(t.rows[1].cells)):], "row", "a header", "--header"); err != nil {
				return nil, nil, err
			}
		}
		if isHeader {
			side = side[1:]
		}
		// Under a header that counts the columns from its first cell, the first column is data.
		counted := isHeader && countsUp(top) || countsUp(t.header)
		if mayBeNames && countsUp(side) && !counted {
			if areNames, err = t.judgeIDs(side, t.column(1), "column", "row numbers", "--row-names"); err != nil {
				return nil, nil, err
			}
		}
	}
	if isHeader {
		a = a.Slice(0, 1, a.Shape[0])
		a.Labels[1] = top
		if !options.Graph {
			notes = append(notes, "its first row, "+List(top, 3)+", is read as a header")
		}
	}
	if areNames {
		names, err := a.Index(1, 0).Strings()
		if err != nil {
			return nil, nil, err
		}
		a = a.Slice(1, 1, a.Shape[1])
		a.Labels[0] = names
		if !options.Graph {
			notes = append(notes, "its first column, "+List(names, 3)+", is read as row numbers")
		}
	}
	if options.Graph && t.trimmed && t.header == nil && t.isTriangle() {
		return nil, nil, errors.New("it is a triangle with an empty column beside it, so its diagonal may be missing: write the diagonal out")
	}
	if !options.Graph && options.RowNames == nil {
		return dropClocks(a, notes)
	}
	return a, notes, nil
}

// hasBlankDiagonal tells a square of counts whose diagonal is left blank from a table with numbered rows and columns, which
// is square too, and symmetric.
func (t *frame) hasBlankDiagonal() bool {
	top, second := t.rows[0].cells, t.rows[1].cells
	return len(second) > 1 && second[1] == "" && t.count(second, otherNumber) == 0 && (top[1] != "0" || !countsUp(top[1:])) && t.isSquare()
}

// clockTitle matches the titles of a column that times or counts samples, with any unit.
var clockTitle = regexp.MustCompile(`(?i)^(t|tr|time(point|stamp|step)?s?|sec(ond)?s?|frames?|volume|sample|index|unnamed: 0(\.\d)?)([ _.]?[(\[]?(m?s|sec|seconds|min)[)\]]?)?$`)

// dropClocks leaves out the leading columns of activations that are titled as a clock is, and only ever rise.
func dropClocks(a *Array, notes []string) (*Array, []string, error) {
	for a.Shape[1] > 1 && a.LabelsOf(1) != nil && clockTitle.MatchString(a.Labels[1][0]) {
		times, err := Values[float64](a.Index(1, 0))
		if err != nil || !slices.IsSorted(times) || times[0] == times[len(times)-1] {
			return a, notes, err
		}
		notes = append(notes, fmt.Sprintf("the column %q is read as times, and is no neuron", a.Labels[1][0]))
		a = a.Slice(1, 1, a.Shape[1])
	}
	return a, notes, nil
}

// isSquare reports whether the table has as many rows as columns.
func (t *frame) isSquare() bool {
	rows := 0
	for s := t.scan(t.text, t.rows[0].at); rows <= t.width && s.nextRow(len(t.text)); rows++ {
		s.at = nextLine(t.text, s.at)
	}
	return rows == t.width
}

// isTriangle reports whether the top or the bottom row holds just one of several cells.
func (t *frame) isTriangle() bool {
	return t.width > 1 && min(t.rows[0].filled(), t.rows[len(t.rows)-1].filled()) == 1
}

// judgeIDs decides whether a first row or column of numbers names the rest, from the cells beside it.
func (t *frame) judgeIDs(cells, beside []string, line, role, flag string) (bool, error) {
	if len(cells) < 2 || !t.areIDs(cells) {
		return false, nil
	}
	// Programs that leave out ".0" write counts and fractions side by side, so a short run of integers proves little.
	amongFractions := 2*t.count(beside, otherNumber) > len(beside)
	switch counting := countsUp(cells); {
	case counting && (len(cells) >= 8 || amongFractions && (line == "row" || len(cells) >= 5)):
		return true, nil
	case amongFractions && len(cells) >= 8:
		return true, nil
	case counting && cells[0] == "0" && len(cells) >= 3, counting && len(cells) >= 6,
		line == "row" && len(cells) >= 4 && t.count(beside, otherNumber) == len(beside):
		return false, fmt.Errorf("its first %s, %s, may be %s or data: say which with %s or --no-%s", line, List(cells, 4), role, flag, flag[2:])
	default:
		return false, nil
	}
}

// readNumbers reads every row, on every core.
func (t *frame) readNumbers(named bool) (*Array, error) {
	chunks, room := t.split()
	columns, header := t.width, t.header
	var names []string
	if named {
		if err := Reserve(room * 32); err != nil {
			return nil, err
		}
		columns, names, header = columns-1, make([]string, room), header[min(1, len(header)):]
	}
	values, err := Allocate[float64](room * columns)
	if err != nil {
		return nil, err
	}
	err = Parallel(len(chunks), func(i int) error {
		return t.readRows(&chunks[i], func(s *scanner, place int) error {
			if named && s.inRow {
				names[place] = string(s.cell())
			}
			return s.numbers(values[place*columns:][:columns], t.margin+t.width-columns)
		})
	})
	if err != nil {
		return nil, err
	}
	if values = closeUp(values, columns, chunks); named {
		names = closeUp(names, 1, chunks)
	}
	a := FromSlice("", values, len(values)/columns, columns)
	a.Labels = [][]string{names, header}
	return a, nil
}

// sameNumber is ==, under which NaN equals itself.
func sameNumber(x, y float64) bool { return x == y || math.IsNaN(x) && math.IsNaN(y) }
