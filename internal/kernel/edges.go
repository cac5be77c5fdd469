package kernel

//go:generate go run ./gen -family edges -out edges_amd64.s -stubs edges_stubs_amd64.go -pkg kernel

// edgeKernels is the assembly, of one level and precision, that passes over a graph's weights. Lengths are in elements.
type edgeKernels struct {
	lanes int
	// These take at least one vector.
	weigh      func(dst, src, mirror *byte, n int, absolute bool, low, high float64, extremes *byte)
	relax      func(best *byte, keys *uint32, row *byte, n, first, node int) float64
	leastKey   func(best *byte, keys *uint32, n int, peak float64) uint32
	firstAbove func(x *byte, n int, limit float64) int
	// These take positive multiples of sumLanes.
	moments func(x *byte, n int, centre, scale float64) (sum, squares, least, greatest float64)
	affine  func(x *byte, n int, centre, scale float64)
	widen   func(dst *float64, x *byte, n int)
}

// edgesFor returns nil where there is no assembly.
func edgesFor[T Float]() *edgeKernels { return edgesAt[level][sizeOf[T]()/8] }

// FirstAbove returns the index of the first element of x that exceeds limit, or len(x).
func FirstAbove[T Float](x []T, limit T) int {
	if k := edgesFor[T](); k != nil && len(x) >= k.lanes {
		return k.firstAbove(address(x), len(x), float64(limit))
	}
	for i, v := range x {
		if v > limit {
			return i
		}
	}
	return len(x)
}
