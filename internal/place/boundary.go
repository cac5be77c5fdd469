package place

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/connectome/connectome/internal/kernel"
)

// Tuning is where a boundary makes a boundary vector cell fire most.
type Tuning struct{ Distance, Bearing float64 }

// BoundaryCells is a population of boundary vector cells. With G(u; s) the normal density, and r_k the length of the
// ray at bearing theta_k, a cell fires
//
//	sum over k of G(r_k - Distance; RadialWidth * (1 + Distance/1830)) * G(theta_k - Bearing; AngularWidth) * 2*pi/Rays
//
// where the difference of bearings is wrapped to [-pi, pi].
type BoundaryCells struct {
	Tunings                   []Tuning
	RadialWidth, AngularWidth float64
	Rays                      int
}

const (
	// doublingDistance is the preferred distance at which a cell's radial width has doubled.
	doublingDistance = 1830
	// reach is how many angular widths a cell looks to either side. What lies beyond is under float32's rounding.
	reach = 5.5
	// block is how many positions are taken at once: a cell's sums stay in the first cache, and the rays in the second.
	block = 384
)

// A field is a cell's response along the rays that matter to it.
type field struct {
	distance, width float32
	fans            []fan
}

// A fan is a few neighbouring rays, with the binary logarithm of the most that each adds to the rate.
type fan struct {
	first int
	peaks [kernel.GaussianRuns]float32
}

func (b BoundaryCells) spacing() float64 { return 2 * math.Pi / float64(b.Rays) }

func (b BoundaryCells) field(t Tuning) field {
	width := b.RadialWidth * (1 + t.Distance/doublingDistance)
	none := float32(math.Inf(-1))
	f := field{distance: float32(t.Distance), width: float32(width)}
	for ray := range b.Rays {
		if z := math.Remainder(float64(ray)*b.spacing()-t.Bearing, 2*math.Pi) / b.AngularWidth; math.Abs(z) <= reach {
			if len(f.fans) == 0 || ray >= f.fans[len(f.fans)-1].first+kernel.GaussianRuns {
				f.fans = append(f.fans, fan{ray, [...]float32{none, none, none, none}})
			}
			last := &f.fans[len(f.fans)-1]
			last.peaks[ray-last.first] = float32(math.Log2(math.Exp(-z*z/2) * b.spacing() / (2 * math.Pi * width * b.AngularWidth)))
		}
	}
	return f
}

// Rates returns each cell's rate at each position.
func (b BoundaryCells) Rates(a Arena, positions []r2.Vec) []float32 {
	views, fields := make([]view, b.Rays), make([]field, len(b.Tunings))
	for ray := range views {
		views[ray] = a.view(float64(ray) * b.spacing())
	}
	for cell, t := range b.Tunings {
		fields[cell] = b.field(t)
	}
	rates := make([]float32, len(positions)*len(fields))
	x, y, sums := kernel.Aligned[float32](block), kernel.Aligned[float32](block), kernel.Aligned[float32](len(fields)*block)
	lengths := kernel.Aligned[float32]((b.Rays + kernel.GaussianRuns) * block) // a fan may reach past the last ray
	rest := rates
	for points := range slices.Chunk(positions, block) {
		n := len(points)
		for i, p := range points {
			x[i], y[i] = float32(p.X), float32(p.Y)
		}
		for ray, v := range views {
			v.cast(lengths[ray*n:][:n], x, y)
		}
		clear(sums)
		byCell := kernel.MatrixOf(sums, len(fields), n)
		for cell, f := range fields {
			row := byCell.Row(cell)
			for _, rays := range f.fans {
				kernel.AddGaussians(row, lengths[rays.first*n:], f.distance, f.width, rays.peaks)
			}
		}
		kernel.Copy(kernel.MatrixOf(rest, n, len(fields)), byCell.T())
		rest = rest[n*len(fields):]
	}
	return rates
}
