package kernel

import "math"

// GaussianRuns is how many terms [AddGaussians] adds to each sum.
const GaussianRuns = 4

// AddGaussians adds 2^peaks[run] * exp(-(x[run*n+i] - centre)^2 / (2 * deviation^2)) to each of the n sums[i], for one
// run after the other. No term falls below 2^-100, and no peak may pass 127.
func AddGaussians(sums, x []float32, centre, deviation float32, peaks [GaussianRuns]float32) {
	n, scale := len(sums), float32(math.Sqrt(math.Log2E/2))/deviation
	if k := lanewiseFor[float32](); k != nil {
		k.addGaussians(n, firstOf(sums, n), firstOf(x, GaussianRuns*n), scale, -centre*scale, peaks[0], peaks[1], peaks[2], peaks[3])
		return
	}
	for run, peak := range peaks {
		for i := range sums {
			z := (x[run*n+i] - centre) * scale
			sums[i] += float32(math.Exp(math.Ln2 * float64(max(peak-z*z, -100))))
		}
	}
}
