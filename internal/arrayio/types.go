package arrayio

import (
	"encoding/binary"
	"math"
	"sync"
	"unsafe"

	"github.com/x448/float16"

	"github.com/connectome/connectome/internal/array"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// Type is the type of an array's elements.
type Type uint8

// The types that files hold.
const (
	Bool Type = iota + 1
	Int8
	Uint8
	Int16
	Uint16
	Int32
	Uint32
	Int64
	Uint64
	Float16
	BFloat16
	Float32
	Float64
	// Text is NumPy's fixed-width strings. Only [Array.Strings] reads it.
	Text
)

// spellings gives each type's size, and its name in each format.
var spellings = [...]struct {
	size                            int
	name, numpy, safetensors, torch string
}{
	Bool:     {1, "bool", "b1", "BOOL", "BoolStorage"},
	Int8:     {1, "int8", "i1", "I8", "CharStorage"},
	Uint8:    {1, "uint8", "u1", "U8", "ByteStorage"},
	Int16:    {2, "int16", "i2", "I16", "ShortStorage"},
	Uint16:   {2, "uint16", "u2", "U16", ""},
	Int32:    {4, "int32", "i4", "I32", "IntStorage"},
	Uint32:   {4, "uint32", "u4", "U32", ""},
	Int64:    {8, "int64", "i8", "I64", "LongStorage"},
	Uint64:   {8, "uint64", "u8", "U64", ""},
	Float16:  {2, "float16", "f2", "F16", "HalfStorage"},
	BFloat16: {2, "bfloat16", "", "BF16", "BFloat16Storage"},
	Float32:  {4, "float32", "f4", "F32", "FloatStorage"},
	Float64:  {8, "float64", "f8", "F64", "DoubleStorage"},
	Text:     {4, "text", "", "", ""},
}

func (t Type) String() string { return spellings[t].name }

func (t Type) size() int { return spellings[t].size }

// IsFloat reports whether t holds fractions.
func (t Type) IsFloat() bool { return t >= Float16 && t <= Float64 }

// FitsFloat32 reports whether float32 holds every value of t exactly.
func (t Type) FitsFloat32() bool { return t.size() <= 2 || t == Float32 }

// findType returns the type that matches, or 0.
func findType(matches func(Type) bool) Type {
	for t := Bool; t < Text; t++ {
		if matches(t) {
			return t
		}
	}
	return 0
}

var storedTypes = map[pb.ElementType]Type{
	pb.ElementType_ELEMENT_TYPE_FLOAT32: Float32,
	pb.ElementType_ELEMENT_TYPE_FLOAT64: Float64,
	pb.ElementType_ELEMENT_TYPE_UINT8:   Uint8,
	pb.ElementType_ELEMENT_TYPE_INT32:   Int32,
	pb.ElementType_ELEMENT_TYPE_INT64:   Int64,
}

// TypeOf returns the Type of T.
func TypeOf[T array.Element]() Type { return storedTypes[array.TypeOf[T]()] }

type number interface {
	int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | uint64 | float32 | float64
}

// view returns data as elements.
func view[S number](data []byte) []S {
	return unsafe.Slice((*S)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/int(unsafe.Sizeof(S(0))))
}

// convert fills dst with every step-th element of data, which holds type t.
func convert[T array.Element](dst []T, data []byte, t Type, step int) {
	switch t {
	case Bool, Uint8:
		gather(dst, data, step)
	case Int8:
		gather(dst, view[int8](data), step)
	case Int16:
		gather(dst, view[int16](data), step)
	case Uint16:
		gather(dst, view[uint16](data), step)
	case Int32:
		gather(dst, view[int32](data), step)
	case Uint32:
		gather(dst, view[uint32](data), step)
	case Int64:
		gather(dst, view[int64](data), step)
	case Uint64:
		gather(dst, view[uint64](data), step)
	case Float32:
		gather(dst, view[float32](data), step)
	case Float64:
		gather(dst, view[float64](data), step)
	case BFloat16:
		src, i := view[uint16](data), 0
		// Four at a time, a float32 is made by moving bits alone.
		for out, plain := any(dst).([]float32); plain && step == 1 && i+4 <= len(out); i += 4 {
			four, wide := binary.LittleEndian.Uint64(data[2*i:]), (*[2]uint64)(unsafe.Pointer(&out[i]))
			wide[0], wide[1] = four&0xffff<<16|four>>16<<48, four>>32&0xffff<<16|four>>48<<48
		}
		for ; i < len(dst); i++ {
			dst[i] = T(math.Float32frombits(uint32(src[i*step]) << 16))
		}
	case Float16:
		src, table := view[uint16](data), halves()
		for i := range dst {
			dst[i] = T(table[src[i*step]])
		}
	}
}

func gather[T array.Element, S number](dst []T, src []S, step int) {
	if same, ok := any(src).([]T); ok && step == 1 {
		copy(dst, same)
		return
	}
	for i := range dst {
		dst[i] = T(src[i*step])
	}
}

// halves holds the value of every float16: a look-up has no branch for zeros, which fill half of a ReLU layer.
var halves = sync.OnceValue(func() *[1 << 16]float32 {
	table := new([1 << 16]float32)
	for bits := range table {
		table[bits] = float16.Frombits(uint16(bits)).Float32()
	}
	return table
})
