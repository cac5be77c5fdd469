package report

import (
	"image"
	"image/color/palette"
	"slices"
	"testing"

	"gonum.org/v1/plot/vg"
)

func TestAPictureEnlargesOrAveragesItsMatrix(t *testing.T) {
	const tall = 2 * mostPixels
	for name, c := range map[string]struct {
		heat Heat
		size vg.Point
		want []uint8
	}{
		"enlarged": {Heat{Rows: 2, Columns: 2, Values: []float64{1, 2, 3, 4}}, vg.Point{X: 2, Y: 2}, []uint8{1, 1, 2, 2, 1, 1, 2, 2, 3, 3, 4, 4, 3, 3, 4, 4}},
		"a map":    {Heat{Rows: 2, Columns: 2, Values: []float64{1, 2, 3, 4}, Height: 1}, vg.Point{}, []uint8{3, 4, 1, 2}},
		"averaged": {Heat{Rows: tall, Columns: 1, Values: slices.Repeat([]float64{2, 6}, mostPixels)}, vg.Point{}, slices.Repeat([]uint8{4}, mostPixels)},
	} {
		// Half a step keeps each value clear of the border between two shades.
		got := heatMap{&c.heat, -0.5, 253.5, palette.Plan9}.picture(c.size).(*image.Paletted).Pix
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
