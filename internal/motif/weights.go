package motif

import (
	"errors"
	"iter"
	"math"
	"slices"
)

// Matrix holds the weights from one layer to the next, row-major, with a row for each output, as PyTorch has them.
type Matrix struct {
	Outputs, Inputs int
	Weights         []float64
}

// The colours of edges that come from weights.
const (
	Negative = 1
	Mild     = 2
	Positive = 3
)

// A Rule gives the colour of a weight's edge, or 0 for none.
type Rule func(weight float64) int32

// Cuts are the limits of the paper's rule. Weights in [Low, High) make no edge. The rest are [Negative] below Negative,
// [Positive] from Positive on, and otherwise [Mild].
type Cuts struct{ Negative, Low, High, Positive float64 }

// Colour is the [Rule] of the cuts. A weight of 0 is never an edge.
func (c Cuts) Colour(weight float64) int32 {
	switch {
	case weight == 0, c.Low <= weight && weight < c.High:
		return 0
	case weight < c.Negative:
		return Negative
	case weight >= c.Positive:
		return Positive
	default:
		return Mild
	}
}

// PaperCuts fits one Gaussian to all the finite weights given. It drops the weights where that is over 0.55 of its
// highest value at any weight, and calls mild the first fifth of the way from there to 1.1 times the extremes.
func PaperCuts(pool []Matrix) (Cuts, error) {
	var count, sum, squares float64
	least, most, nearest := math.Inf(1), math.Inf(-1), math.Inf(1)
	for w := range weightsOf(pool) {
		count, sum, least, most = count+1, sum+w, min(least, w), max(most, w)
	}
	if !(least < most) {
		return Cuts{}, errors.New("the weights are all equal")
	}
	mean := sum / count
	for w := range weightsOf(pool) {
		squares, nearest = squares+(w-mean)*(w-mean), min(nearest, math.Abs(w-mean))
	}
	reach := math.Sqrt(nearest*nearest - 2*math.Log(0.55)*squares/count)
	c := Cuts{Low: math.Inf(1), High: math.Inf(1), Positive: math.Inf(1)}
	for w := range weightsOf(pool) {
		if w-mean > reach {
			c.High = min(c.High, w)
		} else if mean-w <= reach {
			c.Low = min(c.Low, w)
		}
	}
	c.Negative = c.Low + (1.1*least-c.Low)/5
	if c.High <= most {
		c.Positive = c.High + (1.1*most-c.High)/5
	}
	return c, nil
}

// Strongest returns the rule that keeps the count weights of greatest magnitude, as [Negative] or [Positive].
// It keeps all that tie with the last, so their order does not matter.
func Strongest(weights []float64, count int) Rule {
	magnitudes := make([]float64, len(weights))
	for i, w := range weights {
		magnitudes[i] = math.Abs(w)
	}
	if count < 1 || len(magnitudes) == 0 {
		return func(float64) int32 { return 0 }
	}
	slices.Sort(magnitudes)
	least := magnitudes[max(0, len(magnitudes)-count)]
	return Cuts{Low: math.Nextafter(-least, 0), High: least}.Colour
}

// RulesFor returns a rule for each matrix of chain: the paper's, with cuts from chain and pool together, or, if density is
// not 0, the one that keeps that share of the matrix. Matrices are not compared then, since a network can trade their scales.
func RulesFor(chain, pool []Matrix, density float64) ([]Rule, error) {
	if density == 0 {
		cuts, err := PaperCuts(slices.Concat(chain, pool))
		return slices.Repeat([]Rule{cuts.Colour}, len(chain)), err
	}
	rules := make([]Rule, len(chain))
	for i, m := range chain {
		rules[i] = Strongest(m.Weights, int(math.Round(density*float64(len(m.Weights)))))
	}
	return rules, nil
}

func weightsOf(matrices []Matrix) iter.Seq[float64] {
	return func(yield func(float64) bool) {
		for _, m := range matrices {
			for _, w := range m.Weights {
				if !yield(w) {
					return
				}
			}
		}
	}
}

// FromWeights returns the graph of a chain of matrices. Its nodes are numbered from the input layer on.
// There is a rule for each matrix, or one for all. It stops at one edge over [MaxEdges].
func FromWeights(chain []Matrix, rules ...Rule) Graph {
	var g Graph
	sizes := []int{chain[0].Inputs}
	for layer, m := range chain {
		rule := rules[min(layer, len(rules)-1)]
		for i, w := range m.Weights {
			if colour := rule(w); colour != 0 && len(g.Edges) <= MaxEdges {
				g.Edges = append(g.Edges, Edge{int32(g.Nodes + i%m.Inputs), int32(g.Nodes + m.Inputs + i/m.Inputs), colour})
			}
		}
		g.Nodes, sizes = g.Nodes+m.Inputs, append(sizes, m.Outputs)
	}
	g.Layers = LayerOfEach(sizes)
	g.Nodes = len(g.Layers)
	return g
}
