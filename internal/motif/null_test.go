package motif

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
)

// degrees counts each node's neighbours by joint, colour and, if layered, layer. It fails on a loop or a repeated pair.
func degrees(t *testing.T, n *Network, links []link, layered bool) map[[4]int32]int {
	counts, seen := map[[4]int32]int{}, map[[2]int32]bool{}
	for _, l := range links {
		for _, l := range []link{l, n.turned(l)} {
			if seen[[2]int32{l.u, l.v}] {
				t.Fatalf("pair %d %d is there twice", l.u, l.v)
			}
			seen[[2]int32{l.u, l.v}] = true
			counts[[4]int32{l.u, int32(l.letter), int32(n.kinds[l.v]), n.layers[l.v] * int32(oneIf(layered))}]++
		}
	}
	return counts
}

func TestSwapsKeepDegreesByColourAndLayer(t *testing.T) {
	for trial := range 120 {
		rng := rand.New(rand.NewPCG(uint64(trial), 2))
		nodes, density := 40, 0.1+0.3*rng.Float64()
		if trial%40 == 0 { // too sparse for a bit matrix
			nodes, density = 3000, 0.0002
		}
		g := randomGraph(rng, nodes, density, 1+rng.Int32N(3), rng.Int32N(3), trial%3 == 0)
		g.Layers = LayerOfEach([]int{nodes / 2, nodes / 4, nodes / 4})
		n := must(Prepare(g, 3))
		for _, layered := range []bool{false, true} {
			var swaps Swaps
			links := n.newShuffler(layered).shuffle(3, rng, &swaps)
			if !maps.Equal(degrees(t, n, links, layered), degrees(t, n, n.links, layered)) {
				t.Fatalf("trial %d, layered %v: the degrees changed", trial, layered)
			}
			if swaps.Made == 0 || !layered && maps.Equal(degrees(t, n, links, true), degrees(t, n, n.links, true)) {
				t.Fatalf("trial %d, layered %v: too little changed", trial, layered)
			}
		}
	}
}

// Six nodes of degree 1 can be matched in 15 ways, and most are reached only by turning edges round.
func TestUndirectedSwapsReachEveryGraphEvenly(t *testing.T) {
	n := must(Prepare(Graph{Nodes: 6, Undirected: true, Edges: []Edge{{0, 1, 1}, {2, 3, 1}, {4, 5, 1}}}, 3))
	s, seen := n.newShuffler(false), map[[6]int32]int{}
	for _, rng := range generators(6000) {
		var partners [6]int32
		for _, l := range s.shuffle(DefaultSweeps, rng, &Swaps{}) {
			partners[l.u], partners[l.v] = l.v, l.u
		}
		seen[partners]++
	}
	if counts := slices.Sorted(maps.Values(seen)); len(counts) != 15 || counts[0] < 330 || counts[14] > 470 {
		t.Errorf("got %v, want 15 counts near 400", counts)
	}
}

func TestScoresAgreeWithGonum(t *testing.T) {
	n := must(Prepare(randomGraph(rand.New(rand.NewPCG(1, 3)), 30, 0.1, 2, 0, false), 3))
	observed, null := must(n.Census(t.Context(), Scope{})), Null{Sweeps: 3}
	merged := NewEnsemble(len(observed))
	for batch := range slices.Chunk(generators(20), 7) {
		merged.Add(must(n.Compare(t.Context(), observed, null, batch)))
	}
	shares := map[Code][]float64{}
	for i, rng := range generators(20) {
		random := *n
		random.links = n.newShuffler(false).shuffle(null.Sweeps, rng, &Swaps{})
		classes := must(random.Census(t.Context(), Scope{}))
		for _, class := range slices.Concat(observed, classes) {
			if shares[class.Code] == nil {
				shares[class.Code] = make([]float64, 20)
			}
		}
		for _, class := range classes {
			shares[class.Code][i] = float64(class.Count) / float64(Total(classes))
		}
	}
	for i, class := range observed {
		own := float64(class.Count) / float64(Total(observed))
		mean, std := stat.MeanStdDev(shares[class.Code], nil)
		reached := len(slices.DeleteFunc(shares[class.Code], func(share float64) bool { return share < own }))
		got := merged.Score(i, own)
		if math.Abs(got.Mean-mean) > 1e-15 || math.Abs(got.Std-std) > 1e-15 || got.P != float64(reached)/20 ||
			std > 0 && !(math.Abs(got.Z-(own-mean)/std) < 1e-9) {
			t.Errorf("class %d: got %+v, want mean %v, std %v, and %d networks at least as high", i, got, mean, std, reached)
		}
	}
}

// Between layers, the degrees alone fix how many subgraphs of three nodes there are.
func TestWhatSwapsCannotChangeIsNotSignificant(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	chain := []Matrix{{8, 9, make([]float64, 72)}, {5, 8, make([]float64, 40)}}
	n := must(Prepare(FromWeights(chain, func(float64) int32 { return rng.Int32N(3) }), 3))
	observed := must(n.Census(t.Context(), Scope{}))
	e := must(n.Compare(t.Context(), observed, Null{Layered: true, Sweeps: 3}, generators(30)))
	for i, class := range observed {
		if s := e.Score(i, float64(class.Count)/float64(Total(observed))); e.Swaps.Made == 0 || !math.IsNaN(s.Z) || s.P != 1 {
			t.Errorf("class %d: got %+v after %d swaps", i, s, e.Swaps.Made)
		}
	}
}

func TestSparsePairSetAgreesWithAMap(t *testing.T) {
	const degree = 8                // which the pairs below can reach
	starts := make([]int32, 50_000) // too many nodes for a bit matrix
	for node := range starts {
		starts[node] = degree * int32(node)
	}
	rng, s, want := rand.New(rand.NewPCG(9, 9)), newPairSet(starts), map[[2]int32]bool{}
	for range 20_000 {
		pair := [2]int32{rng.Int32N(degree), degree + rng.Int32N(degree)}
		if s.bits != nil || s.has(pair[1], pair[0]) != want[pair] {
			t.Fatalf("the set is wrong about %v", pair)
		}
		if want[pair] = !want[pair]; want[pair] {
			s.add(pair[0], pair[1])
		} else {
			s.remove(pair[1], pair[0])
		}
	}
}
