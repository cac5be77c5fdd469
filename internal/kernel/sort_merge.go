package kernel

import "slices"

const mergeVectors = 8

// Merge sets dst to the values of a and b, in ascending order as they are. It is as long as both, and overlaps neither.
func Merge[T Float](dst, a, b []T) {
	dst = dst[:len(a)+len(b)]
	k := sortAt[level][sizeOf[T]()/8]
	if k == nil {
		mergePortable(dst, a, b)
		return
	}
	for block := mergeVectors * k.lanes; len(a) >= block && len(b) >= block; {
		taken := k.merge(address(dst), address(a), address(b))
		dst, a, b = dst[block:], a[taken:], b[block-taken:]
	}
	// The shorter rest is sorted together with what the longer has below its end.
	if len(a) > len(b) {
		a, b = b, a
	}
	copy(dst[copy(dst, a):], b)
	if len(a) > 0 {
		below, _ := slices.BinarySearch(b, a[len(a)-1])
		Sort(dst[:len(a)+below])
	}
}

func mergePortable[T Float](dst, a, b []T) {
	var i, j int
	for i < len(a) && j < len(b) {
		if a[i] <= b[j] {
			dst[i+j], i = a[i], i+1
		} else {
			dst[i+j], j = b[j], j+1
		}
	}
	copy(dst[i+j+copy(dst[i+j:], a[i:]):], b[j:])
}
