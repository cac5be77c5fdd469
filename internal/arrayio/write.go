package arrayio

import (
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/klauspost/compress/zip"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/atomicfile"
	"github.com/connectome/connectome/internal/raw"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// Output is an array to write. Its values are streamed, so they need never be in memory together.
type Output struct {
	Key   string
	Type  Type
	Shape []int
	// Write writes every element, little-endian and row-major. Too few or too many is an error.
	Write func(io.Writer) error

	// width is the code points in each element of Text.
	width int
}

// Slice is the Output of values. With no shape they are a vector.
func Slice[T array.Element](key string, values []T, shape ...int) Output {
	if len(shape) == 0 {
		shape = []int{len(values)}
	}
	return Output{Key: key, Type: TypeOf[T](), Shape: shape, Write: func(w io.Writer) error {
		_, err := w.Write(raw.Bytes(values))
		return err
	}}
}

// Stored is the Output of an array in a store, which is copied in bounded memory.
func Stored(ctx context.Context, key string, r store.Reader, a *pb.Array) Output {
	o := Output{Key: key, Type: storedTypes[a.GetType()], Write: func(w io.Writer) error { return store.Copy(ctx, w, r, a.GetBlob()) }}
	for _, n := range a.GetShape() {
		o.Shape = append(o.Shape, int(n))
	}
	return o
}

// Names is the Output of a vector of strings, which NumPy loads without a pickle. Safetensors cannot hold it.
func Names(key string, names []string) Output {
	width := 1
	for _, name := range names {
		width = max(width, utf8.RuneCountInString(name))
	}
	points := make([]rune, width*len(names))
	for i, name := range names {
		copy(points[i*width:], []rune(name))
	}
	o := Slice(key, points, len(names))
	o.Type, o.width = Text, width
	return o
}

func (o Output) size() int64 {
	size := int64(o.Type.size() * max(o.width, 1))
	for _, n := range o.Shape {
		size *= int64(n)
	}
	return size
}

func (o Output) writeValues(w io.Writer) error {
	counted := &countingWriter{w: w}
	if err := o.Write(counted); err != nil {
		return err
	}
	if counted.n != o.size() {
		return fmt.Errorf("%s: %d bytes were written for %s %s", o.Key, counted.n, FormatShape(o.Shape), o.Type)
	}
	return nil
}

type countingWriter struct {
	w io.Writer
	n int64
}

func (c *countingWriter) Write(p []byte) (int, error) {
	n, err := c.w.Write(p)
	c.n += int64(n)
	return n, err
}

// CheckSave returns the error that Save would give for path's extension and that many arrays, before any work is done.
func CheckSave(path string, arrays int) error {
	switch extension := strings.ToLower(filepath.Ext(path)); {
	case extension == ".npz", extension == ".safetensors", extension == ".npy" && arrays == 1:
		return nil
	case arrays == 1:
		return fmt.Errorf("%s: the name must end in .npy, .npz or .safetensors", path)
	default:
		return fmt.Errorf("%s: the name must end in .npz or .safetensors, which hold several arrays", path)
	}
}

// Save writes arrays in the format of path's extension. The file appears whole or not at all.
func Save(path string, arrays ...Output) error {
	if err := CheckSave(path, len(arrays)); err != nil {
		return err
	}
	return atomicfile.Write(path, 0o666, func(w io.Writer) error {
		switch strings.ToLower(filepath.Ext(path)) {
		case ".npy":
			return WriteNPY(w, arrays[0])
		case ".npz":
			return WriteNPZ(w, arrays...)
		default:
			return WriteSafetensors(w, nil, arrays...)
		}
	})
}

// WriteNPY writes one array, without its key.
func WriteNPY(w io.Writer, o Output) error {
	descr := spellings[o.Type].numpy
	if o.Type == Text {
		descr = fmt.Sprint("U", o.width)
	} else if descr == "" {
		return fmt.Errorf("%s: NumPy has no type %q", o.Key, o.Type)
	}
	shape := strings.ReplaceAll(strings.Trim(fmt.Sprint(o.Shape), "[]"), " ", ", ")
	if len(o.Shape) == 1 {
		shape += ","
	}
	header := fmt.Appendf(nil, "\x93NUMPY\x01\x00??{'descr': '<%s', 'fortran_order': False, 'shape': (%s), }", descr, shape)
	header = fmt.Appendf(header, "%*s", 64-len(header)%64, "\n")
	binary.LittleEndian.PutUint16(header[8:], uint16(len(header)-10))
	if _, err := w.Write(header); err != nil {
		return err
	}
	return o.writeValues(w)
}

// WriteNPZ writes arrays uncompressed, as np.savez does. Equal arrays give equal bytes.
func WriteNPZ(w io.Writer, arrays ...Output) error {
	z := zip.NewWriter(w)
	for _, o := range arrays {
		const firstOf1980 = 1<<5 | 1
		entry, err := z.CreateHeader(&zip.FileHeader{Name: o.Key + ".npy", Method: zip.Store, ModifiedDate: firstOf1980}) //nolint:staticcheck // Modified would add a field to every entry
		if err != nil {
			return err
		}
		if err := WriteNPY(entry, o); err != nil {
			return err
		}
	}
	return z.Close()
}

// WriteSafetensors writes arrays, and metadata if there is any. Wider types go first, which keeps each aligned.
func WriteSafetensors(w io.Writer, metadata map[string]string, arrays ...Output) error {
	arrays = slices.Clone(arrays)
	slices.SortStableFunc(arrays, func(a, b Output) int { return cmp.Compare(b.Type.size(), a.Type.size()) })
	index := map[string]any{}
	if len(metadata) > 0 {
		index["__metadata__"] = metadata
	}
	var offset int64
	for _, o := range arrays {
		dtype := spellings[o.Type].safetensors
		if dtype == "" {
			return fmt.Errorf("%s: safetensors cannot hold %s", o.Key, o.Type)
		}
		index[o.Key] = map[string]any{"dtype": dtype, "shape": append([]int{}, o.Shape...), "data_offsets": []int64{offset, offset + o.size()}}
		offset += o.size()
	}
	header, err := json.Marshal(index)
	if err != nil {
		return err
	}
	header = fmt.Appendf(header, "%*s", -len(header)&7, "")
	if _, err := w.Write(append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header...)); err != nil {
		return err
	}
	for _, o := range arrays {
		if err := o.writeValues(w); err != nil {
			return err
		}
	}
	return nil
}
