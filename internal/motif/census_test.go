package motif

import (
	"context"
	"errors"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/combin"
)

// randomGraph has no loops or repeats. Directed ones have mutual edges.
func randomGraph(rng *rand.Rand, nodes int, density float64, edgeColours, nodeColours int32, undirected bool) Graph {
	g := Graph{Nodes: nodes, Undirected: undirected}
	for u := range int32(nodes) {
		for v := range int32(nodes) {
			if u != v && (u < v || !undirected) && rng.Float64() < density {
				g.Edges = append(g.Edges, Edge{u, v, 1 + rng.Int32N(edgeColours)})
			}
		}
		if nodeColours > 0 {
			g.NodeColours = append(g.NodeColours, 3*rng.Int32N(nodeColours))
		}
	}
	return g
}

// bruteForce tries every set of nodes in every order.
func bruteForce(g Graph, size int) map[string]uint64 {
	cells := make([]int32, g.Nodes*g.Nodes)
	for _, e := range g.Edges {
		if cells[int(e.From)*g.Nodes+int(e.To)] = e.Colour; g.Undirected {
			cells[int(e.To)*g.Nodes+int(e.From)] = e.Colour
		}
	}
	for node, colour := range g.NodeColours {
		cells[node*g.Nodes+node] = colour
	}
	counts, orders, text := map[string]uint64{}, combin.Permutations(size, size), make([]byte, size*size)
	for _, set := range combin.Combinations(g.Nodes, size) {
		reached := set[:1:1]
		for i := 0; i < len(reached); i++ {
			for _, v := range set {
				if u := reached[i]; cells[u*g.Nodes+v]+cells[v*g.Nodes+u] > 0 && !slices.Contains(reached, v) {
					reached = append(reached, v)
				}
			}
		}
		if len(reached) < size {
			continue
		}
		least := "z"
		for _, order := range orders {
			for i, u := range order {
				for j, v := range order {
					text[i*size+j] = "0123456789abcdef"[cells[set[u]*g.Nodes+set[v]]]
				}
			}
			if string(text) < least {
				least = string(text)
			}
		}
		counts[least]++
	}
	return counts
}

func TestCensusEqualsBruteForce(t *testing.T) {
	for trial := range 400 {
		rng := rand.New(rand.NewPCG(uint64(trial), 1))
		size := MinSize + trial%4
		edgeColours, nodeColours := 1+rng.Int32N(3), rng.Int32N(4)
		if size == MaxSize && edgeColours > 1 {
			nodeColours = 0
		} else if size < 5 && trial%3 == 0 {
			edgeColours = MaxColour
		}
		g := randomGraph(rng, size+rng.IntN(12-size), rng.Float64(), edgeColours, nodeColours, rng.IntN(2) == 0)
		if got, want := countsOf(t, g, size), bruteForce(g, size); !maps.Equal(got, want) {
			t.Fatalf("trial %d, size %d, %+v:\n got %v\nwant %v", trial, size, g, got, want)
		}
	}
}

// Regular graphs defeat the hash of surroundings, so this is where a wrong canonical form would show.
func TestClassesAreAsManyAsKnown(t *testing.T) {
	for _, c := range []struct {
		size, classes int
		undirected    bool
	}{{3, 13, false}, {4, 199, false}, {5, 9364, false}, {5, 21, true}, {6, 112, true}} { // OEIS A003085 and A001349
		joints := []pair{{joint: 0x11}, {joint: 0x10}}
		if c.undirected {
			joints = joints[:1]
		}
		a, classes := must(newAlphabet(c.size, joints, nil)), map[Code]bool{}
		for code := range Code(1) << (a.jointBits * uint(c.size*(c.size-1)/2)) {
			var s subgraph
			a.unpack(code, &s)
			reached := 1
			for range c.size {
				for _, l := range s.links[:s.joined] {
					if ends := 1<<l.i | 1<<l.j; reached&ends != 0 {
						reached |= ends
					}
				}
			}
			if reached == 1<<c.size-1 {
				classes[a.canonical(code)] = true
			}
		}
		if len(classes) != c.classes {
			t.Errorf("%+v: got %d classes", c, len(classes))
		}
	}
}

func TestPartsAddUpToTheWhole(t *testing.T) {
	g := randomGraph(rand.New(rand.NewPCG(1, 2)), 24, 0.1, 2, 0, false)
	for size := MinSize; size <= MaxSize; size++ {
		n, sum := must(Prepare(g, size)), map[string]uint64{}
		for part := range 5 {
			for _, class := range must(n.Census(t.Context(), Scope{Part: part, Parts: 5})) {
				sum[n.Pattern(class.Code).String()] += class.Count
			}
		}
		if !maps.Equal(sum, countsOf(t, g, size)) {
			t.Errorf("size %d: the parts differ from the whole", size)
		}
	}
}

func TestSamplesAndEstimatesAreNearTheTruth(t *testing.T) {
	g := randomGraph(rand.New(rand.NewPCG(3, 4)), 120, 0.03, 1, 0, false)
	for size := MinSize; size <= MaxSize; size++ {
		n := must(Prepare(g, size))
		exact, e := float64(Total(must(n.Census(t.Context(), Scope{})))), must(n.Estimate(t.Context()))
		if ratio := e.Subgraphs / exact; ratio < 0.6 || ratio > 1.6 {
			t.Errorf("size %d: estimated %g of %g subgraphs", size, e.Subgraphs, exact)
		}
		const fraction, samples = 0.02, 200
		var sum, squares float64
		for _, rng := range generators(samples) {
			miss := float64(Total(must(n.Census(t.Context(), Scope{Keep: e.Keep(fraction), Rand: rng}))))/fraction - exact
			sum, squares = sum+miss, squares+miss*miss
		}
		if !(math.Abs(sum) < 3.5*math.Sqrt(squares)) {
			t.Errorf("size %d: samples miss %g subgraphs by %g on average", size, exact, sum/samples)
		}
	}
}

func TestClassifyingIsEstimated(t *testing.T) {
	n := must(Prepare(randomGraph(rand.New(rand.NewPCG(3, 5)), 100, 0.1, 2, 0, false), 5))
	w, e := n.newWalk(newTally(n.alphabet)), must(n.Estimate(t.Context()))
	if err := w.run(t.Context(), n.links, Scope{}); err != nil {
		t.Fatal(err)
	}
	e.Steps = 4 * warmingSteps // so that it takes samples
	if ratio := must(n.ClassifyingSteps(t.Context(), e, false)) / float64(stepsPerMiss*w.tally.misses); !(ratio > 0.6 && ratio < 2) {
		t.Errorf("the estimate is %v times the work", ratio)
	}
}

func TestForgettingKeepsTheCounts(t *testing.T) {
	n := must(Prepare(randomGraph(rand.New(rand.NewPCG(5, 6)), 20, 0.2, 2, 0, false), 4))
	tally := newTally(n.alphabet)
	for range 2 {
		if err := n.newWalk(tally).run(t.Context(), n.links, Scope{}); err != nil {
			t.Fatal(err)
		}
		tally.forget()
	}
	for i, class := range must(n.Census(t.Context(), Scope{})) {
		if tally.counts[i+1] != 2*class.Count {
			t.Fatalf("class %d has %d, want twice %d", i, tally.counts[i+1], class.Count)
		}
	}
}

func TestCensusStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	n := must(Prepare(randomGraph(rand.New(rand.NewPCG(7, 8)), 500, 0.3, 1, 0, true), 6))
	if _, err := n.Census(ctx, Scope{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestLoopsAndRepeatsDoNotCount(t *testing.T) {
	g := Graph{Nodes: 4, Edges: []Edge{{2, 2, 1}, {1, 2, 3}, {0, 1, 1}, {1, 2, 3}, {2, 1, 2}}}
	if got, want := must(g.Simplified()).Edges, []Edge{{0, 1, 1}, {1, 2, 3}, {2, 1, 2}}; !slices.Equal(got, want) || must(Prepare(g, 3)).Edges != 3 {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestBadGraphsAreRefused(t *testing.T) {
	for want, g := range map[string]Graph{
		"outside the graph":                        {Nodes: 2, Edges: []Edge{{0, 2, 1}}},
		"has colour 0":                             {Nodes: 2, Edges: []Edge{{0, 1, 0}}},
		"node 1 has colour 16":                     {Nodes: 2, NodeColours: []int32{0, 16}},
		"the layers hold 1":                        {Nodes: 2, Layers: []int32{0}},
		"edge 1 0 is given twice":                  {Nodes: 2, Edges: []Edge{{1, 0, 1}, {1, 0, 2}}},
		"edge 0 1 is given twice, in different co": {Nodes: 2, Undirected: true, Edges: []Edge{{0, 1, 1}, {1, 0, 2}}},
		"too many colours for size 6":              randomGraph(rand.New(rand.NewPCG(1, 1)), 30, 0.5, 7, 0, false),
	} {
		if _, err := Prepare(g, 6); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
