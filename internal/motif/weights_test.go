package motif

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// The paper's recipe, step by step, on sorted weights.
func TestPaperCutsFollowTheRecipe(t *testing.T) {
	for _, rng := range generators(50) {
		weights := make([]float64, 20+rng.IntN(3000))
		for i := range weights {
			weights[i] = 0.02 + 0.2*rng.NormFloat64()*rng.Float64()
		}
		got := must(PaperCuts([]Matrix{{Weights: weights[:7]}, {Weights: weights[7:]}}))
		slices.Sort(weights)
		var fit distuv.Normal
		fit.Mu, fit.Sigma = stat.PopMeanStdDev(weights, nil)
		var level float64
		for _, w := range weights {
			level = max(level, 0.55*fit.Prob(w))
		}
		low := slices.IndexFunc(weights, func(w float64) bool { return fit.Prob(w) >= level })
		high := low + slices.IndexFunc(weights[low:], func(w float64) bool { return fit.Prob(w) < level })
		want := Cuts{Low: weights[low], High: weights[high]}
		want.Negative, want.Positive = want.Low+(1.1*weights[0]-want.Low)/5, want.High+(1.1*slices.Max(weights)-want.High)/5
		if got != want {
			t.Fatalf("got %+v, want %+v", got, want)
		}
	}
	if _, err := PaperCuts([]Matrix{{Weights: []float64{2, 2}}}); err == nil {
		t.Error("equal weights have no cuts")
	}
}

func TestRulesColourWeights(t *testing.T) {
	weights := []float64{-4, -3, -2, -1, 0, 1, 2, 3, 4}
	pool := []Matrix{{Weights: weights}}
	for name, c := range map[string]struct {
		rule Rule
		want []int32
	}{
		"cuts":              {Cuts{-3, -1, 2, 4}.Colour, []int32{1, 2, 2, 0, 0, 0, 2, 2, 3}},
		"ties are kept":     {Strongest(weights, 3), []int32{1, 1, 0, 0, 0, 0, 0, 3, 3}},
		"0 is not":          {must(RulesFor(pool, nil, 1))[0], []int32{1, 1, 1, 1, 0, 3, 3, 3, 3}},
		"too small a share": {must(RulesFor(pool, nil, 0.01))[0], make([]int32, 9)},
	} {
		for i, w := range weights {
			if got := c.rule(w); got != c.want[i] {
				t.Errorf("%s: %v has colour %d, want %d", name, w, got, c.want[i])
			}
		}
	}
}

func TestEdgesLeadFromInputsToOutputs(t *testing.T) {
	g := FromWeights([]Matrix{{2, 3, []float64{0, 0, 1, 2, 0, 0}}, {1, 2, []float64{0, 3}}}, func(w float64) int32 { return int32(w) })
	if g.Nodes != 6 || !slices.Equal(g.Edges, []Edge{{2, 3, 1}, {0, 4, 2}, {4, 5, 3}}) || !slices.Equal(g.Layers, []int32{0, 0, 0, 1, 1, 2}) {
		t.Errorf("got %+v", g)
	}
}

func TestFindLayers(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	g := FromWeights([]Matrix{{9, 12, make([]float64, 108)}, {8, 9, make([]float64, 72)}, {7, 8, make([]float64, 56)}}, func(float64) int32 { return rng.Int32N(3) })
	for range 20 {
		rng.Shuffle(len(g.Edges), func(i, j int) { g.Edges[i], g.Edges[j] = g.Edges[j], g.Edges[i] })
		if layers, certain := g.FindLayers(); !certain || !slices.Equal(layers, g.Layers) {
			t.Fatalf("got %v, %v", layers, certain)
		}
	}
	g.Nodes, g.Edges = 38, append(g.Edges, Edge{36, 37, 1})
	if layers, certain := g.FindLayers(); certain || layers == nil {
		t.Errorf("two pieces: got %v, %v", layers, certain)
	}
	g.Edges = append(g.Edges, Edge{0, 35, 1})
	if layers, _ := g.FindLayers(); layers != nil {
		t.Errorf("a skip connection: got %v", layers)
	}
}

func TestBinaryTreeHasThePapersRowsAndClasses(t *testing.T) {
	const samples = 20_000
	draw, rows := BinaryTree(rand.New(rand.NewPCG(1, 1))), map[[Features]float32]bool{}
	var shares [Classes]float64
	for range samples {
		var row [Features]float32
		class := draw(row[:])
		rows[row], shares[class] = true, shares[class]+1.0/samples
		if row[1] != row[0] || row[2] != -row[0] || row[3+class] != 1 {
			t.Fatalf("class %d: %v", class, row)
		}
		for k := 1; k < Features/2; k++ {
			if row[2*k+1]+row[2*k+2] != row[k]-1 {
				t.Fatalf("node %d's children: %v", k, row)
			}
		}
	}
	for class, want := range []float64{0.35, 0.15, 0.35, 0.15} {
		if len(rows) != 16 || math.Abs(shares[class]-want) > 0.012 {
			t.Errorf("%d distinct rows, and the shares %v", len(rows), shares)
		}
	}
}

// In the authors' data each group starts at 1, and no value passes 7.
func TestIndependentClustersHaveOneRowForEachClass(t *testing.T) {
	var sum float32
	for _, rng := range generators(20) {
		draw, rows := IndependentClusters(rng), map[[Features]float32]int{}
		for range 100 {
			var row [Features]float32
			class := draw(row[:])
			rows[row] = class
		}
		for row, class := range rows {
			for i, value := range row {
				if active := i >= clusterStarts[class] && i < clusterStarts[class+1]; len(rows) != Classes || active != (value >= 1) || !active && value != -1 {
					t.Fatalf("class %d of %d rows: %v", class, len(rows), row)
				}
				sum += max(0, value)
			}
		}
	}
	const authors = 87.0 / Features
	if mean := sum / (20 * Features); mean < authors/1.5 || mean > authors*1.5 {
		t.Errorf("the mean value is %v, and the authors' %v", mean, authors)
	}
}

func TestShapesHaveTheirNamesAndIDs(t *testing.T) {
	for _, c := range []struct {
		matrix, name string
		id           uint64
	}{
		{"012003000", "feed-forward loop", 38}, {"0220000100030000", "diamond", 2182}, {"7011001100000000", "bi-fan", 204},
		{"0001100011000110000000000", "perceptron 3-2", 25368}, {"011101110", "triangle", 238}, {"010100100", "", 74},
	} {
		if shape := must(ParsePattern(c.matrix)).Shape(); shape.Name() != c.name || shape.ID() != c.id {
			t.Errorf("%s is %q, %d; want %q, %d", c.matrix, shape.Name(), shape.ID(), c.name, c.id)
		}
	}
	if len(names()) != len(knownShapes) {
		t.Error("two names are of one shape")
	}
}

func TestShapeScore(t *testing.T) {
	classes := []Score{{Z: 9, P: 0.05}, {Z: 3, P: 0.04}, {Z: math.NaN()}, {Z: 2}}
	if got := ShapeScore(classes, true); got != 3 {
		t.Errorf("got %v, want the largest significant Z", got)
	}
	if got := ShapeScore([]Score{{Z: -2, P: 1}}, false); got != -2 {
		t.Errorf("got %v, want the Z itself", got)
	}
}
