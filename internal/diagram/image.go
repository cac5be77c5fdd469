package diagram

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// imageSide is the number of pixels along each side of [0, 1]².
const imageSide = 20

// Image is a persistence image, with a row for each range of births and a column for each range of persistences.
type Image [imageSide * imageSide]float64

// Draw puts a Gaussian of unit variance at each bar's (birth, persistence), weights it by the persistence, and integrates
// it over each pixel.
func Draw(d Diagram) *Image {
	image := new(Image)
	for _, b := range d.finite() {
		columns := pixelMasses(b.Persistence())
		for row, mass := range pixelMasses(b.Birth) {
			floats.AddScaled(image[row*imageSide:][:imageSide], mass*b.Persistence(), columns[:])
		}
	}
	return image
}

// Visible reports whether a bar lies within three deviations of an image. Others leave next to no trace on it.
func (b Bar) Visible() bool { return max(b.Birth, b.Persistence()) <= 1+3 }

func pixelMasses(centre float64) (masses [imageSide]float64) {
	below := math.Erfc(centre / math.Sqrt2)
	for i := range masses {
		next := math.Erfc((centre - float64(i+1)/imageSide) / math.Sqrt2)
		masses[i], below = (next-below)/2, next
	}
	return masses
}

// Distance returns the Euclidean distance between two images.
func (m *Image) Distance(other *Image) float64 { return floats.Distance(m[:], other[:], 2) }
