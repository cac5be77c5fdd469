package kernel

import (
	"slices"
	"unsafe"
)

// portableSort has vectors of one lane. Unlike those of [slices.Sort], its splits have no branch to mispredict.
var portableSort = [...]*sortKernels{
	{lanes: 1, split: splitPortable[float32], networks: slices.Repeat([]networkKernel{networkPortable[float32]}, 4)},
	{lanes: 1, split: splitPortable[float64], networks: slices.Repeat([]networkKernel{networkPortable[float64]}, 4)},
}

func splitPortable[T Float](src, left, right *byte, n, step int, pivot float64) (below int) {
	element := func(base *byte, offset int) *T { return (*T)(unsafe.Add(unsafe.Pointer(base), offset)) }
	size, limit := sizeOf[T](), T(pivot)
	for i := range n {
		v, lesser := *element(src, i*step), 0
		*element(left, below*size), *element(right, (below-i)*size) = v, v
		if v < limit {
			lesser = 1
		}
		below += lesser
	}
	return below
}

// networkPortable sorts by insertion.
func networkPortable[T Float](dst, src *byte, n int) {
	sorted := unsafe.Slice((*T)(unsafe.Pointer(dst)), n)
	for i, v := range unsafe.Slice((*T)(unsafe.Pointer(src)), n) {
		for ; i > 0 && sorted[i-1] > v; i-- {
			sorted[i] = sorted[i-1]
		}
		sorted[i] = v
	}
}
