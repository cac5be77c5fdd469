package input

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/connectome/connectome/internal/arrayio"
)

// mostTitleRows is how far down a table's header is looked for.
const mostTitleRows = 20

var (
	// subjectTitles are written above nothing but ids, so they also mark the header among title rows.
	subjectTitles = []string{"participant_id", "subject", "subject_id", "participant", "sub_id"}
	// idTitles are the usual titles of a column that identifies rows, the likeliest first.
	idTitles = slices.Concat(subjectTitles, []string{"sub", "id", "file", "filename", "file_name", "path", "name", "member"})
)

// These say that a column is there, and is at fault.
var (
	errNoLabel = errors.New("has no label")
	errRespelt = errors.New("which look like one: spell them alike, or clearly apart")
)

// A table is a text file with a row for each subject or sample.
type table struct {
	path string
	// column is the title that the user asked for, if any.
	column string
	// rows[0] is the header, unless the file turns out to have none.
	rows []arrayio.Record
	// numbered says that it had none, and rows[0] counts the columns.
	numbered bool
}

func readTable(source string) (*table, error) {
	path, column := arrayio.SplitSuffix(source)
	// Blanks may as well lie inside labels. They separate columns if the first then holds ids, or a title says so.
	records, err := arrayio.ReadTable(path, func(split []arrayio.Record) bool {
		return hasDistinctFirsts(split) || slices.ContainsFunc(split[:min(len(split), mostTitleRows)], func(r arrayio.Record) bool {
			return arrayio.FindTitle(r.Cells, append([]string{column}, subjectTitles...)...) >= 0
		})
	})
	if err != nil {
		return nil, err
	}
	width, top := usualWidth(records), records[:min(len(records), mostTitleRows)]
	wide := func(r arrayio.Record) bool { return len(r.Cells) >= max(width-1, min(width, 2)) }
	start := slices.IndexFunc(top, func(r arrayio.Record) bool {
		return column != "" && arrayio.FindTitle(r.Cells, column) >= 0 || wide(r) && arrayio.FindTitle(r.Cells[:min(2, len(r.Cells))], subjectTitles...) >= 0
	})
	if start < 0 {
		start = max(0, slices.IndexFunc(top, wide))
	}
	t := &table{path: path, column: column, rows: records[start:]}
	if header := t.rows[0].Cells; len(header) == width-1 && arrayio.FindTitle(header[:1], idTitles...) < 0 { // R leaves out the corner
		t.rows[0].Cells = append([]string{""}, header...)
	}
	return t, nil
}

// usualWidth returns the commonest number of cells; among equals, the larger.
func usualWidth(records []arrayio.Record) int {
	counts, usual := map[int]int{}, 0
	for _, r := range records {
		n := len(r.Cells)
		if counts[n]++; counts[n] > counts[usual] || counts[n] == counts[usual] && n > usual {
			usual = n
		}
	}
	return usual
}

func (t *table) header() []string { return t.rows[0].Cells }

func (t *table) cell(row, column int) string {
	if cells := t.rows[row].Cells; column < len(cells) {
		return cells[column]
	}
	return ""
}

// addHeader numbers the columns of a table that has no header.
func (t *table) addHeader() {
	t.rows, t.numbered = slices.Insert(t.rows, 0, arrayio.Record{Cells: numbers(1, usualWidth(t.rows))}), true
}

// labelColumn returns the column that was asked for, or else the only one that is neither id nor an untitled index.
func (t *table) labelColumn(id int) (int, error) {
	var candidates []int
	for i, title := range t.header() {
		if i != id && title != "" {
			candidates = append(candidates, i)
		}
	}
	titles := arrayio.List(each(candidates, func(i int) string { return strconv.Quote(t.header()[i]) }), 30)
	switch column := arrayio.FindTitle(t.header(), t.column); {
	case t.column != "" && column >= 0:
		return column, nil
	case t.column != "":
		return 0, fmt.Errorf("%s has no column %q. It has %s", t.path, t.column, titles)
	case len(candidates) == 0:
		return 0, fmt.Errorf("%s has no column of labels beside its ids", t.path)
	case len(candidates) > 1:
		return 0, fmt.Errorf("%s has several columns that could be the labels: %s. Pick as in %s:%s", t.path, titles, t.path, t.header()[candidates[0]])
	}
	return candidates[0], nil
}

// label returns a cell that must not be missing.
func (t *table) label(row, column int) (string, error) {
	if cells, width := t.rows[row].Cells, len(t.header()); len(cells) > width {
		return "", fmt.Errorf("%s: line %d has %d cells, and the header %d", t.path, t.rows[row].Line, len(cells), width)
	}
	if label := t.cell(row, column); !arrayio.IsGap(label) {
		return label, nil
	}
	return "", fmt.Errorf("%s: line %d (%.40s) %w in the column %q", t.path, t.rows[row].Line, t.cell(row, 0), errNoLabel, t.header()[column])
}

// inOrder reads one row for each of count things. Their subjects are the ids, if the table has any.
func (t *table) inOrder(count int, things string) (found Labeling, err error) {
	if top := t.rows[0]; len(t.rows) == 1 && len(top.Cells) == count && t.column == "" { // a row vector
		t.rows = each(top.Cells, func(cell string) arrayio.Record { return arrayio.Record{Line: top.Line, Cells: []string{cell}} })
		t.addHeader()
	}
	last := len(t.header()) - 1
	recurs := slices.ContainsFunc(t.rows[1:], func(r arrayio.Record) bool { return len(r.Cells) > last && r.Cells[last] == t.header()[last] })
	// A row too few must not make a label of the header, nor a row too many a header of a label.
	_, notNumber := strconv.ParseFloat(t.header()[last], 64)
	if (recurs || notNumber == nil) && !t.numbered && arrayio.FindTitle(t.header(), idTitles...) < 0 && (t.header()[last] != "0" || len(t.rows) != count+1) {
		t.addHeader()
	}
	switch rows := len(t.rows) - 1; {
	case rows != count && t.numbered:
		return found, fmt.Errorf("%s has %d rows, for the %d %s, which match rows in order", t.path, rows, count, things)
	case rows != count:
		return found, fmt.Errorf("%s has %d rows below its header (%s), for the %d %s, which match rows in order; if that is no header, add one",
			t.path, rows, arrayio.List(t.header(), 3), count, things)
	}
	id, rows := arrayio.FindTitle(t.header(), idTitles...), indices(count + 1)[1:]
	if last == 0 {
		id = -1
	} else if id < 0 && hasDistinctFirsts(t.rows) {
		id = 0
	}
	if id >= 0 {
		found.Subjects = each(rows, func(row int) string { return t.cell(row, id) })
	}
	found.Labels, err = t.labels(id, rows)
	return found, err
}

func hasDistinctFirsts(records []arrayio.Record) bool {
	firsts := each(records, func(r arrayio.Record) string { return r.Cells[0] })
	_, mismatch := findOrder(firsts, firsts)
	return mismatch == ""
}

func isBinary(source string) bool {
	path, _ := arrayio.SplitSuffix(source)
	_, extension := arrayio.SplitExtension(path)
	return slices.Contains(binaryExtensions, extension)
}

// LabelsInOrder reads one label for each of count things, from a vector in FILE[:KEY] or from TABLE[:COLUMN].
func LabelsInOrder(source string, count int, things string) (Labeling, error) {
	if !isBinary(source) {
		t, err := readTable(source)
		if err != nil {
			return Labeling{}, err
		}
		return t.inOrder(count, things)
	}
	a, f, err := arrayio.OpenArray(source)
	if err != nil {
		return Labeling{}, err
	}
	labels, err := labelVector(a)
	if err == nil && len(labels) != count {
		err = fmt.Errorf("%s has %d labels, for the %d %s", source, len(labels), count, things)
	} else if i := slices.IndexFunc(labels, arrayio.IsGap); i >= 0 {
		err = fmt.Errorf("%s %w at place %d", source, errNoLabel, i+1)
	}
	return Labeling{Labels: labels}, errors.Join(err, f.Close())
}

// labels returns the label of each of the given rows.
func (t *table) labels(id int, rows []int) ([]string, error) {
	column, err := t.labelColumn(id)
	if err != nil {
		return nil, err
	}
	labels := make([]string, len(rows))
	for i, row := range rows {
		if labels[i], err = t.label(row, column); err != nil {
			return nil, err
		}
	}
	shortenNumbers(labels)
	if a, b, found := FindRespelling(labels); found {
		return nil, fmt.Errorf("%s has the labels %+q (line %d) and %+q (line %d), %w",
			t.path, a, t.rows[rows[slices.Index(labels, a)]].Line, b, t.rows[rows[slices.Index(labels, b)]].Line, errRespelt)
	}
	return labels, nil
}

func labelVector(a *arrayio.Array) ([]string, error) {
	if a.Err == nil && len(a.Squeeze().Shape) > 1 {
		return nil, fmt.Errorf("%s is %s, not a vector of labels", a.Name, arrayio.FormatShape(a.Shape))
	}
	return a.Strings()
}

// WithoutLabels returns the table a, read from path, without the column that labels names if that is path:COLUMN.
func WithoutLabels(a *arrayio.Array, path, labels string) (*arrayio.Array, error) {
	_, title := arrayio.SplitSuffix(labels)
	if len(a.Shape) != 2 || title == "" || !isAmong(path, statAll([]string{labels})) {
		return a, nil
	}
	column := arrayio.FindTitle(a.LabelsOf(1), title)
	if column < 0 {
		return a, nil
	}
	rest, err := take(a, nil, slices.Delete(indices(a.Shape[1]), column, column+1), bothTriangles)
	if err == nil {
		rest.Labels = [][]string{a.LabelsOf(0), slices.Delete(slices.Clone(a.LabelsOf(1)), column, column+1)}
	}
	return rest, err
}
