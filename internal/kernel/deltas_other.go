//go:build !amd64

package kernel

var (
	packDeltas   func(dst *byte, values *int32) int
	unpackDeltas func(values *int32, src *byte, width int, key int32) int32
)
