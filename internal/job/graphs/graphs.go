// Package graphs turns a [pb.Graph] into checked weights inside a task: all at once, or a tile at a time.
package graphs

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/kernel"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// maxNodes is the most nodes of any graph.
const maxNodes = 1 << 30

// values returns the array whose type is the graph's precision.
func values(g *pb.Graph) *pb.Array {
	switch source := g.GetSource().(type) {
	case *pb.Graph_Matrix:
		return source.Matrix
	case *pb.Graph_Condensed:
		return source.Condensed
	case *pb.Graph_Activations:
		return source.Activations.GetValues()
	default:
		return g.GetEdges().GetWeights()
	}
}

// Type returns the precision of a valid graph's weights.
func Type(g *pb.Graph) pb.ElementType { return values(g).GetType() }

// IsFloat32 reports whether a valid graph's weights are float32. Otherwise they are float64.
func IsFloat32(g *pb.Graph) bool { return Type(g) == pb.ElementType_ELEMENT_TYPE_FLOAT32 }

// WeightSize returns the bytes in one weight of a valid graph.
func WeightSize(g *pb.Graph) int64 {
	if IsFloat32(g) {
		return 4
	}
	return 8
}

// Pairs returns the number of edges among n nodes.
func Pairs[N int | int64](n N) N { return n * (n - 1) / 2 }

// Samples returns the number of samples of a valid graph of activations, and 0 for any other.
func Samples(g *pb.Graph) int64 {
	switch a := g.GetActivations(); {
	case a == nil:
		return 0
	case a.GetTransposed():
		return a.GetValues().GetShape()[1]
	default:
		return a.GetValues().GetShape()[0]
	}
}

// Listed returns the length of a valid graph's edge list, and 0 for any other graph.
func Listed(g *pb.Graph) int64 { return g.GetEdges().GetWeights().GetBlob().GetSize() / WeightSize(g) }

// InputSize returns the bytes of a graph's arrays.
func InputSize(g *pb.Graph) int64 {
	return values(g).GetBlob().GetSize() + g.GetEdges().GetPairs().GetBlob().GetSize()
}

// Validate checks all that can be checked of a graph without reading its values.
func Validate(g *pb.Graph) error {
	n := g.GetNodes()
	switch {
	case g.GetSource() == nil:
		return errors.New("the graph has no weights")
	case n < 2 || n > maxNodes:
		return fmt.Errorf("a graph needs from 2 to %d nodes, and this has %d", maxNodes, n)
	case pb.Weights_name[int32(g.GetWeights())] == "":
		return fmt.Errorf("%d is no rule for weights", g.GetWeights())
	}
	rest := n
	for _, size := range g.GetLayers() {
		if rest -= size; size < 1 || rest < 0 {
			break
		}
	}
	if len(g.GetLayers()) > 0 && (rest != 0 || slices.Min(g.GetLayers()) < 1) {
		return fmt.Errorf("layers of sizes %v do not make up %d nodes", g.GetLayers(), n)
	}
	length := array.Len[float64]
	if IsFloat32(g) {
		length = array.Len[float32]
	}
	if _, err := length(values(g)); err != nil {
		return err
	}
	return validateShape(g)
}

func validateShape(g *pb.Graph) error {
	n, shape := g.GetNodes(), values(g).GetShape()
	var want []int64
	switch {
	case g.GetMatrix() != nil:
		want = []int64{n, n}
	case g.GetCondensed() != nil:
		want = []int64{Pairs(n)}
	case g.GetEdges() != nil:
		want = []int64{Listed(g)}
		if _, err := array.Len[int32](g.GetEdges().GetPairs()); err != nil {
			return err
		}
		if pairs := g.GetEdges().GetPairs().GetShape(); !slices.Equal(pairs, []int64{Listed(g), 2}) || Listed(g) > Pairs(n) {
			return fmt.Errorf("pairs of shape %v do not suit %d weights among %d nodes", pairs, Listed(g), n)
		}
	case len(shape) != 2:
		return fmt.Errorf("activations have two axes, not the shape %v", shape)
	case Samples(g) < 2:
		return fmt.Errorf("a correlation needs at least 2 samples, and there are %d", Samples(g))
	case pb.Measure_name[int32(g.GetActivations().GetMeasure())] == "":
		return fmt.Errorf("%d is no measure", g.GetActivations().GetMeasure())
	case g.GetActivations().GetTransposed():
		want = []int64{n, Samples(g)}
	default:
		want = []int64{Samples(g), n}
	}
	if !slices.Equal(shape, want) {
		return fmt.Errorf("a graph of %d nodes needs an array of shape %v, not %v", n, want, shape)
	}
	return nil
}

// ruleOf returns what becomes of the graph's values.
func ruleOf[T kernel.Float](g *pb.Graph) kernel.Rule[T] {
	rule := kernel.Rule[T]{Low: T(math.Inf(-1)), High: T(math.Inf(1))}
	if g.GetActivations() != nil && Tiles(g) {
		rule.Low, rule.High = -1, 1
	}
	switch g.GetWeights() {
	case pb.Weights_WEIGHTS_SIGNED:
	case pb.Weights_WEIGHTS_POSITIVE:
		rule.Low = 0
	default:
		rule.Absolute = true
	}
	return rule
}

// JoinNotes returns the notes of a graph from those of its parts.
func JoinNotes(parts ...*pb.GraphNotes) *pb.GraphNotes {
	notes := &pb.GraphNotes{}
	for _, part := range parts {
		notes.Dead = append(notes.Dead, part.GetDead()...)
		notes.Negative = notes.GetNegative() || part.GetNegative()
	}
	slices.Sort(notes.GetDead())
	notes.Dead = slices.Compact(notes.GetDead())
	return notes
}

func gapError(row, column int, value float64) error {
	return fmt.Errorf("row %d, column %d is %v; every value must be finite", row+1, column+1, value)
}

// firstGap returns the index of the first value that is not finite, or -1.
func firstGap[T kernel.Float](values []T) int {
	return slices.IndexFunc(values, func(v T) bool { return v*0 != 0 })
}
