package motif

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// The paper's own graphs have no licence, so they stay outside the repository.
var paperGraphs = []string{"normal_init", "normal_tree", "normal_clus", "orth_init", "orth_tree", "orth_clus"}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func paperFile(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("../../../shared/data/motifs", name))
	if err != nil {
		t.Skip(err)
	}
	return string(data)
}

func paperGraph(t testing.TB, name string) Graph {
	g := Graph{Nodes: 65, Layers: LayerOfEach([]int{31, 20, 10, 4})}
	for line := range strings.Lines(paperFile(t, name+"_Graph.txt")) {
		var e Edge
		must(fmt.Sscan(line, &e.From, &e.To, &e.Colour))
		g.Edges = append(g.Edges, e)
	}
	return g
}

func countsOf(t testing.TB, g Graph, size int) map[string]uint64 {
	n, counts := must(Prepare(g, size)), map[string]uint64{}
	for _, class := range must(n.Census(t.Context(), Scope{})) {
		key := n.Pattern(class.Code).String()
		if counts[key] != 0 {
			t.Fatalf("class %s has two codes", key)
		}
		counts[key] = class.Count
	}
	return counts
}

func generators(count int) (all []*rand.Rand) {
	for i := range count {
		all = append(all, rand.New(rand.NewPCG(uint64(i+1)*golden, 7)))
	}
	return all
}

func TestCountsOfThePapersGraphs(t *testing.T) {
	type counts struct {
		ByClass map[string]uint64 `json:"by_class"`
	}
	for _, name := range paperGraphs {
		var expected struct {
			Sizes map[int]struct {
				Coloured, Uncoloured counts
				Undirected           counts `json:"undirected_uncoloured"`
			}
		}
		if err := json.Unmarshal([]byte(paperFile(t, name+"_expected.json")), &expected); err != nil || len(expected.Sizes) < 3 {
			t.Fatal(name, err)
		}
		for size, want := range expected.Sizes {
			g := paperGraph(t, name)
			check := func(kind string, want counts) {
				if got := countsOf(t, g, size); !maps.Equal(got, want.ByClass) {
					t.Errorf("%s, size %d, %s: the counts differ (%d classes, want %d)", name, size, kind, len(got), len(want.ByClass))
				}
			}
			check("coloured", want.Coloured)
			for i := range g.Edges {
				g.Edges[i].Colour = 1
			}
			check("uncoloured", want.Uncoloured)
			g.Undirected = true
			check("undirected", want.Undirected)
		}
	}
}

// FANMOD's means are of 100 networks, so they differ from the true ones by about a tenth of a standard deviation.
func TestRandomNetworksAgreeWithFANMOD(t *testing.T) {
	_, blocks, _ := strings.Cut(paperFile(t, "normal_tree_s4_out.csv"), "[Random],[Random]")
	reader := csv.NewReader(strings.NewReader(blocks))
	reader.FieldsPerRecord = -1
	rows := must(reader.ReadAll())

	const networks = 1000
	n := must(Prepare(paperGraph(t, "normal_tree"), 4))
	observed := must(n.Census(t.Context(), Scope{}))
	e := must(n.Compare(t.Context(), observed, Null{Sweeps: DefaultSweeps}, generators(networks)))
	scores := map[Pattern]Score{}
	for i, class := range observed {
		scores[n.Pattern(class.Code)] = e.Score(i, 0)
	}
	var squares, worst float64
	for i := 0; i < len(rows); i += 4 {
		pattern := must(ParsePattern(rows[i][1] + rows[i+1][1] + rows[i+2][1] + rows[i+3][1]))
		mean := must(strconv.ParseFloat(strings.TrimSuffix(rows[i][3], "%"), 64)) / 100
		errors := (mean - scores[pattern].Mean) / (scores[pattern].Std * math.Sqrt(1.0/100+1.0/networks))
		squares, worst = squares+errors*errors, max(worst, math.Abs(errors))
	}
	rms := math.Sqrt(squares / float64(len(observed)))
	t.Logf("means differ by %.2f standard errors (root mean square), and by %.2f at most; %.4f of tries swap", rms, worst, float64(e.Swaps.Made)/float64(e.Swaps.Tried))
	if len(rows) != 4*len(observed) || !(rms < 1.25 && worst < 4) {
		t.Errorf("the means of %d classes are not within sampling error of FANMOD's %d", len(observed), len(rows)/4)
	}
	if share := float64(e.Swaps.Made) / float64(e.Swaps.Tried); math.Abs(share-62235.0/116362) > 0.01 {
		t.Errorf("%.3f of the tries swap, unlike FANMOD's", share)
	}
}

func BenchmarkCensus(b *testing.B) {
	g := paperGraph(b, "normal_tree")
	for size := 4; size <= MaxSize; size++ {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				must(must(Prepare(g, size)).Census(b.Context(), Scope{}))
			}
		})
	}
}

func BenchmarkTwentyFiveRandomNetworks(b *testing.B) {
	for size := 4; size <= 5; size++ {
		n := must(Prepare(paperGraph(b, "normal_tree"), size))
		observed := must(n.Census(b.Context(), Scope{}))
		for _, layered := range []bool{false, true} {
			b.Run(fmt.Sprint(size, layered), func(b *testing.B) {
				for b.Loop() {
					must(n.Compare(b.Context(), observed, Null{Layered: layered, Sweeps: DefaultSweeps}, generators(25)))
				}
			})
		}
	}
}

func TestIDsAreFANMODs(t *testing.T) {
	var want map[int]map[uint64]string
	if err := json.Unmarshal([]byte(paperFile(t, "fanmod_ids.json")), &want); err != nil || len(want[4])+len(want[5]) != len(ids()) {
		t.Fatal(err, len(ids()))
	}
	for _, shapes := range want {
		for id, matrix := range shapes {
			if got := must(ParsePattern(matrix)).ID(); got != id {
				t.Errorf("%s has ID %d, want %d", matrix, got, id)
			}
		}
	}
}
