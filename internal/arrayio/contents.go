package arrayio

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/dustin/go-humanize"
	"github.com/edsrzf/mmap-go"

	"github.com/klauspost/compress/gzip"

	"github.com/connectome/connectome/internal/pages"
)

const (
	// MaxStream is the most bytes read from a gzipped file or a pipe, whose size is not known beforehand.
	MaxStream = 4 << 30
	// Past freeGzipSize, a gzipped file may expand at most maxGzipRatio times, so that a bomb stops early.
	freeGzipSize, maxGzipRatio = 256 << 20, 200
	// maxDeflateRatio is the most that DEFLATE can expand: 258 bytes from 2 bits.
	maxDeflateRatio = 1032
	// Reading a file smaller than leastMapped is quicker than mapping it.
	leastMapped = 64 << 10
)

// contents are a file's bytes, after gunzipping.
type contents struct {
	data   []byte
	mapped mmap.MMap
}

func readContents(path string) (contents, error) {
	c, err := mapFile(path)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err // the caller adds the path
	}
	if err != nil || !bytes.HasPrefix(c.data, []byte("\x1f\x8b\x08")) {
		return c, err
	}
	data, err := gunzip(c.data)
	return contents{data: data}, errors.Join(err, c.close())
}

func mapFile(path string) (contents, error) {
	f, err := os.Open(path)
	if err != nil {
		return contents{}, err
	}
	defer func() { _ = f.Close() }()
	info, err := f.Stat()
	if err != nil {
		return contents{}, err
	}
	if !info.Mode().IsRegular() || info.Size() < leastMapped {
		data, err := readStream(f, int(info.Size()), MaxStream)
		return contents{data: data}, err
	}
	mapped, err := mmap.Map(f, mmap.RDONLY, 0)
	pages.Track(mapped)
	return contents{mapped, mapped}, err
}

func (c *contents) close() error {
	if c.data = nil; c.mapped == nil {
		return nil
	}
	pages.Untrack(c.mapped)
	return c.mapped.Unmap()
}

func gunzip(data []byte) ([]byte, error) {
	r, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("it is damaged: %w", err)
	}
	// The trailer has the size modulo 4 GiB. A file that was cut short has anything there, so it is only a hint.
	hint := min(int(binary.LittleEndian.Uint32(data[len(data)-4:])), 32*len(data))
	if data, err = readStream(r, hint, min(max(freeGzipSize, maxGzipRatio*len(data)), MaxStream)); errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("it is cut short")
	}
	return data, err
}

// readStream is io.ReadAll for a stream of about hint bytes, and at most limit.
func readStream(r io.Reader, hint, limit int) ([]byte, error) {
	var data []byte
	for {
		if len(data) > limit {
			return nil, fmt.Errorf("it runs past %s, the limit for a pipe or a gzipped file of its size: save it as a plain file", humanize.IBytes(uint64(limit)))
		}
		if len(data) == cap(data) {
			grown, err := allocateBytes(min(max(hint+512, 2*len(data)), limit+1))
			if err != nil {
				return nil, err
			}
			data = append(grown[:0], data...)
		}
		n, err := r.Read(data[len(data):cap(data)])
		if data = data[:len(data)+n]; errors.Is(err, io.EOF) {
			return data, nil
		} else if err != nil {
			return nil, err
		}
	}
}

// checkInflated refuses a size that the compressed bytes cannot hold, before anything is allocated for it.
func checkInflated(size uint64, compressed int) error {
	if size/maxDeflateRatio > uint64(compressed) {
		return fmt.Errorf("it is damaged: %d compressed bytes cannot hold the %d that it claims", compressed, size)
	}
	return nil
}

// inflate reads a stream of exactly size bytes to its end, where its checksum is verified.
func inflate(r io.Reader, size int) ([]byte, error) {
	data, err := allocateBytes(size)
	if err != nil {
		return nil, err
	}
	if _, err = io.ReadFull(r, data); err == nil {
		_, err = io.Copy(io.Discard, io.LimitReader(r, 8))
	}
	if err != nil {
		return nil, fmt.Errorf("it is damaged: %w", err)
	}
	return data, nil
}
