package circuit

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"
)

// DrawRates returns each input neuron's mean rate in Hz: half a draw from Poisson(10) that is at least 1.
func DrawRates(neurons int, random *rand.Rand) []float64 {
	rates := make([]float64, neurons)
	for i := range rates {
		rates[i] = max(1, distuv.Poisson{Lambda: 10, Src: random}.Rand()) / 2
	}
	return rates
}

// SpikeCounts returns the spikes in consecutive one-second bins, as bins x neurons. Each neuron is a renewal process
// whose intervals are Gamma distributed with shape 2, so its counts vary about half as much as a Poisson process's.
func SpikeCounts(rates []float64, bins int, random *rand.Rand) []float32 {
	counts := make([]float32, bins*len(rates))
	for neuron, rate := range rates {
		mean := 1 / (2 * rate)
		// An interval is two exponential waits. A stationary process starts in either with equal chance.
		time := mean * (random.ExpFloat64() + float64(random.IntN(2))*random.ExpFloat64())
		for ; time < float64(bins); time += mean * (random.ExpFloat64() + random.ExpFloat64()) {
			counts[int(time)*len(rates)+neuron]++
		}
	}
	return counts
}
