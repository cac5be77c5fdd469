package arrayio

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
)

// MaxArrays is the most arrays that one container may hold.
const MaxArrays = 100_000

var errTooManyArrays = fmt.Errorf("it holds more than %d arrays, the limit", MaxArrays)

// File is an open file of arrays, or an edge list.
type File struct {
	Path string
	// Format is npy, npz, safetensors, mat, pytorch, text or edge list.
	Format string
	// Arrays are in the order in which they were saved. Safetensors keeps none, so there they are in the natural order of
	// their keys: layer2 before layer10.
	Arrays []*Array
	// Edges is set instead of Arrays if the file is an edge list. That needs [Options.Graph].
	Edges *EdgeList
	// Metadata is that of a safetensors file.
	Metadata map[string]string
	// Notes say how a text file was read, where that took judgement.
	Notes []string

	contents contents
	// visited counts the variables of a MAT file, arrays or not.
	visited int
}

// Options say how to read a text file. The zero value reads a table of numbers.
type Options struct {
	// Graph says that a graph is wanted: a square matrix or an edge list.
	Graph bool
	// Header and RowNames, if not nil, say whether the first row and the first column hold names.
	Header, RowNames *bool
}

// Open reads the headers of a file, or all of a text file. It knows the format by the contents.
func Open(path string, options Options) (*File, error) {
	c, err := readContents(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	f := &File{Path: path, contents: c}
	if err := f.parse(options); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), f.Close())
	}
	return f, nil
}

// Close ends the life of the file's arrays, and of any values that were read in place.
func (f *File) Close() error { return f.contents.close() }

func (f *File) parse(options Options) (err error) {
	data := f.contents.data
	starts := func(magic string) bool { return bytes.HasPrefix(data, []byte(magic)) }
	switch {
	case len(data) == 0:
		return errors.New("it is empty")
	case starts("\x93NUMPY"):
		f.Format = "npy"
		err = f.readNPY(data)
	case starts("PK\x03\x04"), starts("PK\x05\x06"):
		err = f.readZip(data)
	case isMAT(data):
		f.Format = "mat"
		err = f.readMAT(data)
	case isSafetensors(data):
		f.Format = "safetensors"
		err = f.readSafetensors(data)
	case len(data) > 1 && data[0] == 0x80 && data[1] <= 5:
		f.Format = "pytorch"
		err = f.readLegacyTorch(data)
	default:
		if err = f.refuseForeign(data); err == nil {
			err = errors.Join(f.readText(data, options), f.Close())
		}
	}
	for _, a := range f.Arrays {
		if a.Key == "" {
			a.setName(f.Path)
		} else {
			a.setName(f.Path + ":" + a.Key)
		}
	}
	return err
}

// refuseForeign explains the files that are neither text nor a format of ours.
func (f *File) refuseForeign(data []byte) error {
	for magic, cause := range map[string]string{
		"\x89HDF":                          "it is HDF5: save its arrays as .npy or, from MATLAB, with -v7",
		"\xd0\xcf\x11\xe0":                 "it is an Excel workbook: save the sheet as CSV",
		"\xfd7zXZ":                         "it is compressed with xz: unpack it first",
		"\x5c\x01\x00\x00":                 "it is a NIfTI image: extract the regions' time series first",
		"PAR1":                             "it is Parquet: save it as CSV or .npy",
		"version https://git-lfs.github.c": "it is a Git LFS pointer: fetch the file with git lfs pull",
	} {
		if bytes.HasPrefix(data, []byte(magic)) {
			return errors.New(cause)
		}
	}
	switch extension := strings.ToLower(filepath.Ext(f.Path)); extension {
	case ".npy", ".npz", ".safetensors", ".pt", ".pth":
		return fmt.Errorf("it does not start as a %s file does", extension)
	}
	return nil
}

// add lists an array of a container. An err of its own is kept for whoever picks it.
func (f *File) add(key string, a *Array, err error) error {
	if len(f.Arrays) == MaxArrays {
		return errTooManyArrays
	}
	if err != nil {
		a = unreadable(err)
	}
	a.Key = key
	f.Arrays = append(f.Arrays, a)
	return nil
}

// guard turns the panic of a library that met a malformed file into an error.
func guard(err *error) {
	if recover() != nil {
		*err = errors.New("its header is damaged")
	}
}
