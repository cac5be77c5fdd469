package kernel

import (
	"slices"

	"gonum.org/v1/gonum/floats"
)

//go:generate go run ./gen -family groups -out groups_amd64.s -stubs groups_stubs_amd64.go -pkg kernel

// Labellings is how many labellings [WithinGroups] sums at once.
const Labellings = 64

// WithinGroups sums the weights of the pairs of items that share a label. It keeps its buffers from one call to the next.
type WithinGroups struct {
	// Weights is symmetric, and zero on the diagonal.
	Weights Matrix[float64]
	// Sizes counts the items that each label has, in every labelling.
	Sizes []int

	byItem  [][Labellings]byte
	members [][]int32 // by labelling, then by label
	rowSums []float64
}

// Sums returns the sum under each of up to [Labellings] labellings of the items.
func (w *WithinGroups) Sums(labellings [][]int) (sums [Labellings]float64) {
	// Assembly visits every pair. Among more groups, it is faster to pick out the few pairs that count.
	const mostGroups = 32
	add := addWhereEqualAt[level]
	if add == nil || len(w.Sizes) > mostGroups {
		return w.gather(labellings)
	}
	w.byItem = slices.Grow(w.byItem[:0], w.Weights.Rows)[:w.Weights.Rows]
	for l, labels := range labellings {
		for i, label := range labels {
			w.byItem[i][l] = byte(label)
		}
	}
	var doubled [Labellings]float64 // as 8 x 8, transposed
	for i := 1; i < len(w.byItem); i++ {
		add(&doubled[0], &w.Weights.Row(i)[0], &w.byItem[0][0], &w.byItem[i][0], i)
	}
	for l := range labellings {
		sums[l] = doubled[l%8*8+l/8] / 2
	}
	return sums
}

// gather passes over the rows once, and adds up each item's weights to the earlier members of its group.
func (w *WithinGroups) gather(labellings [][]int) (sums [Labellings]float64) {
	groups := len(w.Sizes)
	if w.members == nil {
		w.members = make([][]int32, Labellings*groups)
		for i := range w.Weights.Rows {
			w.rowSums = append(w.rowSums, floats.Sum(w.Weights.Row(i)))
		}
	}
	for at := range w.members {
		w.members[at] = w.members[at][:0]
	}
	// Of two groups only the smaller is summed. Its rows add up to twice its own pairs plus all between the groups.
	skipped := -1
	if groups == 2 {
		skipped = slices.Index(w.Sizes, slices.Max(w.Sizes))
	}
	for i, rowSum := range w.rowSums {
		row := w.Weights.Row(i)
		for l, labels := range labellings {
			if labels[i] == skipped {
				sums[l] += rowSum / 2
				continue
			}
			earlier := &w.members[l*groups+labels[i]]
			sum := sumAt(row, *earlier)
			if *earlier = append(*earlier, int32(i)); skipped >= 0 {
				sum = 2*sum - rowSum/2
			}
			sums[l] += sum
		}
	}
	return sums
}

func sumAt(row []float64, at []int32) float64 {
	var a, b, c, d float64
	for ; len(at) >= 4; at = at[4:] {
		a, b, c, d = a+row[at[0]], b+row[at[1]], c+row[at[2]], d+row[at[3]]
	}
	for _, i := range at {
		a += row[i]
	}
	return (a + b) + (c + d)
}
