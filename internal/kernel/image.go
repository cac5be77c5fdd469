package kernel

import "github.com/connectome/connectome/internal/kernel/winograd"

//go:generate go run ./gen -family image -out image_amd64.s -stubs image_stubs_amd64.go -pkg kernel

// The steps of a winogradKernel are in bytes.
type winogradKernel func(n int, dst, src *float32, dstDown, dstAcross, srcDown, srcAcross int)

type imageKernels struct {
	transforms      [winograd.Transforms]winogradKernel
	maxPool         func(n int, y, top, bottom *float32)
	maxPoolBackward func(n int, dTop, dBottom, top, bottom, y, dy *float32)
}

// Grid is a view of cells of several values, such as pixels of channels. Cell (i, j) starts at Data[i*Down + j*Across].
type Grid struct {
	Data         []float32
	Down, Across int
}

// From returns the grid whose first cell is (i, j).
func (g Grid) From(i, j int) Grid {
	g.Data = g.Data[i*g.Down+j*g.Across:]
	return g
}

// square returns the address of a square of cells of n values, which must be there.
func (g Grid) square(side, n int) *float32 { return firstOf(g.Data, (side-1)*(g.Down+g.Across)+n) }

// Winograd transforms the first cells of src into those of dst, for each of the n values of a cell.
func Winograd(t winograd.Transform, dst, src Grid, n int) {
	rows, cols := t.Dims()
	if k := imageAt[level]; k != nil {
		k.transforms[t](n, dst.square(rows, n), src.square(cols, n), 4*dst.Down, 4*dst.Across, 4*src.Down, 4*src.Across)
		return
	}
	const most = 32
	for first := 0; first < n; first += most {
		count := min(most, n-first)
		for i := range rows {
			var halfway [winograd.Patch][most]float32
			for j := range cols {
				for k := range cols {
					addMultiple(halfway[j][:count], t.At(i, k), src.From(k, j).Data[first:])
				}
			}
			for j := range rows {
				cell := dst.From(i, j).Data[first:][:count]
				if !t.Adds() {
					clear(cell)
				}
				for k := range cols {
					addMultiple(cell, t.At(j, k), halfway[k][:])
				}
			}
		}
	}
}

func addMultiple(sums []float32, factor float32, x []float32) {
	if factor == 0 {
		return
	}
	for i, v := range x[:len(sums)] {
		sums[i] += factor * v
	}
}

// MaxPool sets each channel of the pixel y to its greatest value among two pixels at top and two at bottom.
func MaxPool(y, top, bottom []float32) {
	n := len(y)
	if k := imageAt[level]; k != nil {
		k.maxPool(n, firstOf(y, n), firstOf(top, 2*n), firstOf(bottom, 2*n))
		return
	}
	for j := range y {
		y[j] = max(top[j], top[n+j], bottom[j], bottom[n+j])
	}
}

// MaxPoolBackward hands the gradient dy to the first pixel that holds the maximum y, and zero to the other three.
func MaxPoolBackward(dTop, dBottom, top, bottom, y, dy []float32) {
	n := len(y)
	if k := imageAt[level]; k != nil {
		k.maxPoolBackward(n, firstOf(dTop, 2*n), firstOf(dBottom, 2*n), firstOf(top, 2*n), firstOf(bottom, 2*n), firstOf(y, n), firstOf(dy, n))
		return
	}
	for j, greatest := range y {
		unclaimed := dy[j]
		claim := func(x float32) (claimed float32) {
			if !(x < greatest) {
				claimed, unclaimed = unclaimed, 0
			}
			return claimed
		}
		dTop[j], dTop[n+j], dBottom[j], dBottom[n+j] = claim(top[j]), claim(top[n+j]), claim(bottom[j]), claim(bottom[n+j])
	}
}
