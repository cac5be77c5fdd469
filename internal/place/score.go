package place

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// Map returns one cell's rate at every position.
func Map(rates []float32, cells, cell int) []float64 {
	values := make([]float64, len(rates)/cells)
	for i := range values {
		values[i] = float64(rates[i*cells+cell])
	}
	return values
}

// MSE returns the mean squared difference of two maps.
func MSE(x, y []float64) float64 {
	distance := floats.Distance(x, y, 2)
	return distance * distance / float64(len(x))
}

// SSIM returns the structural similarity of two maps, over one window that spans them:
//
//	(2*mx*my + c1) * (2*cov + c2) / ((mx^2 + my^2 + c1) * (vx + vy + c2))
//
// with n-1 (co)variances, c1 = (0.01*M)^2 and c2 = (0.03*M)^2, where M is the largest value in either map.
// A factor that comes to 0/0 counts as 1, so two maps of zeros score 1.
func SSIM(x, y []float64) float64 {
	ratio := func(above, below float64) float64 {
		if below == 0 {
			return 1
		}
		return above / below
	}
	peak := max(floats.Max(x), floats.Max(y))
	c1, c2 := 1e-4*peak*peak, 9e-4*peak*peak
	mx, vx := stat.MeanVariance(x, nil)
	my, vy := stat.MeanVariance(y, nil)
	return ratio(2*mx*my+c1, mx*mx+my*my+c1) * ratio(2*stat.Covariance(x, y, nil)+c2, vx+vy+c2)
}
