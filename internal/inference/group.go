// Package inference tests whether groups of members differ, by permuting their labels.
package inference

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/connectome/connectome/internal/design"
	"github.com/connectome/connectome/internal/kernel"
)

// GroupTest compares the distances between groups with those within them. It is safe for concurrent use.
type GroupTest struct {
	layout design.Layout
	// squared has the mean squared distance from the members of each unit to those of each other.
	squared kernel.Matrix[float64]
	// sizes counts the units of each group, and pairs those within groups. No labelling changes them.
	sizes []int
	pairs float64
	// total is over all pairs of units.
	total    float64
	observed means
}

// means are the mean squared distances of one labelling.
type means struct{ between, within float64 }

// NewGroupTest prepares the test of a design on its members' n x n squared distances, which it keeps.
func NewGroupTest(squared []float64, d design.Design) (*GroupTest, error) {
	l, err := d.Layout()
	if err != nil {
		return nil, err
	}
	n, units := len(d.Groups), len(l.Labels)
	if len(squared) != n*n {
		return nil, errors.New("the labels and the members differ in number")
	}
	if units < n {
		squared = unitMeans(squared, n, l.Members)
	}
	t := &GroupTest{layout: l, squared: kernel.MatrixOf(squared, units, units), sizes: make([]int, l.Groups)}
	// Summed directly, the observed means lose nothing to cancellation.
	var between, within float64
	for u, a := range l.Labels {
		t.pairs += float64(t.sizes[a])
		t.sizes[a]++
		for v, d := range t.squared.Row(u) {
			if a == l.Labels[v] {
				within += d / 2
			} else {
				between += d / 2
			}
		}
	}
	if t.total = between + within; t.total == 0 {
		return nil, errors.New("all members are identical")
	}
	t.observed = t.meansOf(between, within)
	return t, nil
}

func (t *GroupTest) meansOf(between, within float64) means {
	units := float64(t.squared.Rows)
	return means{between / (units*(units-1)/2 - t.pairs), within / t.pairs}
}

// unitMeans leaves out the pairs within a unit: they are close whatever the groups are.
func unitMeans(squared []float64, n int, members [][]int) []float64 {
	units := len(members)
	means := make([]float64, units*units)
	for u, own := range members {
		for v, others := range members[:u] {
			var sum float64
			for _, i := range own {
				for _, j := range others {
					sum += squared[i*n+j]
				}
			}
			mean := sum / float64(len(own)*len(others))
			means[u*units+v], means[v*units+u] = mean, mean
		}
	}
	return means
}

// Means returns the mean squared distance of the pairs of subjects in different groups, and of those in the same group.
func (t *GroupTest) Means() (between, within float64) { return t.observed.between, t.observed.within }

// Sample draws count labellings, and returns how many are at least as extreme as the observed one.
func (t *GroupTest) Sample(ctx context.Context, count int, rng *rand.Rand) (int, error) {
	return t.countExtreme(ctx, count, func(labels []int) { t.layout.Shuffle(labels, rng) })
}

// Enumerate returns how many of all the labellings are at least as extreme as the observed one, which is among them.
func (t *GroupTest) Enumerate(ctx context.Context) (int, error) {
	return t.countExtreme(ctx, int(min(t.layout.Labellings(), math.MaxInt32)), t.layout.Advance)
}

// P returns the p-value for extreme out of count labellings, which are all there are if the test is exact.
func P(extreme, count int, exact bool) float64 {
	if exact {
		return float64(extreme) / float64(count)
	}
	return float64(extreme+1) / float64(count+1)
}

func (t *GroupTest) countExtreme(ctx context.Context, count int, step func(labels []int)) (extreme int, err error) {
	labels, batch := slices.Clone(t.layout.Labels), make([][]int, kernel.Labellings)
	within := kernel.WithinGroups{Weights: t.squared, Sizes: t.sizes}
	for ; count > 0 && ctx.Err() == nil; count -= len(batch) {
		batch = batch[:min(count, len(batch))]
		for i := range batch {
			step(labels)
			batch[i] = append(batch[i][:0], labels...)
		}
		sums := within.Sums(batch)
		for _, sum := range sums[:len(batch)] {
			if t.isExtreme(sum) {
				extreme++
			}
		}
	}
	return extreme, ctx.Err()
}

// isExtreme gives a labelling the benefit of rounding, so that one that ties with the observed one always counts.
func (t *GroupTest) isExtreme(within float64) bool {
	within -= 1e-12 * t.total
	m := t.meansOf(t.total-within, within)
	return m.between/t.observed.between*t.observed.within >= m.within
}
