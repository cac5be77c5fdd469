package input

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/connectome/connectome/internal/arrayio"
)

// Labeling is what a labels table says of each member.
type Labeling struct {
	Labels []string
	// Subjects tells apart the rows that the members matched. Several scans or windows of one subject share theirs.
	Subjects []string
}

// units returns the first draft of each subject, and for each member its subject's place among them.
func (s *Set) units() (firsts []*draft, unitOf []int) {
	for _, d := range s.drafts {
		if len(firsts) == 0 || firsts[len(firsts)-1].unit != d.unit {
			firsts = append(firsts, d)
		}
		unitOf = append(unitOf, len(firsts)-1)
	}
	return firsts, unitOf
}

func spread(values []string, unitOf []int) []string {
	return each(unitOf, func(unit int) string { return values[unit] })
}

// Label gives the members values in order: one for each member, or for each thing that was split or windowed.
func (s *Set) Label(values []string) (Labeling, error) {
	firsts, unitOf := s.units()
	subjects := spread(numbers(1, len(firsts)), unitOf)
	switch len(values) {
	case len(s.drafts):
		return Labeling{values, subjects}, nil
	case len(firsts):
		return Labeling{spread(values, unitOf), subjects}, nil
	default:
		return Labeling{}, fmt.Errorf("there are %d labels for %d members", len(values), len(s.drafts))
	}
}

// LabelBy matches TABLE[:COLUMN] to the members: files by their ids, and the members of stacks in order.
// A vector in FILE[:KEY] is matched in order too.
func (s *Set) LabelBy(source string) (Labeling, error) {
	firsts, unitOf := s.units()
	if isBinary(source) {
		return s.labelInOrder(func(count int, things string) (Labeling, error) { return LabelsInOrder(source, count, things) })
	}
	t, err := readTable(source)
	if err != nil {
		return Labeling{}, err
	}
	// A table may name each member of a stack, split or series, as results do.
	if id, rows := t.bestIDs(each(s.drafts, func(d *draft) []string { return []string{d.name} })); !slices.Contains(rows, -1) {
		labeling, err := t.labeling(id, rows)
		if len(firsts) < len(s.drafts) {
			labeling.Subjects = s.Subjects
		}
		return labeling, err
	}
	if slices.ContainsFunc(firsts, func(d *draft) bool { return d.stacked }) {
		return s.labelInOrder(t.inOrder)
	}
	id, rows := t.bestIDs(each(firsts, (*draft).possibleIDs))
	if count(rows, -1) == len(rows) && len(firsts) == 1 && len(s.drafts) > 1 {
		return s.labelInOrder(t.inOrder)
	}
	if unmatched := slices.Index(rows, -1); unmatched >= 0 {
		return Labeling{}, fmt.Errorf("%s has no row for %s (%d of %d files have none): an id in its column %q must be the file's name, or a whole leading part of it",
			t.path, firsts[unmatched].path, count(rows, -1), len(rows), t.header()[id])
	}
	return t.labeling(id, each(unitOf, func(unit int) int { return rows[unit] }))
}

// labelInOrder takes a row for each subject or, if there is only one, for each of its parts.
func (s *Set) labelInOrder(read func(count int, things string) (Labeling, error)) (Labeling, error) {
	firsts, unitOf := s.units()
	count := len(firsts)
	if count == 1 {
		count = len(s.drafts)
	}
	rows, err := read(count, "members of "+firsts[0].path)
	if err != nil {
		return Labeling{}, err
	}
	labeling, err := s.Label(rows.Labels)
	if rows.Subjects != nil && len(firsts) > 1 && !slices.Contains(rows.Subjects, "") { // rows with one id are scans of one subject
		labeling.Subjects = spread(rows.Subjects, unitOf)
	}
	return labeling, err
}

// possibleIDs returns what a table may call a draft's file, the most telling first: its name and each whole leading part of
// that, then those of its folders. So sub-1 stands for sub-1_dti.csv and sub-1/dti.csv, and never for sub-10.csv.
func (d *draft) possibleIDs() []string {
	ids := []string{d.subject, d.path, strings.TrimSuffix(d.path, filepath.Ext(d.path))}
	for part := filepath.Clean(d.path); part != filepath.Dir(part); part = filepath.Dir(part) {
		name := filepath.Base(part)
		for end := len(name); end > 0; end = strings.LastIndexFunc(name[:end], isBoundary) {
			if end == len(name) || !isDecimalPoint(name, end) {
				ids = append(ids, name[:end])
			}
		}
		if d.name == filepath.Base(d.path) { // the files' names are distinct, so they are what a table goes by
			break
		}
	}
	return ids
}

func isBoundary(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// isDecimalPoint keeps dose-1 from standing for dose-1.5.csv. The extension .1D is no fraction.
func isDecimalPoint(name string, at int) bool {
	return name[at] == '.' && at+1 < len(name) && unicode.IsDigit(rune(name[at-1])) && unicode.IsDigit(rune(name[at+1])) &&
		!strings.HasPrefix(strings.ToLower(name[at:]), ".1d")
}

// bestIDs finds the column of ids: the one in which the things find the most distinct rows. It returns each thing's row, or -1.
func (t *table) bestIDs(things [][]string) (id int, rows []int) {
	titled, best := arrayio.FindTitle(t.header(), idTitles...), -1
	for _, column := range append([]int{max(titled, 0)}, indices(len(t.header()))...) {
		if column != titled && t.column != "" && column == arrayio.FindTitle(t.header(), t.column) && rows != nil {
			continue
		}
		exact, folded := map[string]int{}, map[string]int{}
		for row := range slices.Backward(t.rows) {
			if cell := t.cell(row, column); cell != "" && (row > 0 || titled < 0) {
				exact[cell], folded[strings.ToLower(cell)] = row, row
			}
		}
		distinct := map[int]bool{}
		found := each(things, func(ids []string) int {
			for _, id := range ids {
				row, ok := exact[id]
				if !ok {
					row, ok = folded[strings.ToLower(id)]
				}
				if ok {
					distinct[row] = true
					return row
				}
			}
			return -1
		})
		if len(distinct) > best {
			id, rows, best = column, found, len(distinct)
		}
	}
	return id, rows
}

// labeling reads the matched rows. If the top one is among them, it is no header.
func (t *table) labeling(id int, rows []int) (Labeling, error) {
	if slices.Contains(rows, 0) {
		t.addHeader()
		rows = each(rows, func(row int) int { return row + 1 })
	}
	labels, err := t.labels(id, rows)
	if err != nil {
		return Labeling{}, err
	}
	ids, rowOf := each(rows, func(row int) string { return t.cell(row, id) }), map[string]int{}
	for i, row := range rows {
		rowOf[ids[i]] = row
	}
	column, _ := t.labelColumn(id) // it has just passed
	for other := 1; other < len(t.rows); other++ {
		if row, used := rowOf[t.cell(other, id)]; used && t.cell(row, column) != t.cell(other, column) {
			return Labeling{}, fmt.Errorf("%s gives %s two labels: %q on line %d and %q on line %d",
				t.path, t.cell(row, id), t.cell(row, column), t.rows[row].Line, t.cell(other, column), t.rows[other].Line)
		}
	}
	return Labeling{labels, ids}, nil
}
