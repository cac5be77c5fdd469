package arrayio

import (
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/dustin/go-humanize"
)

// MaxStream is the most bytes read from a gzipped file or a pipe, whose size is not known beforehand.
const MaxStream = 4 << 30

const (
	// partSize is how much fill reads between hand-overs.
	partSize = 2 << 20
	pageSize = 4 << 10
)

// readStream is io.ReadAll for a stream of about hint bytes, and at most limit.
func readStream(r io.Reader, hint, limit int) ([]byte, error) {
	var data []byte
	for len(data) <= limit {
		grown, err := allocateBytes(min(max(hint+512, 2*len(data)), limit+1))
		if err != nil {
			return nil, err
		}
		n, err := fill(grown[copy(grown, data):], r, io.Discard)
		if data = grown[:len(data)+n]; errors.Is(err, io.EOF) {
			return data, nil
		} else if err != nil {
			return nil, err
		}
	}
	return nil, fmt.Errorf("it runs past %s, the limit for a pipe or a gzipped file of its size: save it as a plain file", humanize.IBytes(uint64(limit)))
}

// fill reads into dst until it is full, or r returns an error or io.EOF. Inflating keeps one core busy, so another takes the
// page faults of the part ahead, and copies the part behind to sum.
func fill(dst []byte, r io.Reader, sum io.Writer) (n int, err error) {
	var behind []byte
	for n < len(dst) && err == nil {
		start, end := n, min(n+partSize, len(dst))
		var aside sync.WaitGroup
		if len(dst) > partSize {
			aside.Go(func() {
				for at := end; at < min(end+partSize, len(dst)); at += pageSize {
					dst[at] = 0
				}
				_, _ = sum.Write(behind) // a hash never fails
			})
		}
		for n < end && err == nil {
			var read int
			read, err = r.Read(dst[n:end])
			n += read
		}
		aside.Wait()
		behind = dst[start:n]
	}
	_, _ = sum.Write(behind)
	return n, err
}
