package input

import (
	"fmt"
	"slices"

	"github.com/connectome/connectome/internal/arrayio"
)

// Values are computed on as float32 if that holds their type exactly, and as float64 otherwise.
type float interface{ float32 | float64 }

func fitFloat32(arrays ...*arrayio.Array) bool {
	return !slices.ContainsFunc(arrays, func(a *arrayio.Array) bool { return !a.Type.FitsFloat32() })
}

// fill returns a new matrix that write has filled.
func fill[T float](name string, rows, columns int, write func([]T) error) (*arrayio.Array, error) {
	values, err := arrayio.Allocate[T](rows * columns)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return arrayio.FromSlice(name, values, rows, columns), write(values)
}

// reshape returns a's elements as a row-major matrix of floats, in place if they lie so.
func reshape(a *arrayio.Array, rows, columns int) (*arrayio.Array, error) {
	if fitFloat32(a) {
		values, err := arrayio.Values[float32](a)
		return arrayio.FromSlice(a.Name, values, rows, columns), err
	}
	values, err := arrayio.Values[float64](a)
	return arrayio.FromSlice(a.Name, values, rows, columns), err
}

// join puts matrices end to end along an axis.
func join(name string, parts []*arrayio.Array, axis int) (*arrayio.Array, error) {
	switch {
	case len(parts) == 1:
		return parts[0], nil
	case fitFloat32(parts...):
		return joinAs[float32](name, parts, axis)
	default:
		return joinAs[float64](name, parts, axis)
	}
}

func joinAs[T float](name string, parts []*arrayio.Array, axis int) (*arrayio.Array, error) {
	shape, starts := slices.Clone(parts[0].Shape), make([]int, len(parts))
	shape[axis] = 0
	for i, part := range parts {
		starts[i], shape[axis] = shape[axis], shape[axis]+part.Shape[axis]
	}
	step := [...]int{shape[1], 1}[axis]
	return fill(name, shape[0], shape[1], func(values []T) error {
		return arrayio.Parallel(len(parts), func(i int) error { return arrayio.Copy(values[starts[i]*step:], shape[1], parts[i]) })
	})
}

// take returns the matrix of the given rows and columns, in their order. Nil stands for all.
// If only one triangle is filled, it stands for both.
func take(a *arrayio.Array, rows, columns []int, filled triangles) (*arrayio.Array, error) {
	if fitFloat32(a) {
		return takeAs[float32](a, rows, columns, filled)
	}
	return takeAs[float64](a, rows, columns, filled)
}

func takeAs[T float](a *arrayio.Array, rows, columns []int, filled triangles) (*arrayio.Array, error) {
	from, err := arrayio.Values[T](a)
	if err != nil {
		return nil, err
	}
	if rows == nil {
		rows = indices(a.Shape[0])
	}
	pitch, width := a.Shape[1], a.Shape[1]
	if columns != nil {
		width = len(columns)
	}
	return fill(a.Name, len(rows), width, func(values []T) error {
		for at, i := range rows {
			out := values[at*width:][:width]
			if columns == nil {
				copy(out, from[i*pitch:])
			}
			for k, j := range columns {
				if filled.has(i, j) {
					out[k] = from[i*pitch+j]
				} else {
					out[k] = from[j*pitch+i]
				}
			}
		}
		return nil
	})
}

func indices(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}

// average returns the means over a's last axes. Its first sampleAxes make the rows, and the next ones the columns.
func average(a *arrayio.Array, sampleAxes, rows, columns int) (*arrayio.Array, error) {
	if a.Type.IsFloat() && fitFloat32(a) {
		return averageAs[float32](a, sampleAxes, rows, columns)
	}
	return averageAs[float64](a, sampleAxes, rows, columns)
}

// averageAs converts one sample at a time, so that feature maps larger than memory can be averaged.
func averageAs[T float](a *arrayio.Array, sampleAxes, rows, columns int) (*arrayio.Array, error) {
	return fill(a.Name, rows, columns, func(means []T) error {
		return arrayio.Parallel(rows, func(row int) error {
			sample := a
			for axis, rest := sampleAxes-1, row; axis >= 0; axis-- {
				sample, rest = sample.Index(axis, rest%a.Shape[axis]), rest/a.Shape[axis]
			}
			values, err := arrayio.Values[T](sample)
			if err != nil {
				return err
			}
			count := len(values) / columns
			for column := range columns {
				sum := 0.0
				for _, x := range values[column*count:][:count] {
					sum += float64(x)
				}
				means[row*columns+column] = T(sum / float64(count))
			}
			return nil
		})
	})
}
