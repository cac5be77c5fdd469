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

// MutualInformationMemory returns the most bytes that [MutualInformation] holds beside its arguments.
func MutualInformationMemory(samples, neurons int64) int64 {
	return (samples + 64) * (neurons + 8*(bandRows+3))
}

// MutualInformation sets the square dst, above its diagonal, to 2 I(a; b) / (H(a) + H(b)), which lies in [0, 1].
// Each neuron is cut into bins of equal counts by its ranks, so equal values share a bin.
func MutualInformation[T kernel.Float](dst, x kernel.Matrix[T]) (dead []int32, err error) {
	neurons, samples, words := x.Rows, x.Cols, (x.Cols+63)/64
	binned, dead, err := binNeurons(x, words)
	if err != nil {
		return nil, err
	}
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
				dst.Data[i*dst.Stride+j] = T(shared)
			}
		}
	}
	return dead, nil
}

// binNeurons puts the sample of rank r in bin floor((r - 1/2) bins / samples).
func binNeurons[T kernel.Float](x kernel.Matrix[T], words int) (binned []kernel.BinWord, dead []int32, err error) {
	bins, binned := binCount(x.Cols), make([]kernel.BinWord, x.Rows*words)
	var sorter rank.Sorter[T]
	for i, values := range rowsOf(x) {
		m := kernel.MomentsOf(values, 0, sumScale)
		if err := findGap(x, i, m); err != nil {
			return nil, nil, err
		}
		if isDead(m) {
			dead = append(dead, int32(i))
		}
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
	return binned, dead, nil
}
