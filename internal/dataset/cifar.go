package dataset

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"

	"github.com/klauspost/compress/gzip"
)

const (
	batchesFolder  = "cifar-10-batches-bin"
	batchesArchive = "cifar-10-binary.tar.gz"
	batchSide      = 32
	// A record is a label and three planes.
	recordSize = 1 + 3*batchSide*batchSide
)

var batchNames = []string{"data_batch_1.bin", "data_batch_2.bin", "data_batch_3.bin", "data_batch_4.bin", "data_batch_5.bin", "test_batch.bin"}

func (f folder) readBatches() (*Set, error) {
	batches := map[string][]byte{}
	for _, name := range batchNames {
		if f.entries[name] == "" {
			continue
		}
		data, err := os.ReadFile(f.entries[name])
		if err != nil {
			return nil, err
		}
		batches[name] = data
	}
	return joinBatches(f.path, batches)
}

func readBatchesArchive(archive string) (*Set, error) {
	file, err := os.Open(archive)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // read only
	batches, err := untarBatches(file)
	if err != nil {
		return nil, fmt.Errorf("%s: damaged or cut short: %w", archive, err)
	}
	return joinBatches(archive, batches)
}

func untarBatches(r io.Reader) (map[string][]byte, error) {
	unzipped, err := gzip.NewReader(r)
	if err != nil {
		return nil, err
	}
	limited := io.LimitReader(unzipped, MaxValues)
	for files, batches := tar.NewReader(limited), map[string][]byte{}; ; {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			_, err = io.Copy(io.Discard, limited) // reaches gzip's checksum
			return batches, err
		} else if err != nil {
			return nil, err
		}
		if name := path.Base(header.Name); slices.Contains(batchNames, name) {
			if batches[name], err = io.ReadAll(files); err != nil {
				return nil, err
			}
		}
	}
}

func joinBatches(source string, batches map[string][]byte) (*Set, error) {
	empty := Samples{Shape: []int{3, batchSide, batchSide}}
	set := &Set{Train: empty, Test: empty}
	set.Train.Pixels = make([]uint8, 0, len(batches[batchNames[0]])*(len(batchNames)-1))
	for i, name := range batchNames {
		data := batches[name]
		if len(data) == 0 || len(data)%recordSize != 0 {
			return nil, fmt.Errorf("%s: %s is missing, or is not whole records of %d bytes", source, name, recordSize)
		}
		images := &set.Train
		if i == len(batchNames)-1 {
			images = &set.Test
		}
		for record := range slices.Chunk(data, recordSize) {
			images.Labels, images.Pixels = append(images.Labels, int32(record[0])), append(images.Pixels, record[1:]...)
		}
	}
	return set, nil
}
