// Package correlation measures the dependence between each pair of neurons, from their activations.
//
// Activations are a matrix of neurons x samples, as [ByNeuron] views them. One that is not finite is a [*GapError].
// A neuron whose samples are all equal is dead: its edges weigh 0, and its index is returned.
//
// Pearson's and Spearman's correlations are products of the rows that [Standardize] leaves, so a caller may compute
// them in tiles. [Pearson], [Partial] and [MutualInformation] take all neurons at once.
package correlation
