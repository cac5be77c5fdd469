package arrayio

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/raw"
)

// MaxAxes is the most axes that an array may have.
const MaxAxes = 32

// Array is a read-only view of numbers. One from a file lasts until the file is closed.
type Array struct {
	// Name is FILE or FILE:KEY, for messages.
	Name string
	// Key is the array's name in its container, if it has one.
	Key   string
	Type  Type
	Shape []int
	// Labels, if not nil, has for each axis the names along it, or nil: a table's row names and header.
	Labels [][]string
	// Err says why the array cannot be read. Its container's other arrays still can.
	Err error

	// stored is narrower than Type where MATLAB saved whole numbers compactly.
	stored Type
	// offset and strides count elements.
	offset  int
	strides []int
	// data returns the elements in the host's byte order. Views share it, so it works once.
	data func() ([]byte, error)
	// texts stands in for data in an array of Text.
	texts func() ([]string, error)
}

// A layout says how a file stores an array.
type layout struct {
	stored                 Type
	shape                  []int
	columnMajor, bigEndian bool
}

// byteSize returns the bytes of shape elements of the given size, or an error if no file could hold them.
func byteSize(shape []int, size int) (int, error) {
	if len(shape) > MaxAxes {
		return 0, fmt.Errorf("it has %d axes, and the limit is %d", len(shape), MaxAxes)
	}
	total, bound := size, float64(size)
	for _, n := range shape {
		if total, bound = total*n, bound*float64(max(n, 1)); n < 0 || bound > math.MaxInt/16 {
			return 0, fmt.Errorf("its shape %s is impossible", FormatShape(shape))
		}
	}
	return total, nil
}

// newArray describes an array whose bytes, at most available of them, come from load.
func newArray(l layout, available int, load func() ([]byte, error)) (*Array, error) {
	size, err := byteSize(l.shape, l.stored.size())
	if err != nil {
		return nil, err
	}
	if size > available {
		return nil, fmt.Errorf("it is cut short: %s %s needs %d bytes, and there are %d", FormatShape(l.shape), l.stored, size, available)
	}
	a := &Array{Type: l.stored, stored: l.stored, Shape: l.shape, strides: denseStrides(l.shape, l.columnMajor)}
	a.data = sync.OnceValues(func() ([]byte, error) {
		data, err := load()
		if err != nil {
			return nil, err
		}
		return native(data[:size], l.stored.size(), l.bigEndian)
	})
	return a, nil
}

func inPlace(data []byte) func() ([]byte, error) { return func() ([]byte, error) { return data, nil } }

func denseStrides(shape []int, columnMajor bool) []int {
	strides, step := make([]int, len(shape)), 1
	for i := range shape {
		if !columnMajor {
			i = len(shape) - 1 - i
		}
		strides[i], step = step, step*shape[i]
	}
	return strides
}

// native returns elements of the given size in the host's byte order. It does not align them: np.savez leaves its entries at
// any offset, amd64 and arm64 load from there, and a task aligns each range that it reads.
func native(data []byte, size int, bigEndian bool) ([]byte, error) {
	if size == 1 || !bigEndian {
		return data, nil
	}
	copied, err := allocateBytes(len(data))
	if err != nil {
		return nil, err
	}
	const shareSize = 4 << 20
	return copied, Parallel((len(data)+shareSize-1)/shareSize, func(i int) error {
		share := copied[i*shareSize : min((i+1)*shareSize, len(data))]
		copy(share, data[i*shareSize:])
		for at := 0; at+size <= len(share); at += size {
			slices.Reverse(share[at : at+size])
		}
		return nil
	})
}

// FromSlice views row-major values as an array, without copying them.
func FromSlice[T array.Element](name string, values []T, shape ...int) *Array {
	data := raw.Bytes(values)
	a, err := newArray(layout{stored: TypeOf[T](), shape: shape}, len(data), inPlace(data))
	if err != nil || a.Len() != len(values) {
		a = unreadable(fmt.Errorf("%d values do not fill the shape %s", len(values), FormatShape(shape)))
	}
	a.setName(name)
	return a
}

func unreadable(err error) *Array { return &Array{Err: err} }

func (a *Array) setName(name string) {
	if a.Name = name; a.Err != nil {
		a.Err = fmt.Errorf("%s: %w", name, a.Err)
	}
}

// restride makes a the given view of its own elements, which must all lie inside it.
func (a *Array) restride(offset int, shape, strides []int) error {
	if _, err := byteSize(shape, a.stored.size()); err != nil {
		return err
	}
	if len(strides) != len(shape) || offset < 0 || slices.ContainsFunc(strides, func(step int) bool { return step < 0 }) {
		return errors.New("its strides do not fit its shape")
	}
	last := float64(offset)
	for i, n := range shape {
		last += float64(n-1) * float64(strides[i])
	}
	if last >= float64(a.Len()) && !slices.Contains(shape, 0) {
		return fmt.Errorf("it is cut short: %s reaches past the %d values stored", FormatShape(shape), a.Len())
	}
	a.offset, a.Shape, a.strides = offset, shape, strides
	return nil
}

// Len returns the number of elements.
func (a *Array) Len() int {
	n := 1
	for _, length := range a.Shape {
		n *= length
	}
	return n
}

// LabelsOf returns the names along an axis, or nil.
func (a *Array) LabelsOf(axis int) []string {
	if a.Labels == nil {
		return nil
	}
	return a.Labels[axis]
}

// Permute returns the view whose i-th axis is a's axes[i]. An axis that is left out is held at its first index.
func (a *Array) Permute(axes ...int) *Array {
	v := *a
	v.Shape, v.strides, v.Labels = make([]int, len(axes)), make([]int, len(axes)), make([][]string, len(axes))
	for i, axis := range axes {
		v.Shape[i], v.strides[i], v.Labels[i] = a.Shape[axis], a.strides[axis], a.LabelsOf(axis)
	}
	return &v
}

// Transpose returns the view with the axes reversed.
func (a *Array) Transpose() *Array {
	axes := a.axesWhere(func(int) bool { return true })
	slices.Reverse(axes)
	return a.Permute(axes...)
}

// Squeeze returns the view without the axes of length 1.
func (a *Array) Squeeze() *Array {
	return a.Permute(a.axesWhere(func(axis int) bool { return a.Shape[axis] != 1 })...)
}

// Slice returns the view of the indices [from, to) along an axis.
func (a *Array) Slice(axis, from, to int) *Array {
	v := a.Permute(a.axesWhere(func(int) bool { return true })...)
	v.offset, v.Shape[axis] = v.offset+from*v.strides[axis], to-from
	if v.Labels[axis] != nil {
		v.Labels[axis] = v.Labels[axis][from:to]
	}
	return v
}

// Index returns the view at one index along an axis, without that axis.
func (a *Array) Index(axis, index int) *Array {
	return a.Slice(axis, index, index+1).Permute(a.axesWhere(func(other int) bool { return other != axis })...)
}

func (a *Array) axesWhere(keep func(axis int) bool) []int {
	var axes []int
	for axis := range a.Shape {
		if keep(axis) {
			axes = append(axes, axis)
		}
	}
	return axes
}

// IsSquare reports whether a is a square matrix.
func (a *Array) IsSquare() bool { return len(a.Shape) == 2 && a.Shape[0] == a.Shape[1] }

// RowMajor reports whether the elements lie in row-major order with no holes.
func (a *Array) RowMajor() bool {
	for axis, step := range denseStrides(a.Shape, false) {
		if a.Shape[axis] > 1 && a.strides[axis] != step {
			return false
		}
	}
	return true
}

// FormatShape writes a shape as "355 x 94".
func FormatShape(shape []int) string {
	if len(shape) == 0 {
		return "scalar"
	}
	words := make([]string, len(shape))
	for i, n := range shape {
		words[i] = strconv.Itoa(n)
	}
	return strings.Join(words, " x ")
}
