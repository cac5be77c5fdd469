// Package baseline compares graphs by their Rips diagrams: the methods bd, wd, swk, hk and pi.
package baseline

import (
	"cmp"
	"fmt"
	"math"

	"github.com/connectome/connectome/internal/word"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// Is reports whether method is one of this package's.
func Is(method pb.Method) bool {
	_, ok := comparers[method]
	return ok
}

// Validate checks a method and its options, which may be nil.
func Validate(method pb.Method, o *pb.RipsOptions) error {
	order, ground := o.GetOrder(), o.GetGroundNorm()
	switch {
	case !Is(method):
		return fmt.Errorf("%s is not a method on Rips diagrams", word.Of(method))
	case order != 0 && method != pb.Method_METHOD_WD:
		return fmt.Errorf("the method %s has no order: of the Rips methods, only wd does", word.Of(method))
	case ground != 0 && method != pb.Method_METHOD_WD && method != pb.Method_METHOD_BD:
		return fmt.Errorf("the method %s has no ground norm: only bd and wd do", word.Of(method))
	case order != 0 && !(order >= 1):
		return fmt.Errorf("the order is %v, and must be at least 1, or inf", order)
	case ground != 0 && !(ground >= 1):
		return fmt.Errorf("the ground norm is %v, and must be at least 1, or inf", ground)
	}
	return validateMetric(o.GetMetric())
}

// pairsSpec returns a task without its diagrams. Defaults are spelled out, so that equal work has one digest.
func pairsSpec(method pb.Method, o *pb.RipsOptions) *pb.DiagramPairsTask {
	spec := &pb.DiagramPairsTask{Method: method}
	switch method {
	case pb.Method_METHOD_BD:
		spec.GroundNorm = cmp.Or(o.GetGroundNorm(), math.Inf(1))
	case pb.Method_METHOD_WD:
		spec.Order, spec.GroundNorm = cmp.Or(o.GetOrder(), 1), cmp.Or(o.GetGroundNorm(), 2)
	}
	return spec
}
