package graphs

import (
	"github.com/connectome/connectome/internal/correlation"
	"github.com/connectome/connectome/internal/kernel"
	"github.com/connectome/connectome/internal/rank"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// A measure of dependence is Pearson's correlation unless a field says otherwise.
type measure[T kernel.Float] struct {
	// rescore rewrites one neuron's samples, which are finite and not all equal, before they are correlated.
	rescore func(samples []T)
	// whole sets the part of dst above the diagonal, in one piece, from finite activations.
	whole func(dst, x []T, samples, neurons int, transposed bool)
	// wholeMemory returns the bytes that whole needs beside its arguments.
	wholeMemory func(samples, neurons int64) int64
}

// measureOf returns a measure for one goroutine.
func measureOf[T kernel.Float](g *pb.Graph) measure[T] {
	switch g.GetActivations().GetMeasure() {
	case pb.Measure_MEASURE_SPEARMAN:
		return measure[T]{rescore: new(rank.Sorter[T]).Midranks}
	case pb.Measure_MEASURE_PARTIAL:
		return measure[T]{whole: correlation.Partial[T], wholeMemory: func(samples, neurons int64) int64 {
			return 8 * (samples*(neurons+33) + neurons*(2*neurons+33))
		}}
	case pb.Measure_MEASURE_MUTUAL_INFORMATION:
		return measure[T]{whole: correlation.MutualInformation[T], wholeMemory: func(samples, neurons int64) int64 {
			return (samples + 64) * (neurons + 280)
		}}
	default:
		return measure[T]{}
	}
}
