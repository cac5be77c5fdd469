// Package surrogates fits networks to what a circuit takes in and puts out. It holds what the circuits and the
// place-cells experiments share: the search over widths and depths, the final fit, and the comparison of connectomes.
package surrogates
