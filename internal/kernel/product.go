package kernel

import (
	"sync"
)

//go:generate go run ./gen -family product -out product_amd64.s -stubs product_stubs_amd64.go -pkg kernel
//go:generate go run ./gen/neon

// Multiply sets c to the product of a and b. Any of them may be transposed; c overlaps neither of the others.
//
// An element's terms are cut into the fewest equal runs of at most 256. Each run is summed in order from zero, and the
// runs are added to c in order. So the element's bits depend on its row of a and its column of b, and on nothing else:
// neither on layout, nor on how a caller tiles c.
func Multiply[E Float](c, a, b Matrix[E]) { multiply(&c, &a, &b, false, false) }

// MultiplyAdd adds the product of a and b to c, in the order that [Multiply] describes.
func MultiplyAdd[E Float](c, a, b Matrix[E]) { multiply(&c, &a, &b, true, false) }

// MultiplyUpper is [Multiply] on and above the diagonal of c, which is not transposed. Below, it leaves any values.
func MultiplyUpper[E Float](c, a, b Matrix[E]) { multiply(&c, &a, &b, false, !c.Transposed) }

// MultiplyAddUpper is likewise [MultiplyAdd].
func MultiplyAddUpper[E Float](c, a, b Matrix[E]) { multiply(&c, &a, &b, true, !c.Transposed) }

// Run returns the length of the runs of that many terms. Adding their products one by one gives the bits of the whole.
func Run(terms int) int { return evenly(terms, runLength) }

const (
	runLength = 256
	tileRows  = 6
	// squareBytes is the side of the squares that assembly transposes.
	squareBytes = 32

	// A block of a stays in the second-level cache while the panels of a block of b, from the third, pass over it.
	blockRowBytes = 960
	blockColBytes = 16 << 10
)

// A tileKernel computes count tiles of c, one below the other, from depth terms each. Steps are in bytes.
// Only the kernels for a part of a vector read cols.
type tileKernel func(c, a, b *byte, cDown, aDown, aAcross, bDown, depth, count, cols int, add bool)

// productKernels is the assembly of one level and precision.
type productKernels struct {
	lanes int
	// tiles[v][r-1] has r rows of v vectors; tiles[0] has a part of one vector. It and transpose may be missing.
	tiles     [][tileRows]tileKernel
	transpose func(dst, src *byte, dstStride, srcStride, squares int)
}

// productFor returns nil where there is no assembly.
func productFor[E Float]() *productKernels { return productAt[level][sizeOf[E]()/8] }

// packing holds the compact copies of the current blocks.
type packing[E Float] struct{ a, b []E }

var packings = [2]sync.Pool{
	{New: func() any { return new(packing[float32]) }},
	{New: func() any { return new(packing[float64]) }},
}

func multiply[E Float](c, a, b *Matrix[E], add, upper bool) {
	if c.Rows != a.Rows || c.Cols != b.Cols || a.Cols != b.Rows {
		panic("kernel: product of mismatched shapes")
	}
	c.check()
	a.check()
	b.check()
	if c.Transposed {
		*c, *a, *b = c.T(), b.T(), a.T()
	}
	m, n, depth := c.Rows, c.Cols, a.Cols
	if m == 0 || n == 0 {
		return
	}
	if depth == 0 {
		for i := 0; i < m && !add; i++ {
			clear(c.Row(i))
		}
		return
	}

	size := sizeOf[E]()
	panel := 64
	if k := productFor[E](); k != nil {
		panel = k.lanes * (len(k.tiles) - 1)
	}
	// A copy pays when it is read often, and the original's far-apart rows would collide in the caches.
	packA := a.Stride*size > 1024 && (n*size > 1024 || a.Transposed && depth > 64)
	packB := b.Transposed || b.Stride*size > 512 && m > 64
	var packed *packing[E]
	if packA || packB {
		packed = packings[size/8].Get().(*packing[E])
		defer packings[size/8].Put(packed)
	}

	run, blockRows, blockCols := evenly(depth, runLength), evenly(m, blockRowBytes/size), blockColBytes/size
	for left := 0; left < n; left += blockCols {
		right := min(left+blockCols, n)
		for first := 0; first < depth; first += run {
			last := min(first+run, depth)
			for top := 0; top < m && (!upper || top < right); top += blockRows {
				bottom := min(top+blockRows, m)
				block := a.Slice(top, bottom, first, last)
				if packA {
					block = packed.copyOfA(block)
				}
				for j := left; j < right; j += panel {
					end := min(j+panel, right)
					if upper && end <= top {
						continue
					}
					columns := b.Slice(first, last, j, end)
					if packB {
						packed.b = Resize(packed.b, run*(right-left+panel))
						copied := Matrix[E]{Data: packed.b[(j-left)*run:], Rows: last - first, Cols: end - j, Stride: panel}
						if top == 0 {
							Copy(copied, columns)
						}
						columns = copied
					}
					target := c.Slice(top, bottom, j, end)
					if upper {
						target.Rows = min(bottom, end) - top
					}
					multiplyPanel(&target, &block, &columns, add || first > 0)
				}
			}
		}
	}
}

// evenly returns the length of the fewest equal parts of n, the last perhaps shorter, that are no longer than limit.
func evenly(n, limit int) int {
	if n <= limit {
		return n
	}
	parts := (n + limit - 1) / limit
	return (n + parts - 1) / parts
}

func (p *packing[E]) copyOfA(block Matrix[E]) Matrix[E] {
	// One more cache line keeps the rows out of each other's sets.
	stride := runLength + cacheLine/sizeOf[E]()
	p.a = Resize(p.a, block.Rows*stride)
	copied := Matrix[E]{Data: p.a, Rows: block.Rows, Cols: block.Cols, Stride: stride}
	Copy(copied, block)
	return copied
}

// multiplyPanel multiplies one run, for no more columns than the widest tile has. Only a may be transposed,
// and its rows beyond those of c are ignored.
func multiplyPanel[E Float](c, a, b *Matrix[E], add bool) {
	k := productFor[E]()
	if k == nil {
		multiplyPortable(c, a, b, add)
		return
	}
	size := sizeOf[E]()
	down, across := a.steps()
	// Tiles of nearly equal height, since a very low one cannot keep the processor busy.
	count := (c.Rows + tileRows - 1) / tileRows
	height, taller := c.Rows/count, c.Rows%count
	sweep := func(tiles *[tileRows]tileKernel, j int) {
		if taller > 0 {
			tiles[height](c.at(0, j), a.at(0, 0), b.at(0, j), c.Stride*size, down*size, across*size, b.Stride*size, a.Cols, taller, c.Cols-j, add)
		}
		i := taller * (height + 1)
		tiles[height-1](c.at(i, j), a.at(i, 0), b.at(0, j), c.Stride*size, down*size, across*size, b.Stride*size, a.Cols, count-taller, c.Cols-j, add)
	}
	vectors := c.Cols / k.lanes
	if vectors > 0 {
		sweep(&k.tiles[vectors], 0)
	}
	switch whole := vectors * k.lanes; {
	case whole == c.Cols:
	case k.tiles[0][0] != nil:
		sweep(&k.tiles[0], whole)
	default:
		cRest, bRest := c.Slice(0, c.Rows, whole, c.Cols), b.Slice(0, b.Rows, whole, c.Cols)
		multiplyPortable(&cRest, a, &bRest, add)
	}
}

func multiplyPortable[E Float](c, a, b *Matrix[E], add bool) {
	down, across := a.steps()
	for i := range c.Rows {
		var buffer [64]E
		sums := buffer[:c.Cols]
		for p := range a.Cols {
			factor := a.Data[i*down+p*across]
			for j, v := range b.Data[p*b.Stride:][:len(sums)] {
				sums[j] += factor * v
			}
		}
		row := c.Row(i)
		for j, sum := range sums {
			if add {
				sum += row[j]
			}
			row[j] = sum
		}
	}
}
