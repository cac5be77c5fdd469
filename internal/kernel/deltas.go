package kernel

//go:generate go run ./gen -family deltas -out deltas_amd64.s -stubs deltas_stubs_amd64.go -pkg kernel

// These serve the usual group of a long float32 run: 64 differences between successive keys, of at most a byte each.
// The package sorted describes the format, and has the general code.
const (
	deltaGroup    = 64
	maxDeltaWidth = 8
)

// PackDeltas writes the group of the values, given as bits, that follow the first, and returns its width.
// It may spoil a word beyond the group. If it declines, it writes nothing.
func PackDeltas(dst []byte, values []int32) (width int, ok bool) {
	if level < AVX2 || len(values) <= deltaGroup || len(dst) < 8*maxDeltaWidth {
		return 0, false
	}
	width = packDeltas(&dst[0], &values[0])
	return width, width <= maxDeltaWidth
}

// UnpackDeltas reads a group that follows key, and returns its last key. If it declines, it changes nothing.
func UnpackDeltas(values []int32, src []byte, width int, key int32) (last int32, ok bool) {
	if level < AVX2 || len(values) < deltaGroup || width > maxDeltaWidth || len(src) < 8*width+8 {
		return key, false
	}
	return unpackDeltas(&values[0], &src[0], width, key), true
}
