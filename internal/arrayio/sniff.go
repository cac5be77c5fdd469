package arrayio

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// MaxColumns is the most cells in a row of text.
	MaxColumns = 1 << 20
	// A file's dialect is judged by its first rows and its last ones: at most sampleRows, and fewer if they are long.
	sampleRows, leastSampleRows, sampleBytes = 64, 8, 64 << 10
)

// decode returns text as UTF-8 with lines that end in \n.
func decode(data []byte) ([]byte, error) {
	if len(data) > 0 && data[0] >= 0xef { // no other byte starts a byte-order mark, and the rest is spared a copy
		if err := Reserve(2 * len(data)); err != nil {
			return nil, err
		}
		var err error
		if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil {
			return nil, err
		}
	}
	if bytes.IndexByte(data[:min(len(data), 4096)], 0) >= 0 {
		return nil, errors.New("it is not npy, npz, safetensors, MAT v5 to v7, PyTorch, or text in UTF-8 or marked UTF-16")
	}
	if first := data[:nextLine(data, 0)]; bytes.IndexByte(bytes.TrimRight(first, "\r\n"), '\r') >= 0 {
		data = bytes.ReplaceAll(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	}
	return bytes.TrimRight(data, "\x1a"), nil
}

// A row is the cells of one row, and where it starts.
type row struct {
	at    int
	cells []string
}

func (s *scanner) row() (row, error) {
	r := row{at: s.at}
	for s.inRow {
		if len(r.cells) == MaxColumns {
			return r, s.errorf(r.at, "has more than %d cells, the limit", MaxColumns)
		}
		r.cells = append(r.cells, string(s.cell()))
	}
	return r, nil
}

// filled returns the number of cells that are not empty.
func (r row) filled() int {
	n := 0
	for _, cell := range r.cells {
		if cell != "" {
			n++
		}
	}
	return n
}

// A sample is the first rows of a file, and then its last ones.
type sample struct {
	dialect
	rows []row
	// whole says that they are all its rows.
	whole bool
}

func (d dialect) sample(text []byte) (sample, error) {
	found := sample{dialect: d, whole: true}
	s := d.scan(text, 0)
	for s.nextRow(len(text)) {
		if n := len(found.rows); found.whole && (n == sampleRows || n >= leastSampleRows && s.at-found.rows[0].at > sampleBytes) {
			last := bytes.LastIndexByte(bytes.TrimRight(text, "\r\n\t ,;"), '\n') + 1
			s.at, found.whole = max(s.at, last), false
			continue
		}
		r, err := s.row()
		if err != nil {
			return found, err
		}
		found.rows = append(found.rows, r)
	}
	return found, nil
}

// usualWidth returns the commonest number of cells in a row; among equals, the later.
func (s sample) usualWidth() int {
	counts, usual := map[int]int{}, 0
	for _, r := range s.rows {
		if counts[len(r.cells)]++; counts[len(r.cells)] >= counts[usual] {
			usual = len(r.cells)
		}
	}
	return usual
}

// splits reports whether the separator divides at least half of the rows.
func (s sample) splits() bool {
	n := 0
	for _, r := range s.rows {
		if len(r.cells) > 1 {
			n++
		}
	}
	return n > 0 && 2*n >= len(s.rows)
}

// endsInNumbers reports whether the last row holds no word, under either decimal mark.
func (s sample) endsInNumbers() bool {
	return len(s.rows) > 0 && !slices.ContainsFunc(s.rows[len(s.rows)-1].cells, func(cell string) bool {
		return kindOf(cell, '.') == word && kindOf(cell, ',') == word
	})
}

// sniff finds the separator. Commas come late because they also serve inside numbers and names, and blanks last unless
// they alone leave nothing but numbers.
func sniff(text []byte) (sample, error) {
	var found sample
	for _, separator := range []byte("\t;|,") {
		// Most rows must hold it, so a file whose start does not is not worth splitting.
		if len(text) > 16*sampleBytes && bytes.IndexByte(text[:16*sampleBytes], separator) < 0 {
			continue
		}
		s, err := dialect{separator, '.'}.sample(text)
		if err != nil {
			return s, err
		}
		if s.splits() {
			if found = s; s.endsInNumbers() {
				return s, nil
			}
			break
		}
	}
	blanks, err := dialect{whitespace, '.'}.sample(text)
	switch allNumbers := err == nil && blanks.splits() && blanks.endsInNumbers(); {
	case found.rows != nil && !allNumbers:
		return found, nil
	case err == nil && len(blanks.rows) == 0:
		return blanks, errors.New("it holds only blank lines and comments")
	default:
		return blanks, err
	}
}

var thousands = regexp.MustCompile(`^[-+]?[1-9]\d{0,2},\d{3}$`)

// findMark returns the decimal mark: a comma if the sampled numbers have more commas than points.
func (s sample) findMark(text []byte) (byte, error) {
	rows := s.rows
	if at := bytes.IndexByte(text[rows[len(rows)/2].at:], ','); s.separator != ',' && !s.whole && at >= 0 {
		// The first comma may lie past the sample, after rows of whole numbers.
		later := s.scan(text, bytes.LastIndexByte(text[:rows[len(rows)/2].at+at], '\n')+1)
		if later.nextRow(len(text)) {
			r, _ := later.row() // a row that is too long is refused when it is read
			rows = append(slices.Clip(rows), r)
		}
	}
	lead, certain := 0, s.separator == ';'
	var doubt error
	for _, r := range rows {
		for _, cell := range r.cells {
			if strings.Contains(cell, ",") && kindOf(cell, ',') != word {
				lead, certain = lead+1, certain || !thousands.MatchString(cell)
				if doubt == nil {
					doubt = fmt.Errorf("line %d has %q, where the comma may mark decimals or thousands: save with decimal points and no thousands separators", lineAt(text, r.at), cell)
				}
			} else if strings.Contains(cell, ".") && kindOf(cell, '.') != word {
				lead--
			}
		}
	}
	switch {
	case lead <= 0:
		return '.', nil
	case certain:
		return ',', nil
	default:
		return 0, doubt
	}
}
