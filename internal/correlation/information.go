package correlation

import (
	"math"

	"github.com/connectome/connectome/internal/kernel"
	"github.com/connectome/connectome/internal/rank"
)

// binCount is as many bins as leave five samples to expect in each cell of a joint histogram, from 2 to 8.
func binCount(samples int) int {
	return max(2, min(kernel.Bins, int(math.Sqrt(float64(samples)/5))))
}

// MutualInformation sets the neurons x neurons matrix dst, above its diagonal, to 2 I(a; b) / (H(a) + H(b)), which lies in [0, 1].
// Each neuron is cut into bins of equal counts by its ranks, so equal values share a bin.
// A dead neuron's edges are 0. The activations x are finite, and samples x neurons unless transposed.
func MutualInformation[T kernel.Float](dst, x []T, samples, neurons int, transposed bool) {
	words := (samples + 63) / 64
	binned := binNeurons(byNeuron(x, samples, neurons, transposed), words)
	terms := make([]float64, samples+1) // what a cell adds to an entropy, by its count
	for count := 1; count < samples; count++ {
		p := float64(count) / float64(samples)
		terms[count] = -p * math.Log(p)
	}
	var counts [kernel.Bins * kernel.Bins]uint64
	jointEntropy := func(i, j int) float64 {
		kernel.JointCounts(&counts, binned[i*words:(i+1)*words], binned[j*words:(j+1)*words])
		var a, b, c, d float64
		for cell := 0; cell < len(counts); cell += 4 {
			a, b, c, d = a+terms[counts[cell]], b+terms[counts[cell+1]], c+terms[counts[cell+2]], d+terms[counts[cell+3]]
		}
		return (a + b) + (c + d)
	}
	entropies := make([]float64, neurons)
	for i := range entropies {
		entropies[i] = jointEntropy(i, i)
	}
	const band = 16 // rows that share each column's bits while they are in the cache
	for first := 0; first < neurons; first += band {
		for j := first + 1; j < neurons; j++ {
			for i := first; i < min(first+band, j); i++ {
				var shared float64
				if entropies[i] > 0 && entropies[j] > 0 {
					shared = max(0, min(1, 2-2*jointEntropy(i, j)/(entropies[i]+entropies[j])))
				}
				dst[i*neurons+j] = T(shared)
			}
		}
	}
}

// binNeurons puts the sample of rank r in bin floor((r - 1/2) bins / samples).
func binNeurons[T kernel.Float](x kernel.Matrix[T], words int) []kernel.BinWord {
	bins, binned := binCount(x.Cols), make([]kernel.BinWord, x.Rows*words)
	var sorter rank.Sorter[T]
	for i, values := range neuronsOf(x) {
		own, bin := binned[i*words:(i+1)*words], 0
		for below, tied := range sorter.Ties(values) {
			for (2*below+len(tied))*bins >= 2*x.Cols*(bin+1) {
				bin++
			}
			for _, s := range tied {
				own[s>>6][bin] |= 1 << (s & 63)
			}
		}
	}
	return binned
}
