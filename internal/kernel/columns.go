package kernel

import (
	"math"
	"math/bits"
	"unsafe"
)

//go:generate go run ./gen -family columns -out columns_amd64.s -stubs columns_stubs_amd64.go -pkg kernel

// Octet is one row of eight columns. Batcher's bitonic network orders all eight at once, and never shuffles a vector.
type Octet = [8]float64

// Columns is room to order the columns of some rows. None may hold NaN.
type Columns struct {
	// Rows is the caller's to fill, and to read once it is ordered.
	Rows []Octet
	// padded extends Rows with infinities, to a power of two.
	padded []Octet
	buffer []float64
}

// Resize makes room for n rows of no particular value.
func (c *Columns) Resize(n int) {
	c.buffer = Resize(c.buffer, len(Octet{})<<bits.Len(uint(max(n, 1)-1)))
	c.padded = unsafe.Slice((*Octet)(c.buffer), len(c.buffer)/len(Octet{}))
	c.Rows = c.padded[:n]
	inf := math.Inf(1)
	for i := n; i < len(c.padded); i++ {
		c.padded[i] = Octet{inf, inf, inf, inf, inf, inf, inf, inf}
	}
}

// Top views the first n rows as a matrix.
func (c *Columns) Top(n int) Matrix[float64] { return MatrixOf(c.buffer, n, len(Octet{})) }

// Sort puts each column in ascending order.
func (c *Columns) Sort() {
	for stride := 1; stride < len(c.Rows); stride *= 2 {
		c.exchange(stride, 2*stride-1)
		c.mergeFrom(stride / 4)
	}
}

// Merge is Sort for columns that fall and then rise.
func (c *Columns) Merge() { c.mergeFrom(len(c.padded) / 2) }

func (c *Columns) mergeFrom(stride int) {
	for ; stride > 0; stride /= 4 {
		c.exchange(stride, stride)
	}
}

// exchange does two stages of the network in one pass. It orders each row i whose stride bit is clear with the row
// i^mask, and then the rows that differ by stride/2.
func (c *Columns) exchange(stride, mask int) {
	rows, half := c.padded, stride/2
	switch level {
	case AVX512:
		exchangeAVX512F64(&rows[0], len(c.Rows), stride|half, half, mask)
	case AVX2:
		exchangeAVX2F64(&rows[0], len(c.Rows), stride|half, half, mask)
	default:
		order := func(low, high *Octet) {
			for k := range low {
				low[k], high[k] = min(low[k], high[k]), max(low[k], high[k])
			}
		}
		for i := range c.Rows {
			if i&(stride|half) == 0 {
				order(&rows[i], &rows[i^mask])
				order(&rows[i|half], &rows[(i|half)^mask])
				order(&rows[i], &rows[i|half])
				order(&rows[(i^mask)&^half], &rows[(i^mask)|half])
			}
		}
	}
}

// ColumnDistances returns the 1-norm between each column of a and that of b.
func ColumnDistances(a, b []Octet) (sums Octet) {
	b = b[:len(a)]
	switch {
	case len(a) > 0 && level == AVX512:
		columnDistancesAVX512F64(&sums, &a[0], &b[0], len(a))
	case len(a) > 0 && level == AVX2:
		columnDistancesAVX2F64(&sums, &a[0], &b[0], len(a))
	default:
		for i := range a {
			for k := range sums {
				sums[k] += math.Abs(a[i][k] - b[i][k])
			}
		}
	}
	return sums
}
