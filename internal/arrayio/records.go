package arrayio

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
)

// MaxRecordsSize is the most bytes of a file that is read as text cells: a labels table, or a list of names.
const MaxRecordsSize = 256 << 20

// Record is one row of a text file.
type Record struct {
	// Line counts from 1.
	Line int
	// Cells have no quotes or padding. There is at least one, and the last is not empty.
	Cells []string
}

// ReadTable returns the rows of a text file, whatever its encoding, separator and compression, without comments and empty
// rows. Titles and headers are rows like any other. Cells may hold blanks: if nothing else separates them, blanksSeparate
// sees the file split by those, and says whether that is right.
func ReadTable(path string, blanksSeparate func([]Record) bool) ([]Record, error) {
	c, err := readContents(path)
	var records []Record
	if err == nil {
		records, err = parseRecords(c.data, blanksSeparate)
	}
	if err = errors.Join(err, c.close()); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return records, nil
}

func parseRecords(data []byte, blanksSeparate func([]Record) bool) ([]Record, error) {
	if len(data) > MaxRecordsSize {
		return nil, fmt.Errorf("it is larger than %d MiB, the limit for such a table", MaxRecordsSize>>20)
	}
	if bytes.HasPrefix(data, []byte("PK\x03\x04")) {
		return nil, errors.New("it is a spreadsheet or an archive: save the table as CSV or TSV")
	}
	text, err := decode(data)
	if err != nil {
		return nil, err
	}
	found, err := sniff(text)
	if err != nil {
		return nil, err
	}
	records, err := found.records(text)
	if err == nil && found.separator == whitespace && !blanksSeparate(records) {
		records, err = dialect{separator: '\t'}.records(text)
	}
	if err == nil && len(records) == 0 {
		err = errors.New("it has no rows")
	}
	return records, err
}

func (d dialect) records(text []byte) ([]Record, error) {
	var records []Record
	line, counted := 1, 0
	for s := d.scan(text, 0); s.nextRow(len(text)); {
		r, err := s.row()
		if err != nil {
			return nil, err
		}
		line, counted = line+bytes.Count(text[counted:r.at], []byte("\n")), r.at
		for len(r.cells) > 0 && r.cells[len(r.cells)-1] == "" {
			r.cells = r.cells[:len(r.cells)-1]
		}
		if len(r.cells) > 0 {
			records = append(records, Record{line, slices.Clip(r.cells)})
		}
	}
	return records, nil
}
