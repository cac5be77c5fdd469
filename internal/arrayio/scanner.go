package arrayio

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

// whitespace, as a separator, is any run of spaces and tabs.
const whitespace = ' '

// A dialect is how a text file spells its cells.
type dialect struct {
	separator byte
	// mark is the decimal point or comma.
	mark byte
}

// A scanner walks the cells of text. Unlike encoding/csv it splits on runs of blanks, starts anywhere and allocates nothing.
type scanner struct {
	dialect
	text []byte
	at   int
	// inRow is false once a row's last cell has been read.
	inRow  bool
	powers *powerTable
}

func (d dialect) scan(text []byte, at int) *scanner {
	return &scanner{dialect: d, text: text, at: at, powers: powersOfTen()}
}

// peek returns the next byte. The text ends as a line does.
func (s *scanner) peek() byte {
	if s.at < len(s.text) {
		return s.text[s.at]
	}
	return '\n'
}

func (s *scanner) isPadding(c byte) bool {
	return c == ' ' || c == '\r' || c == '\t' && s.separator != '\t'
}

func (s *scanner) skipPadding() {
	for s.isPadding(s.peek()) {
		s.at++
	}
}

// nextLine returns where the line after the one that holds at starts.
func nextLine(text []byte, at int) int {
	if n := bytes.IndexByte(text[at:], '\n'); n >= 0 {
		return at + n + 1
	}
	return len(text)
}

// nextRow moves past comments and empty rows to a row that starts before end.
func (s *scanner) nextRow(end int) bool {
	for s.at < end {
		if s.inRow = true; s.text[s.at]-'0' < 10 {
			return true
		}
		start := s.at
		s.skipPadding()
		empty := isComment(s.text[s.at:])
		for !empty && (s.peek() == s.separator || s.isPadding(s.peek()) || s.peek() == '"' && s.at+1 < len(s.text) && s.text[s.at+1] == '"') {
			if s.peek() == '"' {
				s.at++
			}
			s.at++
		}
		if !empty && s.peek() != '\n' {
			s.at = start
			return true
		}
		s.at = nextLine(s.text, s.at)
	}
	return false
}

func isComment(line []byte) bool {
	if len(line) == 0 || line[0] != '#' && line[0] != '%' {
		return false
	}
	starts := func(prefix string) bool { return bytes.HasPrefix(line, []byte(prefix)) }
	if line[0] == '%' {
		return len(line) == 1 || strings.IndexByte("% \r\n", line[1]) >= 0
	}
	return !slices.ContainsFunc([]string{"#N/A", "#DIV/0!", "#NUM!", "#VALUE!", "#REF!"}, starts)
}

// endCell moves past the separator or line end that follows a cell, and reports whether there was one.
func (s *scanner) endCell() bool {
	start := s.at
	s.skipPadding()
	switch c := s.peek(); {
	case c == '\n', c == '#' && s.separator == whitespace && s.at > start && isComment(s.text[s.at:]):
		s.at, s.inRow = nextLine(s.text, s.at), false
	case c == s.separator:
		s.at++
	default:
		return s.separator == whitespace && s.at > start
	}
	return true
}

// cell returns the next cell of the row, without padding or quotes.
func (s *scanner) cell() []byte {
	s.skipPadding()
	start := s.at
	if s.peek() == '"' {
		if cell, ok := s.quoted(); ok {
			return bytes.TrimSpace(cell)
		}
		s.at = start
	}
	for c := s.peek(); c != s.separator && c != '\n' && (c != '\t' || s.separator != whitespace); c = s.peek() {
		s.at++
	}
	cell := s.text[start:s.at]
	s.endCell()
	return bytes.TrimSpace(cell)
}

// quoted reads a cell in quotes, where a quote is written twice. A stray quote is ordinary text.
func (s *scanner) quoted() (cell []byte, ok bool) {
	start, doubled := s.at+1, false
	for s.at = start; ; s.at, doubled = s.at+1, true {
		n := bytes.IndexByte(s.text[s.at:], '"')
		if n < 0 {
			return nil, false
		}
		if s.at += n + 1; s.peek() != '"' {
			break
		}
	}
	if cell = s.text[start : s.at-1]; doubled {
		cell = bytes.ReplaceAll(cell, []byte(`""`), []byte(`"`))
	}
	return cell, s.endCell()
}

// numbers fills dst from the row's next cells, with NaN for gaps. The first of them is in the given column, from 0.
func (s *scanner) numbers(dst []float64, column int) error {
	mark := s.mark
	if mark == s.separator { // such numbers are in quotes
		mark = '.'
	}
	for i := range dst {
		if !s.inRow {
			return s.errorf(s.at-1, "has %d cells, where the other rows have %d", column+i, column+len(dst))
		}
		if s.peek() == ' ' {
			s.skipPadding()
		}
		start := s.at
		if len(s.text)-start >= decimalReach {
			window := (*[decimalReach]byte)(s.text[start:])
			if x, n := scanDecimal(window, mark, s.powers); n > 0 {
				dst[i], s.at = x, start+n
				if next := window[n&63]; next == s.separator && (next != whitespace || window[(n+1)&63] > '#') {
					s.at++
					continue
				} else if s.endCell() {
					continue
				}
				s.at = start
			}
		}
		cell := s.cell()
		var kind cellKind
		if dst[i], kind = parseCell(cell, s.mark); kind == word {
			return s.errorf(start, "has %.40q in column %d, which is not a number%s", cell, column+i+1, markAdvice(cell))
		}
	}
	return nil
}

func markAdvice(cell []byte) string {
	if bytes.HasPrefix(cell, []byte("{'")) {
		return ": from NetworkX, save with write_weighted_edgelist"
	}
	if len(bytes.Trim(cell, "+-0123456789., '\u00a0\u202f")) == 0 && bytes.ContainsAny(cell, ".,") {
		return ": save with one kind of decimal mark, and no thousands separators"
	}
	return ""
}

// endRow checks that the row holds nothing after its first width cells.
func (s *scanner) endRow(width int) error {
	for s.inRow {
		start := s.at
		if cell := s.cell(); len(cell) > 0 {
			return s.errorf(start, "has more than the %d cells of the other rows, from %.40q on", width, cell)
		}
	}
	return nil
}

func (s *scanner) errorf(at int, format string, args ...any) error {
	return fmt.Errorf("line %d %s", lineAt(s.text, at), fmt.Sprintf(format, args...))
}

func lineAt(text []byte, at int) int { return 1 + bytes.Count(text[:at], []byte("\n")) }
