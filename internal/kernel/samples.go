package kernel

import (
	"math"
	"slices"
)

//go:generate go run ./gen -family samples -out samples_amd64.s -stubs samples_stubs_amd64.go -pkg kernel

// sampleKernels is the assembly of one level and precision, for matrices that have a row for each sample.
type sampleKernels struct {
	moments func(x *byte, centres, scales, sums, squares, least, greatest *float64, rows, n int)
	affine  func(dst, x *byte, centres, scales *float64, n int)
}

// ColumnMoments returns [MomentsOf] each column of x, to the bit. x has a column for each centre and scale.
func ColumnMoments[T Float](x []T, centres, scales []float64) []Moments {
	cols := len(centres)
	moments := slices.Repeat([]Moments{{Least: math.Inf(1), Greatest: math.Inf(-1)}}, cols)
	// With sumLanes rows laid end to end, each running sum of each column has a column of its own.
	if k, n := samplesAt[level][sizeOf[T]()/8], sumLanes*cols; k != nil && len(x) >= n {
		const height = 8 // more rows could evict each other from one set of the cache
		all := Aligned[float64](6 * n)
		centre, scale, sums, squares, least, greatest := all[:n], all[n:], all[2*n:], all[3*n:], all[4*n:], all[5*n:]
		for at := 0; at < n; at += cols {
			copy(centre[at:], centres)
			copy(scale[at:], scales[:cols])
		}
		for at := range n {
			least[at], greatest[at] = math.Inf(1), math.Inf(-1)
		}
		for len(x) >= n {
			rows := min(height, len(x)/n)
			k.moments(address(x), &centre[0], &scale[0], &sums[0], &squares[0], &least[0], &greatest[0], rows, n)
			x = x[rows*n:]
		}
		for half := n / 2; half >= cols; half /= 2 {
			for at := range half {
				sums[at], squares[at] = sums[at]+sums[half+at], squares[at]+squares[half+at]
				least[at], greatest[at] = min(least[at], least[half+at]), max(greatest[at], greatest[half+at])
			}
		}
		for j := range moments {
			moments[j] = Moments{sums[j], squares[j], least[j], greatest[j]}
		}
	}
	for rows := range slices.Chunk(x, sumLanes*cols) {
		for j, m := range moments {
			moments[j] = addToMoments(m, rows[j:], cols, centres[j], scales[j])
		}
	}
	return moments
}

// ColumnAffine sets dst to x after [Affine] on each column. x has a column for each centre and scale, and dst is apart.
func ColumnAffine[T Float](dst, x []T, centres, scales []float64) {
	const widest = 8 // lanes of float64
	k, cols := samplesAt[level][sizeOf[T]()/8], len(centres)
	for scales = scales[:cols]; len(x) > 0; dst, x = dst[cols:], x[cols:] {
		if k != nil && cols >= widest {
			k.affine(address(dst[:cols]), address(x[:cols]), &centres[0], &scales[0], cols)
			continue
		}
		for j, v := range x[:cols] {
			dst[j] = T((float64(v) - centres[j]) * scales[j])
		}
	}
}
