package arrayio

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"

	"codeberg.org/sbinet/npyio/npy"
)

// maxNPYHeader is far above the 10,000 bytes at which NumPy itself stops.
const maxNPYHeader = 1 << 16

func (f *File) readNPY(data []byte) error {
	a, err := npyArray(bytes.NewReader(data), len(data), inPlace(data))
	if err != nil {
		return err
	}
	return f.add("", a, nil)
}

// npyArray reads a header from r, which starts a file of size bytes that load returns whole.
func npyArray(r io.Reader, size int, load func() ([]byte, error)) (*Array, error) {
	header, start, err := readNPYHeader(r)
	if err != nil {
		return nil, err
	}
	body := func() ([]byte, error) {
		data, err := load()
		if err != nil {
			return nil, err
		}
		return data[start:], nil
	}
	descr := strings.Trim(header.Descr.Type, "'")
	kind := strings.TrimLeft(descr, "<>|=")
	l := layout{shape: header.Descr.Shape, columnMajor: header.Descr.Fortran, bigEndian: strings.HasPrefix(descr, ">")}
	l.stored = findType(func(t Type) bool { return kind != "" && spellings[t].numpy == kind })
	switch {
	case l.stored != 0:
		return newArray(l, size-start, body)
	case strings.HasPrefix(kind, "U"), strings.HasPrefix(kind, "S"):
		return npyText(l, kind, size-start, body)
	case strings.HasPrefix(kind, "O"):
		return nil, errors.New("it holds pickled Python objects, which are never loaded: save np.stack(x) or x.astype(float) instead, or each array under its own key with np.savez")
	case strings.HasPrefix(kind, "c"):
		return nil, errComplex
	default:
		return nil, fmt.Errorf("its type %.60q is not a plain number: save x.astype(float) instead", descr)
	}
}

var errComplex = errors.New("it holds complex numbers: save their magnitudes or real parts instead")

func readNPYHeader(r io.Reader) (header npy.Header, size int, err error) {
	defer guard(&err)
	// The library allocates whatever length the file claims, so that is checked first.
	lead := make([]byte, 12)
	if _, err := io.ReadFull(r, lead); err != nil {
		return header, 0, errors.New("its header is cut short")
	}
	if size = 10 + int(binary.LittleEndian.Uint16(lead[8:])); lead[6] > 1 {
		size = 12 + int(binary.LittleEndian.Uint32(lead[8:]))
		lead[6] = 2 // version 3 differs only in allowing UTF-8
	}
	if size > maxNPYHeader || size < len(lead) {
		return header, 0, errors.New("its header is damaged")
	}
	whole := slices.Concat(lead, make([]byte, size-len(lead)))
	if _, err := io.ReadFull(r, whole[len(lead):]); err != nil {
		return header, 0, errors.New("its header is cut short")
	}
	reader, err := npy.NewReader(bytes.NewReader(whole))
	if err != nil {
		return header, 0, fmt.Errorf("its header is damaged: %w", err)
	}
	return reader.Header, size, nil
}

// npyText reads fixed-width strings: "U7" is seven code points and "S7" seven bytes, padded with zeros.
func npyText(l layout, kind string, available int, load func() ([]byte, error)) (*Array, error) {
	width, err := strconv.Atoi(kind[1:])
	if err != nil || width < 1 {
		return nil, fmt.Errorf("its type %.60q is damaged", kind)
	}
	unit := layout{stored: Uint8, shape: append([]int{width}, l.shape...), bigEndian: l.bigEndian}
	if kind[0] == 'U' {
		unit.stored = Int32
	}
	units, err := newArray(unit, available, load)
	if err != nil {
		return nil, err
	}
	a := &Array{Type: Text, stored: Text, Shape: l.shape, strides: denseStrides(l.shape, l.columnMajor)}
	a.texts = sync.OnceValues(func() ([]string, error) {
		data, err := units.data()
		if err != nil {
			return nil, err
		}
		texts := make([]string, a.Len())
		for i := range texts {
			if unit.stored == Uint8 {
				texts[i] = string(data[i*width:][:width])
			} else {
				texts[i] = string(view[rune](data)[i*width:][:width])
			}
			texts[i] = strings.TrimRight(texts[i], "\x00")
		}
		return texts, nil
	})
	return a, nil
}
