package kernel

import "unsafe"

// Matrix is a view of Rows x Cols elements. Element (i, j) is Data[i*Stride+j], or Data[j*Stride+i] if Transposed.
type Matrix[E Float] struct {
	Data               []E
	Rows, Cols, Stride int
	Transposed         bool
}

// MatrixOf views the start of data as a matrix whose rows follow each other.
func MatrixOf[E Float](data []E, rows, cols int) Matrix[E] {
	return Matrix[E]{Data: data[: rows*cols : len(data)], Rows: rows, Cols: cols, Stride: cols}
}

// T returns the transpose, which shares m's elements.
func (m Matrix[E]) T() Matrix[E] {
	return Matrix[E]{m.Data, m.Cols, m.Rows, m.Stride, !m.Transposed}
}

// Slice returns rows [top, bottom) and columns [left, right), which share m's elements.
func (m Matrix[E]) Slice(top, bottom, left, right int) Matrix[E] {
	if top < 0 || top > bottom || bottom > m.Rows || left < 0 || left > right || right > m.Cols {
		panic("kernel: slice outside the matrix")
	}
	down, across := m.steps()
	return Matrix[E]{m.Data[min(top*down+left*across, len(m.Data)):], bottom - top, right - left, m.Stride, m.Transposed}
}

// Row returns row i of a matrix that is not transposed.
func (m Matrix[E]) Row(i int) []E {
	if m.Transposed {
		panic("kernel: row of a transposed matrix")
	}
	return m.Data[i*m.Stride:][:m.Cols]
}

// steps returns the distances between neighbours in a column and in a row.
func (m *Matrix[E]) steps() (down, across int) {
	if m.Transposed {
		return 1, m.Stride
	}
	return m.Stride, 1
}

// check panics unless every element lies inside Data, which assembly takes on trust.
func (m *Matrix[E]) check() {
	down, across := m.steps()
	if m.Rows < 0 || m.Cols < 0 || m.Stride < 0 || m.Rows > 0 && m.Cols > 0 && (m.Rows-1)*down+(m.Cols-1)*across >= len(m.Data) {
		panic("kernel: matrix larger than its data")
	}
}

// at returns the address of element (i, j).
func (m *Matrix[E]) at(i, j int) *byte {
	down, across := m.steps()
	return (*byte)(unsafe.Pointer(&m.Data[i*down+j*across]))
}

// Copy sets dst to src. They have one shape, and do not overlap. Copy(dst, src.T()) transposes.
func Copy[E Float](dst, src Matrix[E]) {
	if dst.Rows != src.Rows || dst.Cols != src.Cols {
		panic("kernel: copy between different shapes")
	}
	dst.check()
	src.check()
	if dst.Transposed {
		dst, src = dst.T(), src.T()
	}
	if dst.Cols == 0 {
		return
	}
	if !src.Transposed {
		for i := range dst.Rows {
			copy(dst.Data[i*dst.Stride:][:dst.Cols], src.Data[i*src.Stride:])
		}
		return
	}

	// Assembly takes the whole squares, a strip of src's memory at a time.
	var rows, cols int
	if k := productFor[E](); k != nil && k.transpose != nil {
		size := sizeOf[E]()
		side := squareBytes / size
		rows, cols = dst.Rows/side*side, dst.Cols/side*side
		for j := 0; j < cols && rows > 0; j += side {
			k.transpose(dst.at(0, j), src.at(0, j), dst.Stride*size, src.Stride*size, rows/side)
		}
	}
	for i := range dst.Rows {
		first := cols
		if i >= rows {
			first = 0
		}
		for j := first; j < dst.Cols; j++ {
			dst.Data[i*dst.Stride+j] = src.Data[j*src.Stride+i]
		}
	}
}
