package arrayio

import (
	"bytes"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// chunkSize is the text that one goroutine takes at a time.
const chunkSize = 1 << 20

// A chunk is a run of whole lines.
type chunk struct {
	from, to int
	// The chunk's rows go from the place first on, where there is room for every line to be one.
	first, rows int
}

// Parallel calls work for 0 to n-1 on every core, and returns the error of the least index that has one.
func Parallel(n int, work func(i int) error) error {
	if n == 1 {
		return work(0)
	}
	var group errgroup.Group
	var next atomic.Int64
	errs := make([]error, n)
	for range min(n, runtime.GOMAXPROCS(0)) {
		group.Go(func() error {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				if errs[i] = work(i); errs[i] != nil {
					next.Store(int64(n))
				}
			}
			return nil
		})
	}
	_ = group.Wait()
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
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

// readRows calls read with each row's chunk and place, and the scanner at its first cell.
func (t *frame) readRows(chunks []chunk, read func(s *scanner, chunk, place int) error) error {
	return Parallel(len(chunks), func(i int) error {
		c, rows := &chunks[i], 0
		for s := t.scan(t.text, c.from); s.nextRow(c.to); rows++ {
			start := s.at
			err := t.startRow(s)
			if err == nil {
				err = read(s, i, c.first+rows)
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
	})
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
