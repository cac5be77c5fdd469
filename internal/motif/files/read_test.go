package files

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/connectome/connectome/internal/arrayio"
)

// describeRead returns the edges, with any node colours, and the layers; or the error.
func describeRead(source string, o Options) string {
	g, err := Read(source, o, func(string, ...any) {})
	var text bytes.Buffer
	if err != nil || WriteEdges(&text, g) != nil {
		return fmt.Sprint(err)
	}
	return fmt.Sprint(strings.ReplaceAll(text.String(), "\n", "; "), g.Layers)
}

func TestText(t *testing.T) {
	t.Chdir(t.TempDir())
	const chain = "0 1 2; 1 2 3; [0 1 2]"
	for _, c := range []struct {
		text    string
		options Options
		want    string
	}{
		{"0 1 2\n1 2 3\n", Options{}, chain},
		{"\ufeff# made by hand\r\n 1\t2\t3\r\n\r\n0\t1\t2\r\n1\t1\t1\r\n0\t1\t2", Options{}, chain},
		{"My graph\n0 1 2\n1 2 3\n", Options{}, chain},
		{"Graph 7\n0 1 2\n1 2 3\n", Options{}, chain},
		{"Run 3\nsource;target;colour\n0;1;2\n1;2;3\n", Options{}, chain},
		{"Colour,note,Target,Source\n2,x,1,0\n3,,2,1\n", Options{}, chain},
		{",0,1,2\n0,0,1,2\n1,1,2,3\n", Options{}, chain},
		{"\"u\" \"v\" \"c\"\n\"1\" 0 1 2\n\"2\" 1 2 3\n", Options{}, chain},
		{"0.0e+00 1.0e+00 2.0e+00\n1.0e+00 2.0e+00 3.0e+00\n", Options{}, chain},
		{"0,1,2\n0,1,2\n1,2,3\n", Options{Header: new(true)}, chain},
		{"0,1,2\n1,2,3\n", Options{Header: new(false)}, chain},
		{"a,b,c\n0,1,2\n1,2,3\n", Options{}, chain},
		{"n9 n10 3\nn2 n9 2\n", Options{}, chain},
		{"a b\nb u\nu v\nc a\n", Options{}, "0 1 1; 2 0 1; 1 3 1; 3 4 1; ["},
		{"from,to,colour\na,b,2\nfrom,to,colour\nb,c,3\n", Options{}, chain},
		{"u v 2\nv w 3\n", Options{}, chain},
		{"My graph\nregulator,gene,kind\na,b,2\nb,c,3\n", Options{}, chain},
		{"0,1,2\na,b,2\nb,c,3\n", Options{}, chain},
		{",regulator,gene,kind\n0,a,b,2\n1,b,c,3\n", Options{}, chain},
		{"\"V1\" \"V2\" \"V3\"\n\"1\" \"a\" \"b\" 2\n\"2\" \"b\" \"c\" 3\n", Options{}, chain},
		{"post,pre,colour\nleft V2,left V1,2\nleft V3,left V2,3\n", Options{}, chain},
		{"720575940621039145 720575940621039146 2\n720575940621039146 720575940621039147 3\n", Options{}, chain},
		{"regulator,gene\na,b\nb,c\n", Options{Header: new(true)}, "0 1 1; 1 2 1; [0 1 2]"},
		{"x,y\na,b\nb,c\n", Options{Header: new(false)}, "0 1 1; 1 2 1; 3 4 1; []"},
		{"0 1 {}\n1 2 {}\n", Options{Uncoloured: true}, "0 1 1; 1 2 1; [0 1 2]"},
		{"pre,post,count\n0,1,40\n1,2,3\n", Options{Uncoloured: true}, "0 1 1; 1 2 1; [0 1 2]"},
		{"0,40,0\n0,0,3\n0,0,0\n", Options{As: Adjacency, Uncoloured: true}, "0 1 1; 1 2 1; [0 1 2]"},
		{"0,1,2\n0,2,0\n0,0,3\n0,0,0\n", Options{As: Adjacency, Header: new(true)}, chain},
		{",a,b,c\na,0,2,0\nb,0,0,3\nc,0,0,0\n", Options{As: Adjacency}, chain},
		{",b,c\na,2,0\nb,0,3\n", Options{As: Adjacency}, "g: its rows are a, b, and its columns b, c"},
		{"0,1,2\nb,c,5\na,b,-9\nc,a,1\nc,d,3\n", Options{Density: 1.0 / 6}, "2 3 1; 3 4 3; ["},
		{"11 12 0.9\n12 13 0.5\n13 11 0.1\n11 14 0.3\n14 12 0.2\n", Options{Density: 1.0 / 6}, "11 12 3; 12 13 3; ["},
		{"0 1\n1 2\n2 0\n", Options{}, "0 1 1; 2 0 1; 1 2 1; []"},
		{"0 1 4 0\n2 1 5 0\n", Options{}, "0 1 4 0 1; 2 1 5 0 1; []"},
		{"0 1 4 0 2\n2 1 5 0 3\n", Options{Uncoloured: true}, "0 1 1; 2 1 1; []"},
		{"1 0 2\n0 1 2\n1 2 3\n", Options{Undirected: true}, "0 1 2; 1 2 3; []"},
		{"0 1 4 0 2\n", Options{Layers: []int{1, 2}}, "0 1 4 0 2; [0 1 1]"},
		{"a b -0.9\nb c 0.5\nc a 0.1\na a 7\nc d 0.2\n", Options{Density: 1.0 / 6}, "0 1 1; 1 2 3; [0 1 2 0]"},
		{"0,2,0\n0,0,3\n0,0,0\n", Options{As: Adjacency}, chain},
		{"post,pre,count\n1,0,9\n2,1,7\n", Options{Density: 1}, "0 1 3; 1 2 3; ["},
		{"Source,Target,Type,Weight\na,b,Directed,9\nb,c,Directed,7\n", Options{Density: 1}, "0 1 3; 1 2 3; ["},
		{"Source,Target,Type,Id,Label,Weight\na,b,Directed,0,,9\nb,c,Directed,1,,7\n", Options{Uncoloured: true}, "0 1 1; 1 2 1; ["},
		{"1,0.8,0.1\n0.8,1,-0.5\n0.1,-0.5,1\n", Options{As: Adjacency, Density: 0.67}, "0 1 3; 1 2 1; []"},

		{"0,2,0\n0,0,3\n0,0,0\n", Options{}, "g: line 1 has 3 cells. Edges are rows of"},
		{"0 1 2\n1 2\n", Options{}, "g: line 2 has 2 cells, and line 1 has 3"},
		{"O 1 2\n1 2 3\n", Options{}, `g: line 1: a node is "O"`},
		{"u,v,c\n,1,2\n1,2,3\n", Options{}, `g: line 2: a node is ""`},
		{"0 x 2\n1 2 3\n", Options{}, `g: line 1: a node is "x"`},
		{"0 -1\n", Options{}, "must be a whole number from 0 to 16777215"},
		{"0,1,2\n5,6,1\n6,7,1\n", Options{}, "g: line 1, 0, 1, 2, may be a header or an edge"},
		{"0\t1\n5\t6\n6\t7\n", Options{}, "g: line 1, 0, 1, may be a header or an edge"},
		{"0,1,2\n5,6,9\n6,7,8\n5,7,1\n7,8,4\n", Options{Density: 1}, "may be a header or an edge"},
		{"regulator,gene\na,b\nb,c\n", Options{}, "g: line 1, regulator, gene, may be a header or an edge"},
		{"a b\nb c 2\nc d 2\n", Options{}, "g: line 2 has 3 cells, and line 1 has 2"},
		{"a b\nb c\n", Options{Layers: []int{1, 2}}, "g: its nodes are names, and --layers needs numbers"},
		{"source,target,Weight\n0,1,2\n1,2,3\n", Options{}, `g: its column "Weight" holds weights`},
		{"0 1 5\n1 2 0\n", Options{Uncoloured: true}, "g: line 2: its last cell is 0"},
		{"0 1 0.5\n", Options{}, "give --density"},
		{"0 1 4 0\n1 2 3 0\n", Options{}, "g: line 2: node 1 has colour 3 here, and 0 before"},
		{"0 1 1\n0 1 2\n", Options{}, "g: edge 0 1 is given twice, in different colours"},
		{"from,to\nfrom,to\n", Options{}, "g: it has no edges"},
		{"AVAL AVAR\nAVAR aval\n", Options{}, `g: the nodes "AVAL" and "aval" differ only in spelling`},
		{"3 3\n", Options{}, "g: the graph has no edges"},
		{"0 5\n", Options{Layers: []int{2, 2}}, "--layers adds up to 4 nodes"},
		{"0,0.5\n0,0\n", Options{As: Adjacency}, "g: row 1, column 2 is 0.5, which is no colour"},
		{"0,0.5\n0.7,0\n", Options{As: Adjacency, Undirected: true, Density: 1}, "g: edge 0 1 weighs both 0.5 and 0.7"},
	} {
		if err := os.WriteFile("g", []byte(c.text), 0o666); err != nil {
			t.Fatal(err)
		}
		if got := describeRead("g", c.options); !strings.HasPrefix(got, c.want) && (!strings.HasPrefix(got, "g: ") || !strings.Contains(got, c.want)) {
			t.Errorf("%q:\n got %s\nwant %s", c.text, got, c.want)
		}
	}
}

func TestWeights(t *testing.T) {
	t.Chdir(t.TempDir())
	first, second := []float32{0.1, 0.2, 5, -6, 0.1, 0.1}, []float32{0.1, 7}
	transposed, square := []float32{0.1, -6, 0.2, 0.1, 5, 0.1}, []float32{0, 1, 0, 0}
	for name, arrays := range map[string][]arrayio.Output{
		"torch.safetensors": {arrayio.Slice("10.weight", second, 1, 2), arrayio.Slice("2.weight", first, 2, 3), arrayio.Slice("2.bias", []float32{9, 9})},
		"keras.npz":         {arrayio.Slice("a", transposed, 3, 2), arrayio.Slice("a_bias", []float32{9, 9}, 1, 2), arrayio.Slice("b", second, 2, 1)},
		"reversed.npz":      {arrayio.Slice("out.weight", second, 1, 2), arrayio.Slice("in.weight", first, 2, 3)},
		"conv.npz":          {arrayio.Slice("conv", first, 1, 1, 2, 3), arrayio.Slice("fc", first, 2, 3)},
		"wide.npz":          {arrayio.Slice("a", []float32{0.1, -9, 0.1, 0.1, 0.1, 0.1}, 3, 2), arrayio.Slice("b", []float32{8, 9}, 2, 1)},
		"square.npy":        {arrayio.Slice("", square, 2, 2)},
		"gap.npy":           {arrayio.Slice("", []float64{1, math.NaN()}, 1, 2)},
		"edges.npy":         {arrayio.Slice("", []int64{0, 1, 2, 1, 3, 1}, 3, 2)},
	} {
		if err := arrayio.Save(name, arrays...); err != nil {
			t.Fatal(err)
		}
	}
	const network = "0 4 1; 2 3 3; 4 5 3; [0 0 0 1 1 2]"
	strongest := Options{Density: 3.0 / 8}
	for _, c := range []struct {
		source  string
		options Options
		want    string
	}{
		{"torch.safetensors", strongest, network},
		{"keras.npz", strongest, network},
		{"keras.npz", Options{}, "0 4 1; 2 3 2; 4 5 3; [0"},
		{"keras.npz", Options{Pool: []string{"wide.npz"}}, "0 4 1; 4 5 2; [0"},
		{"reversed.npz:in.weight,out.weight", strongest, network},
		{"square.npy", Options{As: Adjacency}, "0 1 1; []"},
		{"square.npy", Options{As: Weights, Layout: OutIn, Density: 1}, "1 2 3; [0 0 1 1]"},
		{"square.npy", Options{As: Weights, Layout: InOut, Density: 1}, "0 3 3; [0 0 1 1]"},
		{"edges.npy", Options{As: Edges}, "0 1 1; 2 1 1; 3 1 1; []"},

		{"reversed.npz", strongest, "reversed.npz: the matrices do not form a chain: out.weight (1 x 2), in.weight (2 x 3)"},
		{"conv.npz", strongest, "conv.npz:conv is 1 x 1 x 2 x 3, not a dense layer's matrix"},
		{"square.npy", Options{}, "square.npy is one 2 x 2 matrix of float32: say what it holds"},
		{"edges.npy", Options{}, "edges.npy is one 3 x 2 matrix of int64: say what it holds"},
		{"square.npy", Options{As: Weights}, "square.npy: the shapes do not tell inputs from outputs"},
		{"gap.npy", Options{Layout: OutIn}, "gap.npy: row 1, column 2 is NaN"},
	} {
		if got := describeRead(c.source, c.options); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s, %+v:\n got %s\nwant %s", c.source, c.options, got, c.want)
		}
	}
}
