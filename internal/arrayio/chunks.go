package arrayio

import "bytes"

// chunkSize is the text that one goroutine takes at a time.
const chunkSize = 1 << 20

// A chunk is a run of whole lines.
type chunk struct {
	from, to int
	// The chunk's rows go from the place first on, where there is room for every line to be one.
	first, rows int
}

// split divides the table's rows into chunks, and returns a bound on their number.
func (t *frame) split() (chunks []chunk, room int) {
	for from := t.rows[0].at; from < len(t.text); {
		to := nextLine(t.text, min(from+chunkSize, len(t.text)))
		chunks, from = append(chunks, chunk{from: from, to: to}), to
	}
	_ = Parallel(len(chunks), func(i int) error {
		text := t.text[chunks[i].from:chunks[i].to]
		// A whole row has a byte for each cell, which bounds what blank lines can make us allocate.
		chunks[i].rows = min(bytes.Count(text[:len(text)-1], []byte("\n")), len(text)/t.width) + 1
		return nil
	})
	for i := range chunks {
		chunks[i].first, room = room, room+chunks[i].rows
	}
	return chunks, room
}

// readRows calls read with the place of each of c's rows, and the scanner at its first cell. It counts them in c.
func (t *frame) readRows(c *chunk, read func(s *scanner, place int) error) error {
	rows := 0
	for s := t.scan(t.text, c.from); s.nextRow(c.to); rows++ {
		start := s.at
		err := t.startRow(s)
		if err == nil {
			err = read(s, c.first+rows)
		}
		if err == nil {
			err = s.endRow(t.margin + t.width)
		}
		if err == nil && s.at > c.to {
			err = s.errorf(start, "has a line break inside quotes")
		}
		if err != nil {
			return err
		}
	}
	c.rows = rows
	return nil
}

// closeUp removes the room that blank lines and comments left between chunks, where a row is width values.
func closeUp[T any](values []T, width int, chunks []chunk) []T {
	rows := 0
	for _, c := range chunks {
		if rows != c.first {
			copy(values[rows*width:], values[c.first*width:][:c.rows*width])
		}
		rows += c.rows
	}
	return values[:rows*width]
}
