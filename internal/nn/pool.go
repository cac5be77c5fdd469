package nn

import "github.com/connectome/connectome/internal/kernel"

// pool takes each channel's maximum over squares of 2x2 pixels. An odd last line or column is left out.
type pool struct {
	in, out  Shape
	x, y, dx matrix
}

func (p *plan) addPool() {
	l := &pool{in: p.shape, out: Shape{p.shape.Channels, p.shape.Height / 2, p.shape.Width / 2}}
	p.shape = l.out
	p.add(l, nil, "nn.MaxPool2d(2)")
}

// squares yields each row of y, with where the top of its square starts in x.
func (l *pool) squares(yield func(row, top int) bool) {
	for line := range l.y.Rows / l.out.Width {
		top := (line/l.out.Height*l.in.Height + 2*(line%l.out.Height)) * l.in.Width
		for column := range l.out.Width {
			if !yield(line*l.out.Width+column, (top+2*column)*l.in.Channels) {
				return
			}
		}
	}
}

func (l *pool) forward(x matrix, _ *pass) matrix {
	l.x = x
	reshape(&l.y, x.Rows/(l.in.Height*l.in.Width)*l.out.Height*l.out.Width, x.Cols)
	down := l.in.Width * x.Cols
	for row, top := range l.squares {
		kernel.MaxPool(l.y.Row(row), x.Data[top:], x.Data[top+down:])
	}
	return l.y
}

func (l *pool) backward(dy matrix, _ *pass) matrix {
	x, dx, down := l.x.Data, reshape(&l.dx, l.x.Rows, l.x.Cols).Data, l.in.Width*l.x.Cols
	if l.in.Height%2 == 1 || l.in.Width%2 == 1 {
		clear(dx)
	}
	for row, top := range l.squares {
		kernel.MaxPoolBackward(dx[top:], dx[top+down:], x[top:], x[top+down:], l.y.Row(row), dy.Row(row))
	}
	return l.dx
}

// flatten gives each image one row, in PyTorch's order: channel after channel.
type flatten struct {
	pixels, channels int
	y, dx            matrix
}

func (p *plan) addFlatten() {
	p.add(&flatten{pixels: p.shape.Height * p.shape.Width, channels: p.shape.Channels}, nil, "nn.Flatten()")
}

func (f *flatten) forward(x matrix, _ *pass) matrix {
	transposeEach(reshape(&f.y, x.Rows/f.pixels, f.pixels*f.channels).Data, x.Data, f.pixels, f.channels)
	return f.y
}

func (f *flatten) backward(dy matrix, _ *pass) matrix {
	transposeEach(reshape(&f.dx, dy.Rows*f.pixels, f.channels).Data, dy.Data, f.channels, f.pixels)
	return f.dx
}

// transposeEach transposes each of the matrices of a shape that src holds.
func transposeEach(dst, src []float32, rows, cols int) {
	for start := 0; start < len(src); start += rows * cols {
		kernel.Copy(kernel.MatrixOf(dst[start:], cols, rows), kernel.MatrixOf(src[start:], rows, cols).T())
	}
}
