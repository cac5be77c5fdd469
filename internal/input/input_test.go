package input

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/arrayio"
	"github.com/connectome/connectome/internal/job/graphs"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// inFolder moves the test into a new folder of files, given as name, text, name, text...
func inFolder(t *testing.T, files ...string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for file := range slices.Chunk(files, 2) {
		must(0, os.MkdirAll(filepath.Dir(file[0]), 0o700))
		must(0, os.WriteFile(file[0], []byte(file[1]), 0o600))
	}
}

// ramp is the array 0, 1, 2... of a shape.
func ramp(key string, shape ...int) arrayio.Output {
	n := 1
	for _, length := range shape {
		n *= length
	}
	return arrayio.Slice(key, each(indices(n), func(i int) float64 { return float64(i) }), shape...)
}

type loaded struct {
	*Set
	store *store.Transient
	notes string
}

func load(t *testing.T, paths string, o Options, needs Needs) (*loaded, error) {
	t.Helper()
	l := &loaded{store: store.NewTransient("")}
	sources := each(strings.Fields(paths), func(path string) Source { return Source{Path: path} })
	var err error
	if l.Set, err = Load(t.Context(), l.store, sources, o, needs, func(text string) { l.notes += text + "\n" }); err == nil {
		t.Cleanup(func() { _ = l.Close() })
	}
	return l, err
}

// spell writes each member as "name [nodes] [values]", with a graph's values above its diagonal as a task reads them.
func (l *loaded) spell(t *testing.T) (string, error) {
	t.Helper()
	var lines []string
	for i, m := range l.Members {
		err := graphs.Validate(m.GetGraph())
		var values []float64
		if a := m.GetGraph().GetActivations(); err == nil && a != nil {
			shape := each(a.GetValues().GetShape(), func(n int64) int { return int(n) })
			matrix := arrayio.FromSlice("", must(array.Get[float64](t.Context(), l.store, a.GetValues())), shape...)
			if a.GetTransposed() {
				matrix = matrix.Transpose()
			}
			values, err = arrayio.Values[float64](matrix)
		} else if err == nil {
			values, _, err = graphs.Condensed[float64](t.Context(), l.store, m.GetGraph())
		}
		if err != nil {
			return "", err
		}
		lines = append(lines, fmt.Sprint(m.GetName(), " ", l.Nodes(i), values))
	}
	return strings.Join(lines, "; "), nil
}

// check compares got with want or, if that starts with "!", err with the rest of it.
func check(t *testing.T, what, got string, err error, want string) {
	t.Helper()
	if cause, refused := strings.CutPrefix(want, "!"); refused && err != nil && strings.Contains(err.Error(), cause) || err == nil && got == want {
		return
	}
	t.Errorf("%s:\n got %s, %v\nwant %s", what, got, err, want)
}

func expect(t *testing.T, paths string, o Options, needs Needs, want string) {
	t.Helper()
	l, err := load(t, paths, o, needs)
	var got string
	if err == nil {
		got, err = l.spell(t)
	}
	check(t, paths, got, err, want)
}

const graph = "0,1,2\n1,0,3\n2,3,0\n"

func TestFoldersAndPatterns(t *testing.T) {
	inFolder(t, "d/s10.csv", graph, "d/s2.CSV", graph, "d/participants.tsv", "x", "d/groups.csv", "x", "d/._s2.csv", "x", "d/s2.json", "{}", "e/s2.CSV", graph)
	expect(t, "d", Options{}, Needs{Tables: []string{"d/groups.csv:group"}}, "s2.CSV [] [1 2 3]; s10.csv [] [1 2 3]")
	expect(t, "*/s2.CSV", Options{}, Needs{}, filepath.FromSlash("d/s2.CSV [] [1 2 3]; e/s2.CSV [] [1 2 3]"))
	expect(t, "*/s2.CSV", Options{}, Needs{One: true}, "!takes one graph")
	expect(t, ".", Options{}, Needs{}, "!only d/, e/")
	expect(t, "d/*.csv", Options{}, Needs{Tables: []string{"d/groups.csv:group"}}, "s10.csv [] [1 2 3]")
	expect(t, "absent.npz:key", Options{}, Needs{}, "!absent.npz: ")
}

func TestStacks(t *testing.T) {
	inFolder(t)
	must(0, arrayio.Save("s.npz",
		arrayio.Slice("first", []float64{0, 1, 1, 0, 0, 2, 2, 0, 0, 3, 3, 0}, 3, 2, 2),
		arrayio.Slice("last", []float64{0, 0, 0, 1, 2, 3, 1, 2, 3, 0, 0, 0}, 2, 2, 3),
		arrayio.Slice("cube", []float64{0, 0, 1, 2, 1, 2, 0, 0}, 2, 2, 2),
		arrayio.Slice("a", []float64{0, 7, 7, 0}, 2, 2), arrayio.Slice("b", []int32{0, 8, 8, 0}, 2, 2), ramp("wide", 2, 3), ramp("odd", 2, 3, 4)))
	expect(t, "s.npz:first", Options{}, Needs{}, "s.npz:first[0] [] [1]; s.npz:first[1] [] [2]; s.npz:first[2] [] [3]")
	expect(t, "s.npz:last", Options{}, Needs{}, "s.npz:last[0] [] [1]; s.npz:last[1] [] [2]; s.npz:last[2] [] [3]")
	expect(t, "s.npz:cube", Options{Axes: "nodes,nodes,members"}, Needs{}, "s.npz:cube[0] [] [1]; s.npz:cube[1] [] [2]")
	expect(t, "s.np?:b,a", Options{}, Needs{}, "s.npz:b [] [8]; s.npz:a [] [7]")
	expect(t, "s.npz:wide", Options{}, Needs{}, "!--activations")
	expect(t, "s.npz:odd", Options{}, Needs{}, "!--axes")
	expect(t, "s.npz:a", Options{Transpose: true}, Needs{}, "!add --activations")
	cube := arrayio.FromSlice("cube", make([]float64, 8), 2, 2, 2)
	if roles := must(Options{}.graphRoles(cube, true)); roles[2] != members {
		t.Errorf("a MAT cube has the roles %v", roles)
	}
}

func TestAxesAndLayers(t *testing.T) {
	inFolder(t)
	must(0, arrayio.Save("a.npz", ramp("fc", 3, 2), ramp("conv", 3, 2, 1, 2), ramp("text", 2, 2, 2), ramp("runs", 2, 3, 2), ramp("wide", 2, 3)))
	with := func(axes string) Options { return Options{Activations: true, Axes: axes} }
	expect(t, "a.npz:wide", Options{Activations: true, Transpose: true}, Needs{}, "a.npz:wide [] [0 3 1 4 2 5]")
	expect(t, "a.npz:text", with("tokens"), Needs{}, "a.npz:text [] [0 1 2 3 4 5 6 7]")
	expect(t, "a.npz:text", with("samples,neurons,samples"), Needs{}, "a.npz:text [] [0 2 1 3 4 6 5 7]")
	expect(t, "a.npz:conv", with("channels-last"), Needs{}, "a.npz:conv [] [1 2 5 6 9 10]")
	expect(t, "a.npz:conv", with("samples,averaged,samples,neurons"), Needs{}, "a.npz:conv [] [1 2 5 6 9 10]")
	expect(t, "a.npz:runs", with("members,samples,neurons"), Needs{}, "a.npz:runs[0] [] [0 1 2 3 4 5]; a.npz:runs[1] [] [6 7 8 9 10 11]")
	expect(t, "a.npz:conv,fc", with("channels"), Needs{}, "a.npz:conv,fc [conv[0] conv[1] fc[0] fc[1]] [0.5 2.5 0 1 4.5 6.5 2 3 8.5 10.5 4 5]")
	if l := must(load(t, "a.npz:conv,fc", with("samples,neurons,neurons,neurons"), Needs{})); !slices.Equal(l.Members[0].GetGraph().GetLayers(), []int64{4, 2}) || !strings.Contains(l.notes, "3 samples x 6 neurons") {
		t.Errorf("the layers are %v, and the notes %s", l.Members[0].GetGraph().GetLayers(), l.notes)
	}
	expect(t, "a.npz:conv", with(""), Needs{}, "!--axes")
	expect(t, "a.npz:conv", with("samples,neurons"), Needs{}, "!names 2 axes")
	expect(t, "a.npz:fc,wide", with(""), Needs{}, "!has 3 samples and a.npz:wide has 2")
}

func TestSamples(t *testing.T) {
	inFolder(t, "a.csv", "x,y\n1,2\n3,4\n5,6\n", "b.csv", "y,x\n8,7\n10,9\n12,11\n14,13\n16,15\n", "gap.csv", "x,y\n1,2\n3,\n5,6\n", "classes.txt", "b\na\nb\na\na\nb\n")
	must(0, arrayio.Save("n.npz", ramp("fc", 6, 2), arrayio.Slice("y", []int64{10, 2, 10, 2, 2, 10})))
	on := func(o Options) Options { o.Activations = true; return o }
	expect(t, "a.csv b.csv", on(Options{Concat: true}), Needs{One: true}, "a.csv and 1 more [x y] [1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16]")
	expect(t, "a.csv gap.csv", on(Options{Concat: true}), Needs{}, "!gap.csv: row 2, column 2 (y) is a gap")
	expect(t, "n.npz", on(Options{Split: "y"}), Needs{}, "n.npz[label=2] [] [2 3 6 7 8 9]; n.npz[label=10] [] [0 1 4 5 10 11]")
	expect(t, "n.npz", on(Options{Split: "classes.txt"}), Needs{}, "n.npz[label=a] [] [2 3 6 7 8 9]; n.npz[label=b] [] [0 1 4 5 10 11]")
	expect(t, "n.npz n.npz", on(Options{Split: "y", Concat: true, Samples: "all"}), Needs{}, "n.npz and 1 more[label=2] [] [2 3 6 7 8 9 2 3 6 7 8 9]; n.npz and 1 more[label=10] [] [0 1 4 5 10 11 0 1 4 5 10 11]")
	expect(t, "a.csv", on(Options{Split: "n.npz:y"}), Needs{}, "!6 labels, for the 3 samples")
	expect(t, "n.npz", on(Options{Split: "z"}), Needs{}, "!neither a key of n.npz nor a file")
	expect(t, "n.npz", on(Options{Window: 3, Step: 2}), Needs{}, "n.npz[0:3] [] [0 1 2 3 4 5]; n.npz[2:5] [] [4 5 6 7 8 9]")
	expect(t, "a.csv", on(Options{Window: 4}), Needs{}, "!fewer than --window 4")
	expect(t, "a.csv b.csv", on(Options{}), Needs{EqualSamples: true}, "!--samples equal")
	expect(t, "a.csv b.csv", on(Options{Samples: "first"}), Needs{EqualSamples: true}, "a.csv [x y] [1 2 3 4 5 6]; b.csv [y x] [8 7 10 9 12 11]")
	must(load(t, "a.csv b.csv", on(Options{Samples: "all"}), Needs{EqualSamples: true}))
	must(load(t, "b.csv n.npz", on(Options{}), Needs{EqualSamples: true}))
}

func TestEqualSamplesKeepEveryClass(t *testing.T) {
	inFolder(t)
	must(0, arrayio.Save("a.npz", ramp("long", 400, 2), ramp("short", 200, 2)))
	l := must(load(t, "a.npz:long a.npz:short", Options{Activations: true, Samples: "equal"}, Needs{}))
	values := must(array.Get[float64](t.Context(), l.store, l.Members[0].GetGraph().GetActivations().GetValues()))
	late, odd := 0, 0
	for row := range slices.Chunk(values, 2) {
		sample := int(row[0]) / 2
		late, odd = late+sample/200, odd+sample%2
	}
	if len(values) != 400 || late != 100 || odd < 75 || odd > 125 {
		t.Errorf("of %d samples, %d are from the second half and %d are odd", len(values)/2, late, odd)
	}
}

func TestLabelsBesideActivations(t *testing.T) {
	inFolder(t, "t.csv", "x,Class,y\n1,7,2\n3,7,4\n5,7,6\n", "row.txt", "b b b\n", "saved.txt", strings.Repeat("1.000000000000000000e+01\n", 3), "d/.keep", "")
	must(0, arrayio.Save("d/a.npz", ramp("fc", 3, 2), arrayio.Slice("y", []int64{1, 1, 1})))
	must(0, arrayio.Save("d/b.npz", ramp("fc", 3, 2)))
	by := func(labels string) Options { return Options{Activations: true, Split: labels} }
	expect(t, "t.csv", by("t.csv:class"), Needs{}, "t.csv[label=7] [x y] [1 2 3 4 5 6]")
	expect(t, "d", by("d/a.npz:y"), Needs{}, "a.npz[label=1] [] [0 1 2 3 4 5]; b.npz[label=1] [] [0 1 2 3 4 5]")
	expect(t, "d/b.npz", by("row.txt"), Needs{}, "b.npz[label=b] [] [0 1 2 3 4 5]")
	expect(t, "d/b.npz", by("saved.txt"), Needs{}, "b.npz[label=10] [] [0 1 2 3 4 5]")
}

func TestLayersInAnotherOrderAreNotPooled(t *testing.T) {
	inFolder(t)
	must(0, arrayio.Save("a.npz", ramp("p", 3, 2), ramp("q", 3, 2)))
	must(0, arrayio.Save("b.npz", ramp("q", 3, 2), ramp("p", 3, 2)))
	expect(t, "a.npz:* b.npz:*", Options{Activations: true, Concat: true}, Needs{}, "!as in b.npz:p,q")
	must(load(t, "a.npz:* b.npz:p,q", Options{Activations: true, Concat: true}, Needs{}))
}

func TestErrorsInLargeColumnMajorGraphs(t *testing.T) {
	const n = mostTransposed + 1
	for want, value := range map[string]float32{"!row 9, column 4 is NaN": float32(math.NaN()), "!row 9, column 4 is 5": 5} {
		values := slices.Repeat([]float32{1}, n*n)
		values[3*n+8] = value
		l := &loaded{store: store.NewTransient("")}
		l.Set = must(Load(t.Context(), l.store, []Source{{Arrays: []*arrayio.Array{arrayio.FromSlice("m", values, n, n).Transpose()}}}, Options{}, Needs{}, func(string) {}))
		_, err := l.spell(t)
		check(t, "a column-major graph", "", err, want)
	}
}

func TestAlignment(t *testing.T) {
	inFolder(t, "abc.csv", "a,b,c\n"+graph, "cab.csv", "c,a,b\n0,2,3\n0,0,1\n0,0,0\n", "abd.csv", "a,b,d\n"+graph, "counted.csv", "V1,V2,V3\n"+graph,
		"rows.csv", ",a,b,c\nc,2,3,0\na,0,1,2\nb,1,0,3\n", "blank.csv", "1,,\n1,1,\n2,3,1\n", "edges.txt", "c b 3\na c 2\n", "names.tsv", "index\tname\n1\tleft a\n2\tb\n3\tc\n",
		"skew.csv", "c,a,b\n0,2,3\n9,0,1\n3,1,0\n")
	aligned := Needs{Aligned: true}
	expect(t, "abc.csv cab.csv", Options{}, Needs{}, "abc.csv [a b c] [1 2 3]; cab.csv [c a b] [2 3 1]")
	expect(t, "abc.csv cab.csv", Options{}, aligned, "abc.csv [a b c] [1 2 3]; cab.csv [a b c] [1 2 3]")
	expect(t, "cab.csv edges.txt", Options{}, aligned, "cab.csv [c a b] [2 3 1]; edges.txt [c a b] [2 3 0]")
	expect(t, "counted.csv abc.csv", Options{}, aligned, "counted.csv [V1 V2 V3] [1 2 3]; abc.csv [a b c] [1 2 3]")
	expect(t, "abc.csv abd.csv", Options{}, aligned, `!abd.csv (3 nodes) lacks the node "c"`)
	expect(t, "abc.csv skew.csv", Options{}, aligned, "!skew.csv: the matrix is not symmetric: row 1, column 2 is 2")
	expect(t, "rows.csv", Options{}, Needs{}, "rows.csv [a b c] [1 2 3]")
	expect(t, "blank.csv", Options{Nodes: "names.tsv"}, Needs{}, "blank.csv [left a b c] [1 2 3]")
	expect(t, "blank.csv", Options{Nodes: "4"}, Needs{}, "!has 3 nodes, and --nodes 4")
}

func TestDropMissing(t *testing.T) {
	inFolder(t, "1.tsv", "Node\ta\tb\tc\td\na\t1\tn/a\t2\t3\nb\tn/a\tn/a\tn/a\tn/a\nc\t2\tn/a\t1\t4\nd\t3\tn/a\t4\t1\n",
		"2.csv", "d,c,b,a\n1,5,6,7\n5,1,8,9\n6,8,1,1\n7,9,1,1\n", "stray.csv", "a,b,c,d\n1,1,1,1\n1,1,1,1\n1,1,1,NA\n1,1,1,1\n",
		"s.csv", "x,y,z\n1,,2\n3,,4\n5,,6\n")
	drop := Options{DropMissing: true}
	expect(t, "1.tsv", Options{}, Needs{}, "!1.tsv: row 1, column 2 (b) is a gap")
	expect(t, "1.tsv 2.csv", drop, Needs{}, "1.tsv [a c d] [2 3 4]; 2.csv [a c d] [9 7 5]")
	expect(t, "1.tsv stray.csv", drop, Needs{}, "!stray.csv: row 3, column 4")
	drop.Activations = true
	expect(t, "s.csv", drop, Needs{}, "s.csv [x z] [1 2 3 4 5 6]")
}

func TestEdgeLists(t *testing.T) {
	inFolder(t, "a.txt", "1 0 5\n0 1 5\n1 1 9\n", "b.txt", "7 1 2\n", "far.txt", "2000000000 3 1\n3 10 2\n", "one.txt", "1 3 4\n",
		"conflict.txt", "x y 1\nz x 3\ny x 2\n", "named.txt", "n10 n2 1\n", "names.txt", "p\nq\nr\n", "capital.txt", "N10 n2 1\n")
	expect(t, "named.txt capital.txt", Options{}, Needs{}, `!capital.txt has the node "N10" and named.txt has "n10"`)
	expect(t, "a.txt b.txt", Options{}, Needs{}, "a.txt [0 1 7] [5 0 0]; b.txt [0 1 7] [0 0 2]")
	expect(t, "far.txt", Options{}, Needs{}, "far.txt [3 10 2000000000] [2 1 0]")
	expect(t, "a.txt named.txt", Options{}, Needs{}, "a.txt [0 1 n2 n10] [5 0 0 0 0 0]; named.txt [0 1 n2 n10] [0 0 0 0 0 1]")
	expect(t, "a.txt", Options{Nodes: "3"}, Needs{}, "a.txt [] [5 0 0]")
	expect(t, "one.txt", Options{Nodes: "3"}, Needs{}, "one.txt [1 2 3] [0 4 0]")
	expect(t, "one.txt", Options{Nodes: "names.txt"}, Needs{}, "one.txt [p q r] [0 4 0]")
	must(0, os.WriteFile("four.txt", []byte("p\nq\nr\ns\n"), 0o600))
	expect(t, "one.txt", Options{Nodes: "four.txt"}, Needs{}, "!from 0 or from 1")
	expect(t, "b.txt", Options{Nodes: "3"}, Needs{}, `!b.txt has the node "7"`)
	expect(t, "conflict.txt", Options{}, Needs{}, "!conflict.txt has conflicting rows for the nodes x and y, with the weights 1 and 2")
}

func TestRepeatsInALongEdgeList(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	const nodes = 600
	d, want := &draft{edges: &arrayio.EdgeList{}, size: nodes}, map[[2]int32]float64{}
	for range 1_100_000 {
		i, j := r.Int32N(nodes), r.Int32N(nodes)
		d.edges.Pairs, d.edges.Weights = append(d.edges.Pairs, i, j), append(d.edges.Weights, math.Sqrt(float64(i*j)))
		if i != j {
			want[[2]int32{min(i, j), max(i, j)}] = math.Sqrt(float64(i * j))
		}
	}
	must(0, d.simplifyEdges())
	for edge, weight := range d.edges.Weights {
		pair := [2]int32(d.edges.Pairs[2*edge:])
		if expected, ok := want[pair]; !ok || expected != weight {
			t.Fatalf("the pair %v is repeated, or its weight is not %v", pair, weight)
		}
		delete(want, pair)
	}
	if len(want) > 0 {
		t.Errorf("%d pairs were lost", len(want))
	}
}

// FuzzLoad wants no panic, and only graphs that a task accepts, from any two files and table.
func FuzzLoad(f *testing.F) {
	f.Add("a,b,c\n"+graph, "c b 3\na c 2\n", "id,group\np,a\nq,b\n", uint8(0))
	f.Add("x,y\n1,2\n3,4\n5,7\n", "y,x\n1,\n3,\n5,\n", "a\na\na\n", uint8(7))
	f.Add("0 1 2\n1 5 3\n", graph, "index name\n0 a\n1 b\n5 c\n", uint8(8))
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, p, q, table string, flags uint8) {
		paths := each([]string{"p.csv", "q.txt", "table"}, func(name string) string { return filepath.Join(dir, name) })
		for i, text := range []string{p, q, table} {
			must(0, os.WriteFile(paths[i], []byte(text), 0o600))
		}
		o := Options{Activations: flags&1 != 0, DropMissing: flags&2 != 0}
		if flags&4 != 0 {
			o.Split = paths[2]
		}
		if flags&8 != 0 {
			o.Nodes = paths[2]
		}
		sources := []Source{{Path: paths[0]}, {Path: paths[1]}}
		_, _ = Inspect(t.Context(), sources, o, func(string) {})
		set, err := Load(t.Context(), store.NewTransient(""), sources, o, Needs{Aligned: flags&16 == 0}, func(string) {})
		if err != nil {
			return
		}
		defer func() { _ = set.Close() }()
		for i, m := range set.Members {
			if err := graphs.Validate(m.GetGraph()); err != nil || set.Nodes(i) != nil && len(set.Nodes(i)) != int(m.GetGraph().GetNodes()) {
				t.Errorf("%v has the names %q, and the error %v", m, set.Nodes(i), err)
			}
		}
		if l, err := set.LabelBy(paths[2]); err == nil && (len(l.Labels) != len(set.Members) || len(l.Subjects) != len(set.Members)) {
			t.Errorf("%d members have the labels %v", len(set.Members), l)
		}
	})
}

func TestOptionsReachTheGraph(t *testing.T) {
	inFolder(t)
	must(0, arrayio.Save("a.npy", arrayio.Slice("", make([]uint8, 12), 3, 4)))
	o := Options{Activations: true, Transpose: true, Measure: pb.Measure_MEASURE_SPEARMAN, Weights: pb.Weights_WEIGHTS_SIGNED}
	g := must(load(t, "a.npy", o, Needs{})).Members[0].GetGraph()
	if a := g.GetActivations(); g.GetNodes() != 3 || g.GetWeights() != o.Weights || a.GetMeasure() != o.Measure || !a.GetTransposed() || !graphs.IsFloat32(g) {
		t.Errorf("the graph is %v", g)
	}
	if o.Precision = "float64"; graphs.IsFloat32(must(load(t, "a.npy", o, Needs{})).Members[0].GetGraph()) {
		t.Error("--precision float64 gave float32")
	}
}

func TestOutputsNeverReplaceInputs(t *testing.T) {
	inFolder(t, "d/a.npz", "", "d/figure.svg", "", "t.csv", "")
	must(0, os.Link("d/a.npz", "link.npz"))
	for _, c := range []struct{ outputs, inputs, want string }{
		{"d/../d/a.npz", "d/a.npz:key", "!is an input"},
		{"link.npz", "d", "!is an input"},
		{"d/a.npz", "d/*.npz:key", "!is an input"},
		{"t.csv", "d t.csv:group", "!is an input"},
		{"x.npz ./x.npz", "d", "!two outputs"},
		{"absent/x.npz", "d", "!does not exist"},
		{"d", "t.csv", "!not a regular file"},
		{"d/figure.svg t.csv", "d", ""},
	} {
		check(t, c.outputs, "", CheckOutputs(strings.Fields(c.outputs), strings.Fields(c.inputs)), c.want)
	}
}
