package inference

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
)

// GroupTest compares the distances between groups with those within them. It is safe for concurrent use.
type GroupTest struct {
	layout
	// squared[u*units+v] is the mean squared distance from the members of unit u to those of another unit v.
	squared []float64
	rowSums []float64
	// total is over all pairs of units.
	total    float64
	observed means
}

// means are the mean squared distances of one labelling.
type means struct{ between, within float64 }

// NewGroupTest prepares the test of a design on its members' n x n squared distances, which it keeps.
func NewGroupTest(squared []float64, d Design) (*GroupTest, error) {
	l, err := d.layout()
	if err != nil {
		return nil, err
	}
	n, units := len(d.Groups), len(l.labels)
	if len(squared) != n*n {
		return nil, errors.New("the labels and the members differ in number")
	}
	t := &GroupTest{layout: l, squared: squared, rowSums: make([]float64, units)}
	if units < n {
		t.squared = unitMeans(squared, n, l.members)
	}
	for u := range units {
		for _, d := range t.squared[u*units : (u+1)*units] {
			t.rowSums[u] += d
		}
		t.total += t.rowSums[u] / 2
	}
	if t.total == 0 {
		return nil, errors.New("all members are identical")
	}

	// Summed directly, the observed means lose nothing to cancellation.
	var between, within float64
	for u, a := range l.labels {
		for v, b := range l.labels {
			if a == b {
				within += t.squared[u*units+v] / 2
			} else {
				between += t.squared[u*units+v] / 2
			}
		}
	}
	observed := t.newLabelling()
	t.arrange(observed, l.labels)
	t.observed = means{between / (pairs(units) - observed.pairs), within / observed.pairs}
	return t, nil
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

func pairs(n int) float64 { return float64(n) * float64(n-1) / 2 }

// Means returns the mean squared distance of the pairs of subjects in different groups, and of those in the same group.
func (t *GroupTest) Means() (between, within float64) { return t.observed.between, t.observed.within }

// Statistic returns the ratio of the two means. It is +Inf if the members of every group coincide.
func (t *GroupTest) Statistic() float64 { return t.observed.between / t.observed.within }

// Sample draws count labellings, and returns how many are at least as extreme as the observed one.
func (t *GroupTest) Sample(ctx context.Context, count int, rng *rand.Rand) (int, error) {
	return t.countExtreme(ctx, count, func(labels []int) { t.shuffle(labels, rng) })
}

// Enumerate returns how many of all the labellings are at least as extreme as the observed one, which is among them.
func (t *GroupTest) Enumerate(ctx context.Context) (int, error) {
	return t.countExtreme(ctx, int(min(t.labellings(), math.MaxInt32)), t.advance)
}

// P returns the p-value for extreme out of count labellings, which are all there are if the test is exact.
func P(extreme, count int, exact bool) float64 {
	if exact {
		return float64(extreme) / float64(count)
	}
	return float64(extreme+1) / float64(count+1)
}

// A labelling is arranged for summing: each unit's earlier fellows in its group are order[from[u]:to[u]].
type labelling struct {
	order, from, to []int32
	starts, next    []int32 // by group
	pairs, within   float64
}

func (t *GroupTest) newLabelling() *labelling {
	units := len(t.labels)
	return &labelling{
		order: make([]int32, units), from: make([]int32, units), to: make([]int32, units),
		starts: make([]int32, t.groups+1), next: make([]int32, t.groups),
	}
}

func (t *GroupTest) arrange(l *labelling, labels []int) {
	clear(l.starts)
	for _, g := range labels {
		l.starts[g+1]++
	}
	l.pairs, l.within = 0, 0
	for g := range t.groups {
		l.pairs += pairs(int(l.starts[g+1]))
		l.starts[g+1] += l.starts[g]
	}
	copy(l.next, l.starts)
	for u, g := range labels {
		l.order[l.next[g]], l.from[u], l.to[u] = int32(u), l.starts[g], l.next[g]
		l.next[g]++
	}
	if t.groups != 2 {
		return
	}
	// Of two groups only the smaller is summed. Its rows add up to twice its own pairs plus all between the groups.
	smaller, larger := l.order[:l.starts[1]], l.order[l.starts[1]:]
	if len(smaller) > len(larger) {
		smaller, larger = larger, smaller
	}
	for _, u := range larger {
		l.to[u] = l.from[u]
	}
	l.within = t.total
	for _, u := range smaller {
		l.within -= t.rowSums[u]
	}
}

// batchSize labellings share each row of the matrix while it is in the cache.
const batchSize = 32

func (t *GroupTest) countExtreme(ctx context.Context, count int, step func(labels []int)) (extreme int, err error) {
	labels := slices.Clone(t.labels)
	batch := make([]*labelling, batchSize)
	for i := range batch {
		batch[i] = t.newLabelling()
	}
	for ; count > 0 && ctx.Err() == nil; count -= len(batch) {
		batch = batch[:min(count, batchSize)]
		for _, l := range batch {
			step(labels)
			t.arrange(l, labels)
		}
		t.sumWithin(batch)
		for _, l := range batch {
			if t.isExtreme(l) {
				extreme++
			}
		}
	}
	return extreme, ctx.Err()
}

// cachedUnits is the most units whose whole matrix stays in the cache.
const cachedUnits = 320

func (t *GroupTest) sumWithin(batch []*labelling) {
	units, weight := len(t.labels), 1.0
	if t.groups == 2 {
		weight = 2
	}
	if units <= cachedUnits { // group by group the sums lengthen in steps of one, which the processor predicts
		for _, l := range batch {
			for _, u := range l.order {
				l.within += weight * gatherSum(t.squared[int(u)*units:][:units], l.order[l.from[u]:l.to[u]])
			}
		}
		return
	}
	for u := range units {
		row := t.squared[u*units : (u+1)*units]
		for _, l := range batch {
			l.within += weight * gatherSum(row, l.order[l.from[u]:l.to[u]])
		}
	}
}

// isExtreme gives a labelling the benefit of rounding, so that one that ties with the observed one always counts.
func (t *GroupTest) isExtreme(l *labelling) bool {
	within := l.within - 1e-12*t.total
	between := (t.total - within) / (pairs(len(t.labels)) - l.pairs)
	return between/t.observed.between*t.observed.within >= within/l.pairs
}

func gatherSum(row []float64, at []int32) float64 {
	var a, b, c, d float64
	for ; len(at) >= 4; at = at[4:] {
		a += row[at[0]]
		b += row[at[1]]
		c += row[at[2]]
		d += row[at[3]]
	}
	for _, i := range at {
		a += row[i]
	}
	return (a + b) + (c + d)
}
