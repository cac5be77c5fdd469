package series

import (
	"bytes"
	"slices"
	"testing"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/raw"
	"github.com/connectome/connectome/internal/seed"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

func TestZerosReturnToTheirPlace(t *testing.T) {
	for trial := range 200 {
		rng, blobs, s := seed.Rand(1, trial), store.NewTransient(""), &pb.Series{}
		longest := 5
		if trial < 2 {
			longest = 2 * blockLength
		}
		var want []float64
		for range rng.IntN(4) {
			chunk := make([]float32, rng.IntN(longest))
			for i := range chunk {
				chunk[i] = float32(len(want) + 1)
				want = append(want, float64(chunk[i]))
			}
			stored, _ := array.Put(t.Context(), blobs, chunk)
			s.Chunks = append(s.Chunks, stored)
		}
		s.Zeros, s.ZerosAt = int64(rng.IntN(longest)), int64(rng.IntN(len(want)+1))
		want = slices.Insert(want, int(s.GetZerosAt()), make([]float64, s.GetZeros())...)

		if got, err := Values(t.Context(), blobs, s); err != nil || !slices.Equal(got, want) {
			t.Fatalf("trial %d: wrong values (%v)", trial, err)
		}
		var written bytes.Buffer
		if err := Write[float64](t.Context(), &written, blobs, s); err != nil || !bytes.Equal(written.Bytes(), raw.Bytes(want)) {
			t.Fatalf("trial %d: wrong bytes (%v)", trial, err)
		}
	}
}
