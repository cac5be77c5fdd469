package arrayio

import (
	"bytes"
	"errors"
	"io/fs"
	"os"

	"github.com/edsrzf/mmap-go"

	"github.com/connectome/connectome/internal/pages"
)

// Reading a file smaller than leastMapped is quicker than mapping it.
const leastMapped = 64 << 10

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
