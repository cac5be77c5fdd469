package motif

import (
	"context"
	"math/rand/v2"
)

// Estimate is the rough size of a census.
type Estimate struct {
	Subgraphs float64
	// Steps measures the work, but for that on canonical forms: see [Network.ClassifyingSteps]. One takes about 2 ns.
	Steps float64
	// Sets has the number of connected sets of 1, 2... nodes, up to those that a walk grows.
	Sets []float64
}

// pilotSets is about how many sets an estimate looks at.
const pilotSets = 400

// Estimate sizes up the census from a small sample. It is a function of the network alone.
func (n *Network) Estimate(ctx context.Context) (Estimate, error) {
	// Each pair of a node's neighbours makes a set of three with it. Only triangles are counted more than once.
	e := Estimate{Sets: []float64{float64(len(n.kinds)), float64(len(n.links)), 0}}
	var steps float64
	for u := range n.kinds {
		degree := float64(n.starts[u+1] - n.starts[u])
		e.Sets[2] += degree * (degree - 1) / 2
		steps += 40*degree + 100
	}
	if n.size == MinSize { // a sample of roots would miss the hubs, where the subgraphs are
		return Estimate{e.Sets[2], steps + e.Sets[2], e.Sets[:1]}, nil
	}
	if n.size == MaxSize {
		four, err := n.pilot(ctx, e.Sets[:2])
		if err != nil {
			return e, err
		}
		e.Sets = append(e.Sets, four.Subgraphs)
	}
	return n.pilot(ctx, e.Sets[:n.size-2])
}

// pilot estimates the census of two nodes more than the largest of sets.
func (n *Network) pilot(ctx context.Context, sets []float64) (Estimate, error) {
	smaller, letters := *n, *n.alphabet
	letters.size, smaller.alphabet = len(sets)+2, &letters
	e := Estimate{Sets: sets}
	fraction := min(1, pilotSets/sets[len(sets)-1])
	w := smaller.newWalk(newClosedTally(&letters, nil))
	err := w.run(ctx, n.links, Scope{Keep: e.Keep(fraction), Rand: rand.New(rand.NewPCG(1, 1))})
	e.Subgraphs, e.Steps = w.tally.total()/fraction, float64(w.finishing)/fraction
	return e, err
}

const (
	// stepsPerMiss is the cost of a code that the tally does not remember.
	stepsPerMiss = 90
	// warmingSteps is enough to fill the tally's table, if codes are very many.
	warmingSteps = 3e7
)

// ClassifyingSteps estimates the further work of canonical forms, which outweighs e.Steps where codes are very many.
// It takes up to a few seconds. If shuffled, it is for a network of FANMOD's null model, which can have many more.
func (n *Network) ClassifyingSteps(ctx context.Context, e Estimate, shuffled bool) (float64, error) {
	if n.size == MinSize {
		return 0, nil
	}
	links, rng := n.links, rand.New(rand.NewPCG(2, 2))
	if shuffled {
		links = n.newShuffler(false).shuffle(1, rng, &Swaps{})
	}
	fraction := min(1, max(warmingSteps/e.Steps, pilotSets/e.Sets[len(e.Sets)-1]))
	w, scope := n.newWalk(newClosedTally(n.alphabet, nil)), Scope{Keep: e.Keep(fraction), Rand: rng}
	if err := w.run(ctx, links, scope); err != nil || fraction == 1 {
		return stepsPerMiss * float64(w.tally.misses), err
	}
	// The rest of the census misses at most as often as a second sample does.
	first := float64(w.tally.misses)
	err := w.run(ctx, links, scope)
	return stepsPerMiss * (first + (float64(w.tally.misses)-first)*(1/fraction-1)), err
}

// Keep returns the chances with which a census takes its first node, its second and so on, so that it meets each
// subgraph with probability fraction. This is Wernicke's RAND-ESU. The chances fall as late as the work allows,
// since an early choice decides over many subgraphs at once.
func (e Estimate) Keep(fraction float64) []float64 {
	keep, reached := make([]float64, len(e.Sets)), 1.0
	for depth, sets := range e.Sets {
		share := fraction
		if depth == 0 && len(e.Sets) > 1 {
			share = 1
		} else if depth < len(e.Sets)-1 {
			share = max(fraction, min(reached, 4*fraction*e.Sets[len(e.Sets)-1]/max(sets, 1)))
		}
		keep[depth], reached = share/reached, share
	}
	return keep
}
