package motif

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
)

// Null describes random networks.
type Null struct {
	// Layered confines each swap to the edges between two layers.
	Layered bool
	// Sweeps is how often each edge is offered a swap.
	Sweeps int
	// Keep is [Scope.Keep] for their censuses.
	Keep []float64
}

// Ensemble sums up the concentration of each class, its share of a network's subgraphs, over random networks.
type Ensemble struct {
	Networks int
	// Subgraphs is the number met in them all.
	Subgraphs float64
	Swaps     Swaps
	// Squares is the sum of squared deviations from Mean. AtLeast counts the networks that reach the real concentration.
	Mean, Squares, AtLeast []float64
}

// NewEnsemble returns an ensemble of no networks.
func NewEnsemble(classes int) *Ensemble {
	return &Ensemble{Mean: make([]float64, classes), Squares: make([]float64, classes), AtLeast: make([]float64, classes)}
}

// Compare counts the real network's classes in one random network for each generator.
func (n *Network) Compare(ctx context.Context, observed []Class, null Null, generators []*rand.Rand) (*Ensemble, error) {
	if null.Layered && n.layers == nil {
		return nil, errors.New("the graph's layers are not known")
	}
	codes, observedTotal := make([]Code, len(observed)), Total(observed)
	for i, class := range observed {
		codes[i] = class.Code
	}
	t, s, e := newClosedTally(n.alphabet, codes), n.newShuffler(null.Layered), NewEnsemble(len(observed))
	w := n.newWalk(t)
	for _, rng := range generators {
		clear(t.counts)
		if err := errors.Join(w.run(ctx, s.shuffle(null.Sweeps, rng, &e.Swaps), Scope{Keep: null.Keep, Rand: rng}), context.Cause(ctx)); err != nil {
			return nil, err
		}
		total := t.total()
		e.Networks++
		e.Subgraphs += total
		for i, count := range t.counts[1:] {
			share := float64(count) / max(total, 1)
			e.AtLeast[i] += float64(oneIf(share >= float64(observed[i].Count)/float64(observedTotal)))
			e.merge(i, share, 0, 1)
		}
	}
	return e, nil
}

// Total returns the number of subgraphs in a census.
func Total(classes []Class) (total uint64) {
	for _, class := range classes {
		total += class.Count
	}
	return total
}

// Add merges other into e. The last bits depend on the order of the calls.
func (e *Ensemble) Add(other *Ensemble) {
	e.Networks += other.Networks
	e.Subgraphs += other.Subgraphs
	e.Swaps.Tried += other.Swaps.Tried
	e.Swaps.Made += other.Swaps.Made
	for i := range e.Mean {
		e.AtLeast[i] += other.AtLeast[i]
		e.merge(i, other.Mean[i], other.Squares[i], other.Networks)
	}
}

// merge is Chan's update, for networks that e.Networks already includes. Equal values leave Squares exactly 0.
func (e *Ensemble) merge(class int, mean, squares float64, networks int) {
	delta, weight := mean-e.Mean[class], float64(networks)/float64(e.Networks)
	e.Mean[class] += delta * weight
	e.Squares[class] += squares + delta*delta*weight*float64(e.Networks-networks)
}

// Score compares a class's concentration with that in random networks.
type Score struct {
	Mean, Std float64
	// Z is (concentration - Mean) / Std, or NaN if the random networks do not vary.
	Z float64
	// P is the share of random networks with at least the real concentration.
	P float64
}

// Score scores a class, given its concentration in the real network.
func (e *Ensemble) Score(class int, concentration float64) Score {
	s := Score{Mean: e.Mean[class], Z: math.NaN(), P: e.AtLeast[class] / float64(e.Networks)}
	if e.Squares[class] > 0 {
		s.Std = math.Sqrt(e.Squares[class] / float64(e.Networks-1))
		s.Z = (concentration - s.Mean) / s.Std
	}
	return s
}
