package arrayio

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/adler32"
	"io"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
)

const (
	// Past freeGzipSize, a gzipped file may expand at most maxGzipRatio times, so that a bomb stops early.
	freeGzipSize, maxGzipRatio = 256 << 20, 200
	// maxDeflateRatio is the most that DEFLATE can expand: 258 bytes from 2 bits.
	maxDeflateRatio = 1032
)

var errChecksum = errors.New("it is damaged: its checksum does not match")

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

// checkInflated refuses a size that the compressed bytes cannot hold, before anything is allocated for it.
func checkInflated(size uint64, compressed int) error {
	if size/maxDeflateRatio > uint64(compressed) {
		return fmt.Errorf("it is damaged: %d compressed bytes cannot hold the %d that it claims", compressed, size)
	}
	return nil
}

// inflate reads a stream of size bytes, and any padding to a multiple of 8, to its end. It copies them to sum.
func inflate(r io.Reader, size int, sum io.Writer) ([]byte, error) {
	data, err := allocateBytes(size + 8)
	if err != nil {
		return nil, err
	}
	switch n, err := fill(data, r, sum); {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, fmt.Errorf("it is damaged: %w", err)
	case n < size || err == nil:
		return nil, fmt.Errorf("it is damaged: it does not hold the %d bytes that it claims", size)
	}
	return data[:size], nil
}

// unzlib inflates a zlib stream whose two-byte header is known to be good. Its checksum takes a tenth as long as inflating
// does, and package zlib would compute it on the same core.
func unzlib(stream []byte, size int) ([]byte, error) {
	body, sum := bytes.NewReader(stream[2:]), adler32.New()
	data, err := inflate(flate.NewReader(body), size, sum)
	if err == nil && !bytes.HasPrefix(stream[len(stream)-body.Len():], sum.Sum(nil)) {
		return nil, errChecksum
	}
	return data, err
}
