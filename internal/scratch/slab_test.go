package scratch

import (
	"slices"
	"testing"
)

func TestPiecesOfSlabsAreZeroAndApart(t *testing.T) {
	var pieces [][]float32
	for i := range 100 {
		piece := FromSlab[float32](1 + 3001*i)
		if len(piece) != 1+3001*i || slices.Max(piece[:cap(piece)]) != 0 {
			t.Fatalf("piece %d has %d values, or some that are not zero", i, len(piece))
		}
		for k := range piece {
			piece[k] = float32(i + 1)
		}
		pieces = append(pieces, piece)
	}
	for i, piece := range pieces {
		if slices.Min(piece) != float32(i+1) || slices.Max(piece) != float32(i+1) {
			t.Fatalf("piece %d was overwritten", i)
		}
	}
}
