package dataset

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/klauspost/compress/gzip"
)

// idxName also matches the dotted names that some archivers make, and EMNIST's and KMNIST's prefixes.
var idxName = regexp.MustCompile(`(train|t10k|test)-(images|labels)[-.]idx[13]-ubyte(\.gz)?$`)

func (f folder) hasIDX() bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(f.entries)), idxName.MatchString)
}

func (f folder) readIDX() (*Set, error) {
	paths := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(f.entries)) {
		match := idxName.FindStringSubmatch(name)
		if match == nil {
			continue
		}
		role := strings.Replace(match[1], "test", "t10k", 1) + "-" + match[2]
		if other := paths[role]; other == "" {
			paths[role] = f.entries[name]
		} else if other+".gz" != f.entries[name] {
			return nil, fmt.Errorf("%s and %s both hold %s; keep one data set in a folder", other, f.entries[name], role)
		}
	}
	for _, role := range []string{"train-images", "train-labels", "t10k-images", "t10k-labels"} {
		if paths[role] == "" {
			return nil, fmt.Errorf("%s: the IDX file %s is %w", f.path, role, errMissing)
		}
	}
	var set Set
	var trainErr, testErr error
	var reading sync.WaitGroup
	reading.Go(func() { set.Train, trainErr = readIDXPair(paths["train-images"], paths["train-labels"]) })
	reading.Go(func() { set.Test, testErr = readIDXPair(paths["t10k-images"], paths["t10k-labels"]) })
	reading.Wait()
	return &set, errors.Join(trainErr, testErr)
}

func readIDXPair(imagesPath, labelsPath string) (Samples, error) {
	pixels, shape, err := readIDXFile(imagesPath, 3)
	if err != nil {
		return Samples{}, fmt.Errorf("%s: %w", imagesPath, err)
	}
	labels, _, err := readIDXFile(labelsPath, 1)
	if err != nil {
		return Samples{}, fmt.Errorf("%s: %w", labelsPath, err)
	}
	if len(labels) != shape[0] {
		return Samples{}, fmt.Errorf("%s has %d images, and %s has %d labels", imagesPath, shape[0], labelsPath, len(labels))
	}
	m := Samples{Pixels: pixels, Labels: make([]int32, len(labels)), Shape: []int{1, shape[1], shape[2]}}
	for i, label := range labels {
		m.Labels[i] = int32(label)
	}
	return m, nil
}

func readIDXFile(path string, axes int) (data []byte, shape []int, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, errors.Unwrap(err)
	}
	defer file.Close() //nolint:errcheck // read only
	info, err := file.Stat()
	if err != nil {
		return nil, nil, errors.Unwrap(err)
	}
	var r io.Reader = file
	if strings.HasSuffix(strings.ToLower(path), ".gz") {
		if r, err = gzip.NewReader(bufio.NewReaderSize(file, 1<<18)); err != nil {
			return nil, nil, fmt.Errorf("not a gzip file, though named as one: %w", err)
		}
	}
	const usualExpansion = 16
	return parseIDX(r, axes, usualExpansion*int(info.Size()))
}

// parseIDX trusts the header for that many bytes. Beyond them, memory grows only with what is really there.
func parseIDX(r io.Reader, axes, trusted int) (data []byte, shape []int, err error) {
	const unsignedBytes = 0x0800
	header := make([]uint32, 1+axes)
	if err := binary.Read(r, binary.BigEndian, header); err != nil || header[0] != uint32(unsignedBytes+axes) {
		return nil, nil, fmt.Errorf("not an IDX file of bytes with %d axes", axes)
	}
	size := 1
	for _, n := range header[1:] {
		if n == 0 {
			return nil, nil, errors.New("it is empty")
		} else if int(n) > MaxValues/size {
			return nil, nil, errTooLarge
		}
		shape, size = append(shape, int(n)), size*int(n)
	}
	buffer := bytes.NewBuffer(make([]byte, 0, min(size, trusted)+bytes.MinRead))
	if _, err := buffer.ReadFrom(io.LimitReader(r, int64(size)+1)); err != nil { // one more byte reaches gzip's checksum
		return nil, nil, fmt.Errorf("damaged or cut short: %w", err)
	} else if buffer.Len() != size {
		return nil, nil, fmt.Errorf("the header claims %v values, which is not what the file holds", shape)
	}
	return buffer.Bytes(), shape, nil
}
