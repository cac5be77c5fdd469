package arrayio

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"sync"

	"github.com/klauspost/compress/zlib"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/raw"
)

// The numbers of MathWorks' "MAT-File Format", level 5.
const (
	matHeaderSize = 128

	miMatrix     = 14
	miCompressed = 15

	mxCell   = 1
	mxStruct = 2
	mxSparse = 5

	matComplexFlag = 1 << 11
)

var (
	matStoredTypes = map[uint32]Type{1: Int8, 2: Uint8, 3: Int16, 4: Uint16, 5: Int32, 6: Uint32, 7: Float32, 9: Float64, 12: Int64, 13: Uint64}
	matClasses     = map[uint32]Type{6: Float64, 7: Float32, 8: Int8, 9: Uint8, 10: Int16, 11: Uint16, 12: Int32, 13: Uint32, 14: Int64, 15: Uint64}

	errMATDamaged = errors.New("it is damaged or cut short")
)

func isMAT(data []byte) bool {
	if len(data) < matHeaderSize {
		return false
	}
	return slices.Contains([]string{"\x00\x01IM", "\x01\x00MI", "\x00\x02IM", "\x02\x00MI"}, string(data[124:128]))
}

// A matStream is a run of tagged elements.
type matStream struct {
	order binary.ByteOrder
	// head is as much of the stream as is at hand, which for a compressed one is at first only its start.
	head []byte
	size int
	load func() ([]byte, error)
	at   int
}

// next returns the next element's tag, and its contents as a stream.
func (s *matStream) next() (tag uint32, element *matStream, err error) {
	if s.size-s.at < 8 {
		return 0, nil, errMATDamaged
	}
	if len(s.head)-s.at < 8 {
		if s.head, err = s.load(); err != nil {
			return 0, nil, err
		}
	}
	tag = s.order.Uint32(s.head[s.at:])
	start, size := s.at+8, int(s.order.Uint32(s.head[s.at+4:]))
	switch {
	case tag>>16 != 0: // up to four bytes share the tag's eight
		tag, size, start, s.at = tag&0xffff, int(tag>>16), s.at+4, s.at+8
	case tag == miCompressed:
		s.at = start + size
	default:
		s.at = start + (size+7)&^7
	}
	if start+size > min(s.size, s.at) {
		return 0, nil, errMATDamaged
	}
	load := s.load
	return tag, &matStream{order: s.order, head: s.head[start:min(start+size, len(s.head))], size: size, load: func() ([]byte, error) {
		data, err := load()
		if err != nil {
			return nil, err
		}
		return data[start : start+size], nil
	}}, nil
}

// numbers returns the next element as an array of the given shape or, with none, as a vector.
func (s *matStream) numbers(shape ...int) (*Array, error) {
	tag, e, err := s.next()
	if err != nil {
		return nil, err
	}
	const miUTF8 = 16
	l := layout{stored: matStoredTypes[tag], shape: shape, columnMajor: true, bigEndian: s.order == binary.BigEndian}
	if tag == miUTF8 {
		l.stored = Uint8
	} else if l.stored == 0 {
		return nil, errMATDamaged
	}
	if shape == nil {
		l.shape = []int{e.size / l.stored.size()}
	}
	if shape == nil && len(e.head) == e.size { // describing a variable does not inflate it
		e.load = inPlace(e.head)
	}
	return newArray(l, e.size, e.load)
}

// matVector returns the values of the next element, of which there may be at most limit.
func matVector[T array.Element](s *matStream, limit int) ([]T, error) {
	a, err := s.numbers()
	if err != nil || a.Len() > limit {
		return nil, errMATDamaged
	}
	values, err := Allocate[T](a.Len())
	if err == nil && Copy(values, 0, a) != nil {
		err = errMATDamaged
	}
	return values, err
}

func (f *File) readMAT(data []byte) error {
	s := &matStream{order: binary.LittleEndian, head: data, size: len(data), load: inPlace(data), at: matHeaderSize}
	if data[126] == 'M' {
		s.order = binary.BigEndian
	}
	if s.order.Uint16(data[124:]) != 0x0100 {
		return errors.New("it is a MAT v7.3 file, which is HDF5: in MATLAB, save it again with -v7")
	}
	for s.at < s.size {
		tag, e, err := s.next()
		if err == nil && tag == miCompressed {
			tag, e, err = e.decompress()
		}
		if err == nil && tag == miMatrix {
			err = f.addMATVariable(e, "", 0)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// decompress returns the one element inside a compressed one. It inflates only enough to describe it.
func (s *matStream) decompress() (tag uint32, element *matStream, err error) {
	r, err := zlib.NewReader(bytes.NewReader(s.head))
	if err != nil {
		return 0, nil, errMATDamaged
	}
	head, err := io.ReadAll(io.LimitReader(r, 512))
	if err != nil || len(head) < 8 {
		return 0, nil, errMATDamaged
	}
	size := 8 + int(s.order.Uint32(head[4:]))
	if err := checkInflated(uint64(size), s.size); err != nil {
		return 0, nil, err
	}
	inner := matStream{order: s.order, head: head, size: size, load: sync.OnceValues(func() ([]byte, error) { return unzlib(s.head, size) })}
	return inner.next()
}

// addMATVariable lists a variable, or the arrays inside a struct ("s.field") or a cell array ("c.1").
func (f *File) addMATVariable(s *matStream, key string, depth int) error {
	if f.visited++; f.visited > 10*MaxArrays {
		return errTooManyArrays
	}
	if s.size == 0 { // an empty cell
		return nil
	}
	flags, err := matVector[int64](s, 2)
	if err != nil || len(flags) == 0 {
		return errMATDamaged
	}
	class := uint32(flags[0] & 0xff)
	if matClasses[class] == 0 && class != mxCell && class != mxStruct && class != mxSparse {
		return nil // text, objects and functions
	}
	lengths, err := matVector[int32](s, MaxAxes)
	if err != nil || len(lengths) < 2 {
		return errMATDamaged
	}
	shape := make([]int, len(lengths))
	for i, n := range lengths {
		shape[i] = int(n)
	}
	name, err := matVector[uint8](s, 1<<12)
	if err != nil {
		return err
	}
	if depth == 0 {
		key = string(name)
	}
	var a *Array
	switch {
	case key == "": // MATLAB's own data about objects
		return nil
	case class == mxCell || class == mxStruct:
		return f.addMATContainer(s, key, class, shape, depth+1)
	case flags[0]&matComplexFlag != 0:
		err = errComplex
	case class == mxSparse:
		a, err = matSparse(s, shape)
	default:
		if a, err = s.numbers(shape...); err == nil {
			a.Type = matClasses[class]
		}
	}
	return f.add(key, a, err)
}

func (f *File) addMATContainer(s *matStream, key string, class uint32, shape []int, depth int) error {
	if depth > maxNesting {
		return fmt.Errorf("its cells and structs are nested more than %d deep, the limit", maxNesting)
	}
	count, err := byteSize(shape, 1)
	if err != nil {
		return err
	}
	fields := []string{""}
	if class == mxStruct {
		if fields, err = matFieldNames(s); err != nil || len(fields) == 0 {
			return err
		}
	}
	if count*len(fields) > MaxArrays || count > MaxArrays {
		return f.add(key, nil, errTooManyArrays)
	}
	for i := range count {
		item := key
		if class == mxCell || count > 1 {
			item = joinKey(key, strconv.Itoa(i+1))
		}
		for _, field := range fields {
			_, e, err := s.next()
			if err == nil {
				err = f.addMATVariable(e, item+field, depth)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// matFieldNames returns a struct's fields, each after a dot.
func matFieldNames(s *matStream) ([]string, error) {
	width, err := matVector[int32](s, 1)
	if err != nil || len(width) == 0 {
		return nil, errMATDamaged
	}
	names, err := matVector[uint8](s, 1<<20)
	var fields []string
	for name := range slices.Chunk(names, max(int(width[0]), 1)) {
		name, _, _ = bytes.Cut(name, []byte{0})
		fields = append(fields, "."+string(name))
	}
	return fields, err
}

// matSparse reads compressed sparse columns as a dense matrix.
func matSparse(s *matStream, shape []int) (*Array, error) {
	size, err := byteSize(shape, 8)
	if err != nil || len(shape) != 2 {
		return nil, errMATDamaged
	}
	return newArray(layout{stored: Float64, shape: shape, columnMajor: true}, size, func() ([]byte, error) {
		dense, err := Allocate[float64](size / 8)
		if err != nil {
			return nil, err
		}
		rows, rowsErr := matVector[int32](s, s.size)
		starts, startsErr := matVector[int32](s, s.size)
		values, err := matVector[float64](s, s.size)
		if errors.Join(rowsErr, startsErr, err) != nil || len(starts) != shape[1]+1 || !slices.IsSorted(starts) ||
			starts[0] != 0 || int(starts[shape[1]]) > min(len(rows), len(values)) {
			return nil, errMATDamaged
		}
		for column := range shape[1] {
			for k := starts[column]; k < starts[column+1]; k++ {
				if rows[k] < 0 || int(rows[k]) >= shape[0] {
					return nil, errMATDamaged
				}
				dense[column*shape[0]+int(rows[k])] = values[k]
			}
		}
		return raw.Bytes(dense), nil
	})
}
