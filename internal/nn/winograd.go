package nn

import (
	"github.com/connectome/connectome/internal/kernel"
	"github.com/connectome/connectome/internal/kernel/winograd"
)

// points is the number of cells in a transformed tile.
const points = winograd.Patch * winograd.Patch

// winogradConvolution cuts images into tiles. Once tiles and filters are transformed, the convolution is one matrix
// product for each point: tiles x input channels, times input channels x outputs.
type winogradConvolution struct {
	*convolution
	tilesDown, tilesAcross int
	// group is the number of images whose tiles share a product.
	group int

	filters, turnedFilters, dFilters stack
	patches, products                stack
	// Patches overlap, and reach beyond the image.
	padded, dPadded canvas
	// Tiles reach beyond an image whose sides are no multiples of theirs.
	tiled, dTiled canvas
	dx            matrix
}

func newWinogradConvolution(c *convolution) *winogradConvolution {
	w := &winogradConvolution{convolution: c}
	w.tilesDown, w.tilesAcross = (c.in.Height+winograd.Tile-1)/winograd.Tile, (c.in.Width+winograd.Tile-1)/winograd.Tile
	// More channels make the filters dearer to fetch, so more tiles should share them.
	w.group = max(1, 2*c.outputs/w.tiles())
	height, width := w.tilesDown*winograd.Tile, w.tilesAcross*winograd.Tile
	w.padded = canvas{image: c.in, height: height + 2, width: width + 2, margin: 1}
	w.tiled = canvas{image: Shape{c.outputs, c.in.Height, c.in.Width}, height: height, width: width}
	w.dPadded, w.dTiled = w.padded, w.tiled
	return w
}

func (w *winogradConvolution) tiles() int { return w.tilesDown * w.tilesAcross }

// scratch bounds the number of values in the stacks and canvases.
func (w *winogradConvolution) scratch() float64 {
	inputs, outputs := float64(w.in.Channels), float64(w.outputs)
	return points * (3*inputs*outputs + float64(w.tiles()*(w.group+2))*(inputs+outputs))
}

// eachTile transforms between each tile of an image and its row in a stack, where the image is the given one of a group.
func (w *winogradConvolution) eachTile(t winograd.Transform, image kernel.Grid, s *stack, member int) {
	for tile := range w.tiles() {
		src, dst := image.From(tile/w.tilesAcross*winograd.Tile, tile%w.tilesAcross*winograd.Tile), s.grid(member*w.tiles()+tile)
		if t == winograd.Output || t == winograd.InputAdjoint {
			src, dst = dst, src
		}
		kernel.Winograd(t, dst, src, s.cols)
	}
}

// transformPatches readies both stacks for a group of images, and fills that of the input.
func (w *winogradConvolution) transformPatches(start, count int) {
	w.patches.reshape(count*w.tiles(), w.in.Channels)
	w.products.reshape(count*w.tiles(), w.outputs)
	for i := range count {
		w.eachTile(winograd.Input, w.padded.paint(w.image(w.x, start+i).Data), &w.patches, i)
	}
}

func (w *winogradConvolution) transformFilters(training bool) {
	inputs := w.in.Channels
	w.filters.reshape(inputs, w.outputs)
	kernel.Winograd(winograd.Filter, w.filters.grid(0), w.filterGrid(w.weight.values), inputs*w.outputs)
	if !training {
		return
	}
	w.turnedFilters.reshape(w.outputs, inputs)
	for point := range points {
		kernel.Copy(w.turnedFilters.matrix(point), w.filters.matrix(point).T())
	}
	w.dFilters.reshape(inputs, w.outputs)
	clear(w.dFilters.data)
}

func (w *winogradConvolution) filterGrid(values []float32) kernel.Grid {
	cell := w.in.Channels * w.outputs
	return kernel.Grid{Data: values, Down: 3 * cell, Across: cell}
}

func (w *winogradConvolution) forward(x matrix, p *pass) matrix {
	if p.first {
		w.transformFilters(p.training)
	}
	w.x = x
	reshape(&w.y, x.Rows, w.outputs)
	for start, images := 0, x.Rows/w.pixels(); start < images; start += w.group {
		count := min(w.group, images-start)
		w.transformPatches(start, count)
		for point := range points {
			kernel.Multiply(w.products.matrix(point), w.patches.matrix(point), w.filters.matrix(point))
		}
		for i := range count {
			y := w.image(w.y, start+i).Data
			w.eachTile(winograd.Output, w.tiled.grid(y), &w.products, i)
			w.tiled.crop(y)
			kernel.Activate(y, w.bias.values, w.slope)
		}
	}
	return w.y
}

func (w *winogradConvolution) backward(dy matrix, p *pass) matrix {
	reshape(&w.dx, dy.Rows, w.in.Channels)
	for start, images := 0, dy.Rows/w.pixels(); start < images; start += w.group {
		count := min(w.group, images-start)
		// Transforming the input again is faster than fetching it, 2.25 times as large, from memory.
		w.transformPatches(start, count)
		for i := range count {
			d := w.image(dy, start+i).Data
			kernel.ActivateBackward(d, w.image(w.y, start+i).Data, w.bias.gradient, w.slope)
			w.eachTile(winograd.OutputAdjoint, w.dTiled.paint(d), &w.products, i)
		}
		for point := range points {
			patches, dProducts := w.patches.matrix(point), w.products.matrix(point)
			kernel.MultiplyAdd(w.dFilters.matrix(point), patches.T(), dProducts)
			kernel.Multiply(patches, dProducts, w.turnedFilters.matrix(point))
		}
		for i := range count {
			dx := w.image(w.dx, start+i).Data
			sums := w.dPadded.grid(dx)
			clear(sums.Data)
			w.eachTile(winograd.InputAdjoint, sums, &w.patches, i)
			w.dPadded.crop(dx)
		}
	}
	if p.last {
		kernel.Winograd(winograd.FilterAdjoint, w.filterGrid(w.weight.gradient), w.dFilters.grid(0), w.in.Channels*w.outputs)
	}
	return w.dx
}

// A stack holds a matrix for each point.
type stack struct {
	data               []float32
	rows, cols, stride int
}

func (s *stack) reshape(rows, cols int) {
	s.rows, s.cols, s.stride = rows, cols, rows*cols+cacheLineValues
	s.data = kernel.Resize(s.data, points*s.stride)
}

func (s *stack) matrix(point int) matrix {
	return kernel.MatrixOf(s.data[point*s.stride:], s.rows, s.cols)
}

// grid returns the points as cells, each starting at a row of its matrix.
func (s *stack) grid(row int) kernel.Grid {
	return kernel.Grid{Data: s.data[row*s.cols:], Down: winograd.Patch * s.stride, Across: s.stride}
}

// A canvas is room for one image with a border, which starts as zeros. Without a border, the image itself serves.
type canvas struct {
	image Shape
	// The margin is the border at the top and left.
	height, width, margin int
	data                  []float32
}

func (c *canvas) bordered() bool { return c.height != c.image.Height || c.width != c.image.Width }

// grid returns the canvas's pixels, as they are.
func (c *canvas) grid(image []float32) kernel.Grid {
	if c.bordered() {
		c.data = kernel.Resize(c.data, c.height*c.width*c.image.Channels)
		image = c.data
	}
	return kernel.Grid{Data: image, Down: c.width * c.image.Channels, Across: c.image.Channels}
}

// paint returns the canvas's pixels, after copying the image in.
func (c *canvas) paint(image []float32) kernel.Grid {
	grid := c.grid(image)
	if c.bordered() {
		kernel.Copy(c.lines(image))
	}
	return grid
}

// crop copies the image out.
func (c *canvas) crop(image []float32) {
	if c.bordered() {
		inside, outside := c.lines(image)
		kernel.Copy(outside, inside)
	}
}

// lines returns the image's place on the canvas, and the image, with a row for each line.
func (c *canvas) lines(image []float32) (inside, outside matrix) {
	channels := c.image.Channels
	inside = kernel.MatrixOf(c.data, c.height, c.width*channels).
		Slice(c.margin, c.margin+c.image.Height, c.margin*channels, (c.margin+c.image.Width)*channels)
	return inside, kernel.MatrixOf(image, inside.Rows, inside.Cols)
}
