package circuit

import (
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/connectome/connectome/internal/kernel"
)

// Entropies returns, for each of the columns of values, the entropy in nats of how often each value occurs.
// It is ln(rows) if all differ, and 0 for a constant.
func Entropies(values []float32, columns int) []float64 {
	entropies, column := make([]float64, columns), make([]float32, len(values)/columns)
	var frequencies []float64
	for j := range entropies {
		for i := range column {
			column[i] = values[i*columns+j]
		}
		kernel.Sort(column)
		frequencies = frequencies[:0]
		for start, end := 0, 1; start < len(column); end++ {
			if end == len(column) || column[end] != column[start] {
				frequencies, start = append(frequencies, float64(end-start)/float64(len(column))), end
			}
		}
		entropies[j] = max(0, stat.Entropy(frequencies))
	}
	return entropies
}

// PrincipalVariances returns the eigenvalues of the columns' covariance, largest first. The values must be finite.
func PrincipalVariances(values []float32, columns int) []float64 {
	wide := make([]float64, len(values))
	kernel.Widen(wide, values)
	var covariance mat.SymDense
	stat.CovarianceMatrix(&covariance, mat.NewDense(len(values)/columns, columns, wide), nil)
	var eigen mat.EigenSym
	eigen.Factorize(&covariance, false) // Values panics if this fails
	variances := eigen.Values(nil)
	slices.Reverse(variances)
	for i, v := range variances {
		variances[i] = max(v, 0)
	}
	return variances
}
