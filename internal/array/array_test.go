package array

import (
	"slices"
	"testing"

	"github.com/connectome/connectome/internal/raw"
	"github.com/connectome/connectome/internal/store"
)

func TestAnUnalignedRangeIsCopiedIntoTheBuffer(t *testing.T) {
	want, s := []float64{1, 2, 3, 4}, store.NewTransient("")
	shifted := raw.Bytes(make([]float64, 5))[1:33]
	copy(shifted, raw.Bytes(want))
	blob, err := s.Put(t.Context(), shifted)
	if err != nil {
		t.Fatal(err)
	}
	for _, buffer := range [][]float64{nil, make([]float64, 1), make([]float64, 3)} {
		got, err := Range(t.Context(), s, Of[float64](blob, 4), 1, 2, buffer)
		if err != nil || !slices.Equal(got, want[1:3]) || !raw.IsAligned[float64](raw.Bytes(got)) || len(buffer) >= 2 && &got[0] != &buffer[0] {
			t.Errorf("with a buffer of %d: got %v and %v", len(buffer), got, err)
		}
	}
}
