// Package correlation measures the dependence between neurons from their activations.
package correlation
