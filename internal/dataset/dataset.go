// Package dataset reads labelled samples: IDX files, CIFAR-10's binary batches, a folder of images for each class, and arrays.
package dataset

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// MaxValues bounds the pixels or features of a training or a test set, which every training task holds in memory.
const MaxValues = 8_000_000_000

var errTooLarge = errors.New("a data set holds at most 8 billion values")

// Samples are labelled inputs, held in either Pixels or Values.
type Samples struct {
	Pixels []uint8
	Values []float32
	Labels []int32
	// Shape is one sample's: channels x height x width, or features.
	Shape []int
}

// Set is a data set. Test may be empty.
type Set struct {
	Train, Test Samples
	// Classes names the labels, which count from 0.
	Classes []string
}

// Source says where a data set is.
type Source struct {
	// Name, if it is a published data set's, lets a missing one be downloaded.
	Name string
	// Folder defaults to one in the user's cache, for a published data set.
	Folder string
	// Mirror replaces the publisher's URL.
	Mirror string
	// Note hears of each download.
	Note func(format string, args ...any)
}

// Load reads a data set in whichever layout its folder has.
func Load(ctx context.Context, source Source) (*Set, error) {
	known, isKnown := published[Canonical(source.Name)]
	if source.Folder == "" {
		if !isKnown {
			return nil, fmt.Errorf("dataset: %q is not mnist, fashion-mnist or cifar-10, so it needs a path, or inputs and labels", source.Name)
		}
		cache, err := os.UserCacheDir()
		if err != nil {
			return nil, fmt.Errorf("dataset: give a path: %w", err)
		}
		source.Folder = filepath.Join(cache, "connectome", "datasets", Canonical(source.Name))
	}
	set, err := read(ctx, source.Folder)
	if isKnown && errors.Is(err, errMissing) {
		if err := known.download(ctx, source); err != nil {
			return nil, err
		}
		set, err = read(ctx, source.Folder)
	}
	if err != nil {
		return nil, err
	}
	if train, test := set.Train.Shape, set.Test.Shape; len(set.Test.Labels) > 0 && !slices.Equal(train, test) {
		return nil, fmt.Errorf("%s: the training images are %v, and the test images %v", source.Folder, train, test)
	}
	if set.Classes == nil {
		set.numberClasses(known.classes)
	}
	return set, nil
}

// numberClasses renumbers the labels that occur from 0, as EMNIST's letters need. They keep the given names, if these fit.
func (s *Set) numberClasses(names []string) {
	used := slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.Train.Labels, s.Test.Labels))))
	for _, labels := range [][]int32{s.Train.Labels, s.Test.Labels} {
		for i, label := range labels {
			labels[i] = int32(slices.Index(used, label))
		}
	}
	for _, label := range used {
		name := strconv.Itoa(int(label))
		if int(used[len(used)-1]) < len(names) {
			name = names[label]
		}
		s.Classes = append(s.Classes, name)
	}
}

var errMissing = errors.New("not found")

// A folder lists a directory's visible entries by their lower-case names.
type folder struct {
	path    string
	entries map[string]string
}

func list(path string) (folder, error) {
	entries, err := os.ReadDir(path)
	f := folder{path, map[string]string{}}
	for _, e := range entries {
		if !isHidden(e.Name()) {
			f.entries[strings.ToLower(e.Name())] = filepath.Join(path, e.Name())
		}
	}
	return f, err
}

func isHidden(name string) bool { return strings.HasPrefix(name, ".") || name == "__MACOSX" }

func read(ctx context.Context, path string) (*Set, error) {
	f, err := list(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: the data set's folder is %w", path, errMissing)
	} else if err != nil {
		return nil, fmt.Errorf("%s: the data set's path must be a folder: %w", path, errors.Unwrap(err))
	}
	switch {
	case f.hasIDX():
		return f.readIDX()
	case f.entries["data_batch_1.bin"] != "":
		return f.readBatches()
	case f.entries[batchesFolder] != "":
		return read(ctx, f.entries[batchesFolder])
	case f.entries[batchesArchive] != "":
		return readBatchesArchive(f.entries[batchesArchive])
	case len(f.entries) == 1 && f.entries["raw"] != "": // as torchvision keeps MNIST
		return read(ctx, f.entries["raw"])
	}
	return f.readClassFolders(ctx)
}
