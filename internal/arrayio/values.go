package arrayio

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/connectome/connectome/internal/array"
)

// Values returns a's elements in row-major order. They must not be changed, and may be the mapped file itself.
// An integer T refuses values that it cannot hold.
func Values[T array.Element](a *Array) ([]T, error) {
	data, err := a.bytes()
	if err != nil || a.Len() == 0 {
		return nil, err
	}
	if a.stored == TypeOf[T]() && a.RowMajor() {
		return view[T](data)[:a.Len():a.Len()], nil
	}
	values, err := Allocate[T](a.Len())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", a.Name, err)
	}
	pitch := 1
	if len(a.Shape) > 0 {
		pitch = a.Shape[len(a.Shape)-1]
	}
	if err := Copy(values, pitch, a); err != nil {
		return nil, err
	}
	if !TypeOf[T]().IsFloat() && a.stored != TypeOf[T]() {
		exact, err := Values[float64](a)
		if err != nil {
			return nil, err
		}
		for i, x := range exact {
			if float64(values[i]) != x {
				return nil, fmt.Errorf("%s: value %d is %v, which is not a whole number of type %s", a.Name, i+1, x, TypeOf[T]())
			}
		}
	}
	return values, nil
}

// bytes returns the stored elements from the view's first one on.
func (a *Array) bytes() ([]byte, error) {
	switch {
	case a.Err != nil:
		return nil, a.Err
	case a.Type == Text:
		return nil, fmt.Errorf("%s holds text, not numbers", a.Name)
	case a.Len() == 0:
		return nil, nil
	}
	data, err := a.data()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", a.Name, err)
	}
	return data[a.offset*a.stored.size():], nil
}

// Copy writes a's rows (the runs along its last axis) to dst, starting them pitch elements apart.
func Copy[T array.Element](dst []T, pitch int, a *Array) error {
	data, err := a.bytes()
	if err != nil || a.Len() == 0 {
		return err
	}
	shape, strides := a.Shape, a.strides
	for len(shape) < 2 {
		shape, strides = append([]int{1}, shape...), append([]int{0}, strides...)
	}
	last, size := len(shape)-1, a.stored.size()
	rows, columns, rowStep, step := shape[last-1], shape[last], strides[last-1], strides[last]
	// Walking a strided row touches one cache line for each element, so the next rows use those lines before they go.
	band := columns
	if step > rowStep && rows > 1 {
		band = 128
	}
	// A share is whole rows of one plane, about a megabyte of them.
	shareRows := max(64, 1<<18/columns)
	shares := (rows + shareRows - 1) / shareRows
	return Parallel(a.Len()/(rows*columns)*shares, func(share int) error {
		plane, top := share/shares, share%shares*shareRows
		start := offsetOf(plane, shape[:last-1], strides)
		for from := 0; from < columns; from += band {
			for row := top; row < min(top+shareRows, rows); row++ {
				out := dst[(plane*rows+row)*pitch+from:][:min(band, columns-from)]
				convert(out, data[(start+row*rowStep+from*step)*size:], a.stored, step)
			}
		}
		return nil
	})
}

// offsetOf returns where the element with a row-major index lies.
func offsetOf(index int, shape, strides []int) int {
	offset := 0
	for axis, n := range slices.Backward(shape) {
		offset += index % n * strides[axis]
		index /= n
	}
	return offset
}

// Strings returns a's elements as text, in row-major order: 3 and 3.0 are both "3".
func (a *Array) Strings() ([]string, error) {
	if a.Err != nil {
		return nil, a.Err
	}
	if err := Reserve(a.Len() * 32); err != nil {
		return nil, fmt.Errorf("%s: %w", a.Name, err)
	}
	words := make([]string, a.Len())
	if a.Type == Text {
		texts, err := a.texts()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", a.Name, err)
		}
		for i := range words {
			words[i] = texts[a.offset+offsetOf(i, a.Shape, a.strides)]
		}
		return words, nil
	}
	values, err := Values[float64](a)
	bits := 64
	if a.Type.FitsFloat32() {
		bits = 32
	}
	for i, x := range values {
		words[i] = strconv.FormatFloat(x, 'f', -1, bits)
	}
	return words, err
}
