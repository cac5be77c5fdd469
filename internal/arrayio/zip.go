package arrayio

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"path"
	"strings"

	"github.com/klauspost/compress/zip"
)

// An archive is a zip file in memory: npz, or PyTorch's format.
type archive struct {
	*zip.Reader
	data []byte
}

func (f *File) readZip(data []byte) error {
	r, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return fmt.Errorf("it is damaged or cut short: %w", err)
	}
	z := archive{r, data}
	for _, entry := range z.File {
		switch {
		case path.Base(entry.Name) == "data.pkl":
			f.Format = "pytorch"
			return f.readTorch(z, entry)
		case entry.Name == "[Content_Types].xml", entry.Name == "mimetype":
			return errors.New("it is a spreadsheet: save the sheet as CSV")
		}
	}
	f.Format = "npz"
	for _, entry := range z.File {
		if key, ok := strings.CutSuffix(entry.Name, ".npy"); ok {
			a, err := z.npy(entry)
			if err := f.add(key, a, err); err != nil {
				return err
			}
		}
	}
	switch {
	case len(f.Arrays) == 0:
		return errors.New("it is a zip archive with no .npy array in it: unpack it first")
	case f.Lookup("format") != nil && f.Lookup("shape") != nil && f.Lookup("data") != nil && len(f.Candidates()) == 0:
		return errors.New("it is a SciPy sparse matrix: save its toarray(), or an edge list with np.savetxt(path, np.column_stack(scipy.sparse.find(m)))")
	}
	return nil
}

func (z archive) npy(entry *zip.File) (*Array, error) {
	size, load, err := z.open(entry)
	if err != nil {
		return nil, err
	}
	r, err := entry.Open()
	if err != nil {
		return nil, err
	}
	defer func() { _ = r.Close() }()
	return npyArray(r, size, func() ([]byte, error) {
		data, err := load()
		if err == nil && entry.Method == zip.Store && crc32.ChecksumIEEE(data) != entry.CRC32 {
			err = errChecksum
		}
		return data, err
	})
}

// open checks an entry's size, and returns how to get its bytes: in place, unless they are compressed.
func (z archive) open(entry *zip.File) (size int, load func() ([]byte, error), err error) {
	start, err := entry.DataOffset()
	if err != nil || start < 0 || start > int64(len(z.data)) || entry.CompressedSize64 > uint64(len(z.data))-uint64(start) {
		return 0, nil, errors.New("it is damaged or cut short")
	}
	raw := z.data[start:][:entry.CompressedSize64]
	if entry.Method == zip.Store {
		return len(raw), inPlace(raw), nil
	}
	if err := checkInflated(entry.UncompressedSize64, len(raw)); err != nil {
		return 0, nil, err
	}
	size = int(entry.UncompressedSize64)
	return size, func() ([]byte, error) {
		r, err := entry.Open()
		if err != nil {
			return nil, err
		}
		defer func() { _ = r.Close() }()
		return inflate(r, size, io.Discard) // r verifies the checksum
	}, nil
}
