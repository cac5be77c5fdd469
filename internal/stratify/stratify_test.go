package stratify

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/connectome/connectome/internal/seed"
)

func checkPart(t *rapid.T, labels, part, rest []int32, share float64) {
	if all := slices.Sorted(slices.Values(slices.Concat(part, rest))); !slices.Equal(all, All(len(labels))) {
		t.Fatalf("%v and %v do not partition the rows", part, rest)
	}
	excess := map[int32]float64{}
	for _, label := range labels {
		excess[label] -= share
	}
	for _, row := range part {
		excess[labels[row]]++
	}
	for label, e := range excess {
		if math.Abs(e) >= 1+1e-9 {
			t.Fatalf("class %d is off its share by %v", label, e)
		}
	}
}

func TestPartsKeepProportions(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		labels := rapid.SliceOfN(rapid.Int32Range(0, 4), 1, 200).Draw(t, "labels")
		rng, rows := seed.Rand(rapid.Uint64().Draw(t, "seed")), All(len(labels))

		count := rapid.IntRange(0, len(labels)).Draw(t, "count")
		taken, rest := Take(rows, labels, count, rng)
		if len(taken) != count {
			t.Fatalf("took %d, want %d", len(taken), count)
		}
		checkPart(t, labels, taken, rest, float64(count)/float64(len(labels)))

		k := rapid.IntRange(2, 7).Draw(t, "k")
		var held []int32
		for _, fold := range Folds(rows, labels, k, rng) {
			checkPart(t, labels, fold.Held, fold.Rest, 1/float64(k))
			held = append(held, fold.Held...)
		}
		if slices.Sort(held); !slices.Equal(held, rows) {
			t.Fatalf("held out %v", held)
		}
	})
}

func TestSeedChoosesTheRows(t *testing.T) {
	labels := make([]int32, 100)
	take := func(s uint64) []int32 {
		taken, _ := Take(All(100), labels, 10, seed.Rand(s))
		return taken
	}
	if !slices.Equal(take(1), take(1)) || slices.Equal(take(1), take(2)) {
		t.Error("the rows are not a function of the seed")
	}
}
