package rips

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/graph/path"
	"gonum.org/v1/gonum/graph/simple"

	"github.com/connectome/connectome/internal/diagram"
	"github.com/connectome/connectome/internal/kernel"
)

// naive reduces the whole boundary matrix, column by column.
func naive(distances []float64, nodes int) (diagrams [2]diagram.Diagram) {
	type simplex struct {
		value     float64
		dimension int
		faces     []int
	}
	all := make([]simplex, nodes)
	for i := range nodes {
		for j := i + 1; j < nodes; j++ {
			all = append(all, simplex{distances[len(all)-nodes], 1, []int{i, j}})
		}
	}
	for _, e := range all[nodes:] {
		i, j := e.faces[0], e.faces[1]
		for k := j + 1; k < nodes; k++ {
			faces := []int{nodes + kernel.CondensedIndex(nodes, i, j), nodes + kernel.CondensedIndex(nodes, i, k), nodes + kernel.CondensedIndex(nodes, j, k)}
			all = append(all, simplex{max(e.value, all[faces[1]].value, all[faces[2]].value), 2, faces})
		}
	}
	order, places := make([]int, len(all)), make([]int, len(all))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(all[a].value, all[b].value) })
	reduced, open := map[int]*big.Int{}, map[int]simplex{}
	for place, s := range order {
		places[s] = place
		column := new(big.Int)
		for _, face := range all[s].faces {
			column.SetBit(column, places[face], 1)
		}
		for reduced[column.BitLen()-1] != nil {
			column.Xor(column, reduced[column.BitLen()-1])
		}
		if low := column.BitLen() - 1; low >= 0 {
			if born := open[low]; born.value < all[s].value {
				diagrams[born.dimension] = append(diagrams[born.dimension], diagram.Bar{Birth: born.value, Death: all[s].value})
			}
			reduced[low] = column
			delete(open, low)
		} else if all[s].dimension < 2 {
			open[place] = all[s]
		}
	}
	for s := range maps.Values(open) {
		diagrams[s.dimension] = append(diagrams[s.dimension], diagram.Bar{Birth: s.value, Death: math.Inf(1)})
	}
	for _, d := range diagrams {
		slices.SortFunc(d, diagram.Bar.Compare)
	}
	return diagrams
}

// random draws distances that are independent, heavily tied, Euclidean, or short only between two halves.
func random(rng *rand.Rand, nodes, style int) (distances []float64) {
	points := make([][]float64, nodes)
	for i := range points {
		points[i] = []float64{rng.Float64(), rng.Float64(), rng.Float64()}
	}
	for i := range nodes {
		for j := i + 1; j < nodes; j++ {
			distances = append(distances, []float64{
				rng.Float64(), float64(rng.IntN(6)), floats.Distance(points[i], points[j], 2), rng.Float64() + float64((i+j+1)%2),
			}[style%4])
		}
	}
	return distances
}

func TestPersistenceAgreesWithNaiveReduction(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for round := range 600 {
		nodes := rng.IntN(20)
		if round < 4 {
			nodes = 70 // past one word of nodes, and of cocycles
		}
		distances := random(rng, nodes, round)
		h0, h1, err := Persistence(t.Context(), distances, nodes, Memory(nodes))
		if want := naive(distances, nodes); err != nil || !slices.Equal(h0, want[0]) || !slices.Equal(h1, want[1]) {
			t.Fatalf("round %d: got %v and %v (%v), want %v", round, h0, h1, err, want)
		}
	}
}

func TestEqualAndExtremeDistances(t *testing.T) {
	for _, c := range []struct {
		side, across float64
		h0, h1       int
	}{{0, 0, 1, 0}, {1, 1, 4, 0}, {5e-324, 1e-323, 4, 1}, {1e-300, 1e308, 4, 1}} {
		square := []float64{c.side, c.across, c.side, c.side, c.across, c.side}
		if h0, h1, err := Persistence(t.Context(), square, 4, Memory(4)); err != nil || len(h0) != c.h0 || len(h1) != c.h1 {
			t.Errorf("%+v: got %v and %v (%v)", c, h0, h1, err)
		}
	}
}

func TestShortestPathsAgreeWithGonum(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 1))
	for round := range 80 {
		nodes := 1 + rng.IntN(50)
		lengths := random(rng, nodes, round)
		g := simple.NewWeightedUndirectedGraph(0, math.Inf(1))
		for i := range nodes - 1 {
			for j := range row(lengths, nodes, i) {
				length := &row(lengths, nodes, i)[j]
				*length += float64(round%3)/4 + 1e-3*rng.Float64()
				g.SetWeightedEdge(simple.WeightedEdge{F: simple.Node(i), T: simple.Node(i + 1 + j), W: *length})
			}
		}
		if err := ShortestPaths(t.Context(), lengths, nodes); err != nil {
			t.Fatal(err)
		}
		paths, _ := path.FloydWarshall(g)
		for i := range nodes - 1 {
			for j, got := range row(lengths, nodes, i) {
				if want := paths.Weight(int64(i), int64(i+1+j)); math.Abs(got-want) > 1e-14 {
					t.Fatalf("round %d: from %d to %d is %v, want %v", round, i, i+1+j, got, want)
				}
			}
		}
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, _, err := Persistence(ctx, []float64{1, 2, 3}, 3, Memory(3))
	if !errors.Is(err, context.Canceled) || !errors.Is(ShortestPaths(ctx, []float64{1, 2, 3}, 3), context.Canceled) {
		t.Error("a cancelled computation went on")
	}
}
