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
	// whole sets the part of dst above the diagonal, in one piece, from neurons x samples.
	whole func(dst, x kernel.Matrix[T]) (dead []int32, err error)
	// wholeMemory returns the bytes that whole needs beside its arguments.
	wholeMemory func(samples, neurons int64) int64
}

// measureOf returns a measure for one goroutine.
func measureOf[T kernel.Float](g *pb.Graph) measure[T] {
	switch g.GetActivations().GetMeasure() {
	case pb.Measure_MEASURE_SPEARMAN:
		return measure[T]{rescore: new(rank.Sorter[T]).Midranks}
	case pb.Measure_MEASURE_PARTIAL:
		return measure[T]{whole: correlation.Partial[T], wholeMemory: correlation.PartialMemory}
	case pb.Measure_MEASURE_MUTUAL_INFORMATION:
		return measure[T]{whole: correlation.MutualInformation[T], wholeMemory: correlation.MutualInformationMemory}
	default:
		return measure[T]{}
	}
}
