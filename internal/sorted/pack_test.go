package sorted

import (
	"bytes"
	"slices"
	"testing"

	"github.com/connectome/connectome/internal/kernel"
	"github.com/connectome/connectome/internal/seed"
)

func TestEveryLevelPacksTheSameBytes(t *testing.T) {
	rng := seed.Rand(4)
	for width := range 12 {
		for _, key := range []int32{-1 << 30, -100 << width, 1 << 29} {
			values := make([]int32, 5*groupLength+width)
			for i := range values {
				key += rng.Int32N(1 << width)
				values[i] = flip(key)
			}
			var portable []byte
			for level := range kernel.Levels {
				block, got := make([]byte, maxPackedBlock), make([]int32, len(values))
				size := packBits(block, values)
				if level == kernel.Portable {
					portable = block[:size]
				}
				if !bytes.Equal(block[:size], portable) || unpackBits(got, block) != size || !slices.Equal(got, values) {
					t.Fatalf("%v: differences of %d bits up to the key %d do not come back as packed", level, width, key)
				}
			}
		}
	}
}
