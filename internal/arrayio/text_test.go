package arrayio

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// Each case is read as "header | row names | rows", or refused with an error that has the text after "!".
var textCases = []struct {
	name, text string
	graph      bool
	want       string
}{
	{"plain", "1.5,2\n3,4", false, "||1.5 2;3 4"},
	{"BOM, CRLF, comments and blank rows", "\ufeff# made by hand\r\na,b\r\n\r\n1.5,2\r\n,\r\n# more\r\n3,4\r\n\r\n", false, "a b||1.5 2;3 4"},
	{"CR alone", "a,b\r1.5,2\r3,4\r", false, "a b||1.5 2;3 4"},
	{"title", "Scan of 3 May, left side, raw\n\na,b\n1.5,2\n3,4\n", false, "a b||1.5 2;3 4"},
	{"padded title", "Results,,\na,b,c\n1.5,2,0\n3,4,0\n", false, "a b c||1.5 2 0;3 4 0"},
	{"units", "a,b,c\nmV,mV,mV\n1.5,2,0\n", false, "a b c||1.5 2 0"},
	{"title without a header", "Results of 2024\n1.5,2,0\n3,4,0\n", false, "||1.5 2 0;3 4 0"},
	{"title of two cells without a header", "Results, left side\n1.5,2,0\n3,4,0\n", false, "||1.5 2 0;3 4 0"},
	{"title above blanks", "Results of the scan 3.5\n1.5 2 0 1\n3 4 0 1\n", false, "||1.5 2 0 1;3 4 0 1"},
	{"Excel's sep line", "sep=;\na;b\n1,5;2\n3;4\n", false, "a b||1.5 2;3 4"},
	{"trailing separators", "a,b,\n1.5,2,\n3,4,\n", false, "a b||1.5 2;3 4"},
	{"trailing separators below the header", "a,b\n1.5,2,\n3,4,\n", false, "a b||1.5 2;3 4"},
	{"empty margin", ",,a,b\n,,1.5,2\n,,3,4\n", false, "a b||1.5 2;3 4"},
	{"blanks after commas", "a, b\n1.5, 2\n3, 4\n", false, "a b||1.5 2;3 4"},
	{"AFNI", "# 3dROIstats\n  1.5   -2e0 \n  3\t 4 # last\n", false, "||1.5 -2;3 4"},
	{"R", "\"a\" \"b c\"\n\"x\" 1.5 NA\n\"y\" 3 4\n", false, "a b c|x y|1.5 NaN;3 4"},
	{"R with row numbers", "\"a\" \"b\"\n\"1\" 1.5 2\n\"2\" 3 4\n", false, "a b|1 2|1.5 2;3 4"},
	{"R with numbered columns", "\"7\" \"9\"\n\"x\" 1.5 2\n\"y\" 3 4\n", false, "7 9|x y|1.5 2;3 4"},
	{"R's csv2", "\"\";\"a\";\"b\"\n\"x\";1,500;2\n\"y\";3;4\n", false, "a b|x y|1.5 2;3 4"},
	{"XCP-D", "Node\tL a\tR b\nL a\t1.0\tn/a\nR b\tn/a\tn/a\n", true, "L a R b|L a R b|1 NaN;NaN NaN"},
	{"a first row of gaps", "Node\ta\tb\tc\na\tn/a\tn/a\tn/a\nb\tn/a\t1\t0.5\nc\tn/a\t0.5\t1\n", true, "a b c|a b c|NaN NaN NaN;NaN 1 0.5;NaN 0.5 1"},
	{"a first row of blanks", ",a,b,c\na,,,\nb,0.1,,\nc,0.2,0.5,\n", true, "a b c|a b c|NaN NaN NaN;0.1 NaN NaN;0.2 0.5 NaN"},
	{"names with fractions", "a,1.5T,c\n1,2,3\n4,5,6\n", false, "a 1.5T c||1 2 3;4 5 6"},
	{"quoted decimal commas", "\"1,5\",\"2,25\"\n3,4\n", false, "||1.5 2.25;3 4"},
	{"blanks and decimal commas", "1,5 2,25\n3,0 4,0\n", false, "||1.5 2.25;3 4"},
	{"infinities and a true minus", "Inf,\u22121\n-inf,1e999\n", false, "||+Inf -1;-Inf +Inf"},
	{"a spreadsheet's error is no comment", "1.5,2\n#N/A,4\n", false, "||1.5 2;NaN 4"},
	{"time column", "time,a,b\n0.0,1,2\n0.5,3,4\n", false, "a b|0.0 0.5|1 2;3 4"},
	{"time with a unit, after an index", ",Time (s),a\n0,0.0,2\n1,0.5,4\n", false, "a|0 1|2;4"},
	{"a neuron named t", "t,u\n0.5,2\n0.1,4\n", false, "t u||0.5 2;0.1 4"},
	{"pandas", ",0,1,2\n0,1.0,0.5,0.2\n1,0.5,1.0,0.1\n2,0.2,0.1,1.0\n", true, "0 1 2|0 1 2|1 0.5 0.2;0.5 1 0.1;0.2 0.1 1"},
	{"pandas with counts", ",1,2,3\n1,0,4,5\n2,4,0,6\n3,5,6,0\n", true, "1 2 3|1 2 3|0 4 5;4 0 6;5 6 0"},
	{"pandas with NaN on the diagonal", ",7,8,9\n7,,4.0,5.0\n8,4.0,,6.0\n9,5.0,6.0,\n", true, "7 8 9|7 8 9|NaN 4 5;4 NaN 6;5 6 NaN"},
	{"pandas without an index", "0,1\n0.0,0.5\n0.5,0.0\n", true, "0 1||0 0.5;0.5 0"},
	{"pandas without a header", "0,0.0,0.5\n1,0.5,0.0\n", true, "|0 1|0 0.5;0.5 0"},
	{"a graph that starts 0, 1, 2", "0,1,2\n1,0,3\n2,3,0\n", true, "||0 1 2;1 0 3;2 3 0"},
	{"a small asymmetric graph", "0,1,2\n3,0,4\n5,6,0\n", true, "||0 1 2;3 0 4;5 6 0"},
	{"a blank diagonal", ",1,2,3\n1,,4,5\n2,4,,6\n3,5,6,\n", true, "||NaN 1 2 3;1 NaN 4 5;2 4 NaN 6;3 5 6 NaN"},
	{"a blank triangle", "1,,\n0.5,1,\n0.2,0.3,1\n", true, "||1 NaN NaN;0.5 1 NaN;0.2 0.3 1"},
	{"regions' ids", "1001,1002,1003,1005,2001,2002,2003,2005\n.1,.2,.3,.4,.5,.6,.7,.8\n", false, "1001 1002 1003 1005 2001 2002 2003 2005||0.1 0.2 0.3 0.4 0.5 0.6 0.7 0.8"},
	{"zeros written bare", "0,0,0\n0.5,1.5,2.5\n", false, "||0 0 0;0.5 1.5 2.5"},

	{"header or counts", "0,1,2\n5,3,1\n2,2,4\n", false, "!--no-header"},
	{"a few regions' ids", "2001,2002,2101,2102\n.1,.2,.3,.4\n", false, "!--no-header"},
	{"thousands or decimals", "1,234\t5\n6\t7,890\n", false, "!line 1 has \"1,234\""},
	{"both marks", "1,5;2,5\n3.5;4\n", false, "!line 2 has \"3.5\" in column 1"},
	{"a word", "a,b,c\n1,2,3\n4,five,6\n", false, "!line 3 has \"five\" in column 2"},
	{"a word in the first row", "a,b,c\n1.5,two,3\n4,5,6\n", false, "!line 2 has \"two\""},
	{"a word in the first column", "1,2\n3,4\nfive,6\n7,8\n", false, "!line 3 has \"five\""},
	{"a word in the corner", "one,2.5\n3,4\n5,6\n", false, "!line 1 has \"one\""},
	{"negatives in brackets", "1.0,(0.2),(0.3),(0.4)\n(0.2),1.0,0.1,0.1\n(0.3),0.1,1.0,0.1\n(0.4),0.1,0.1,1.0\n", true, "!line 1 has \"(0.2)\""},
	{"a short row", "1,2,3\n4,5\n6,7,8\n", false, "!line 2 has 2 cells"},
	{"a short first row", "1,2\n4,5,6\n6,7,8\n", false, "!line 1 has 2 cells"},
	{"a long row", "1,2\n4,5,6\n6,7\n", false, "!line 2 has more than the 2"},
	{"a short header is a title", "a,b,c\n1,2,3,4,5\n6,7,8,9,0\n", false, "||1 2 3 4 5;6 7 8 9 0"},
	{"a triangle without its diagonal", ",,\n0.5,,\n0.2,0.3,\n", true, "!diagonal"},
	{"only a header", "a,b\n", false, "!no rows of numbers"},
	{"only comments", "# a\n\n", false, "!only blank lines"},
}

func parseText(text string, options Options) (*File, error) {
	f := &File{Path: "file", contents: contents{data: []byte(text)}}
	return f, f.parse(options)
}

func spellMatrix(a *Array) string {
	var rows []string
	for row := range slices.Chunk(must(a.Strings()), a.Shape[1]) {
		rows = append(rows, strings.Join(row, " "))
	}
	return strings.Join([]string{strings.Join(a.LabelsOf(1), " "), strings.Join(a.LabelsOf(0), " "), strings.Join(rows, ";")}, "|")
}

// expectText reads text as it is, and before a long comment, which lets its numbers take the quick path.
func expectText(t *testing.T, name, text string, options Options, want string) {
	t.Helper()
	for _, tail := range []string{"", "\n#" + strings.Repeat("-", decimalReach)} {
		var got string
		switch f, err := parseText(text+tail, options); {
		case err != nil:
			if got = "!" + err.Error(); want[0] == '!' && strings.Contains(got, want[1:]) {
				continue
			}
		case f.Edges != nil:
			got = fmt.Sprint(f.Edges.Names, f.Edges.Pairs, f.Edges.Weights)
		default:
			got = spellMatrix(f.Arrays[0])
		}
		if got != want {
			t.Errorf("%s: got %s; want %s", name, got, want)
			return
		}
	}
}

func TestText(t *testing.T) {
	for _, c := range textCases {
		expectText(t, c.name, c.text, Options{Graph: c.graph}, c.want)
	}
	const doubtful = "0,1,2\n5,3,1\n2,2,4\n"
	expectText(t, "--header", doubtful, Options{Header: new(true)}, "0 1 2||5 3 1;2 2 4")
	expectText(t, "--no-header", doubtful, Options{Header: new(false), RowNames: new(true)}, "|0 5 2|1 2;3 1;2 4")
}

var edgeCases = []struct{ name, text, want string }{
	{"Gephi", "Source,Target,Type,Weight\na,b,Undirected,0.5\nb,c,Undirected,2\n", "[a b c] [0 1 1 2] [0.5 2]"},
	{"Gephi's export", "My graph\nSource;Target;Type;Id;Label;timeset;Weight\n4;7;Directed;0;;;0,5\n7;5;Directed;1;x y;;2\n", "[] [4 7 7 5] [0.5 2]"},
	{"R's table of edges", "\"to\" \"from\" \"weight\" \"kind\"\n\"1\" \"a\" \"b\" 3 \"gap\"\n\"2\" \"b\" \"c\" 4 \"chemical\"\n", "[a b c] [1 0 2 1] [3 4]"},
	{"a source that is a citation", "source,pre,post,count\nWhite,a,b,3\nCook,b,c,4\n", "[a b c] [0 1 1 2] [3 4]"},
	{"MATLAB's find", "i,j,v\n1,2,3\n2,3,4\n", "[] [1 2 2 3] [3 4]"},
	{"no weights", "Source,Target\na,b\nb,c\n", "!none of them is titled weight"},
	{"two measures", "from,to,fa,length\n1,2,0.5,30\n2,3,0.4,20\n", "!from, to, fa, length, and none of them is titled weight"},
	{"nodes named as titles are", ",pre,post\npre,1,2\npost,2,1\n", "pre post|pre post|1 2;2 1"},
	{"nodes named by letters", "t,u,v,w\n0,1,2,3\n1,0,4,5\n2,4,0,6\n3,5,6,0\n", "t u v w||0 1 2 3;1 0 4 5;2 4 0 6;3 5 6 0"},
	{"numbered", "0 1 5\n0 2 3\n1 2 4\n", "[] [0 1 0 2 1 2] [5 3 4]"},
	{"one row", "3 1 0.5", "[] [3 1] [0.5]"},
	{"savetxt", "0.0e+00 1.0e+00 5.0e-01\n1.0e+00 2.0e+00 2.5e-01\n", "[] [0 1 1 2] [0.5 0.25]"},
	{"named", "source,target,weight\nL a,R b,1\nc,L a,2\n", "[L a R b c] [0 1 2 0] [1 2]"},
	{"named, without a header", "a b 1\nc a 2\n", "[a b c] [0 1 2 0] [1 2]"},
	{"pandas's index", ",i,j,weight\n0,4,5,1.5\n1,5,6,2.5\n2,4,6,1.5\n", "[] [4 5 5 6 4 6] [1.5 2.5 1.5]"},
	{"weight first", "Weight;From;To\n1,5;a;b\n2;b;c\n", "[a b c] [0 1 1 2] [1.5 2]"},
	{"ids past 32 bits", "720575940621039145 720575940621039146 3\n7 720575940621039145 1\n", "[720575940621039145 720575940621039146 7] [0 1 2 0] [3 1]"},
	{"a loop of any weight", "0 1 1\n1 1 inf\n", "[] [0 1 1 1] [1 +Inf]"},
	{"a gap", "0 1 1\n1 2 nan\n", "!line 2 has a gap"},
	{"a gap in the first row", "from,to,w\nx,y,n/a\na,b,1\n", "!line 2 has a gap"},
	{"a blank in the first row", "from,to,w\nx,a,\na,b,1\n", "!line 2 has a gap"},
	{"a word in the first row", "x,a,heavy\na,b,1\n", "!line 1 has \"heavy\""},
	{"no weight", "0 1 1\n1 2\n2 3 1\n3 4 1\n4 5 1\n", "!line 2 has 2 cells"},
	{"no node", "0,1,1\n1,,2\n", "!line 2 has no node"},
	{"a header or an edge", "0,1,2\n0,1,0.5\n1,2,0.25\n", "!--no-header"},
}

func TestEdgeLists(t *testing.T) {
	for _, c := range edgeCases {
		expectText(t, c.name, c.text, Options{Graph: true}, c.want)
	}
}

func TestTextOfManyChunks(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	const rows = 80_000
	var matrixText, edgeText []byte
	var want []float64
	for i := range rows {
		x, y := r.NormFloat64(), math.Round(r.NormFloat64()*1e6)/1e3
		matrixText = fmt.Appendf(matrixText, "r%d\t%v\t%v\r\n", i, x, y)
		edgeText = fmt.Appendf(edgeText, "%d %d %v\n", i, i/2, x)
		if want = append(want, x, y); r.IntN(100) == 0 {
			matrixText, edgeText = append(matrixText, "\n# pause\n"...), append(edgeText, '\n')
		}
	}
	a := must(parseText(string(matrixText), Options{})).Arrays[0]
	if !slices.Equal(must(Values[float64](a)), want) || a.Labels[0][rows-1] != "r79999" {
		t.Error("the matrix differs from what was written")
	}
	// One name, which the sample misses, makes names of all the numbers.
	e := must(parseText(string(edgeText)+"x 0 1\n1 2 3\n", Options{Graph: true})).Edges
	for i := range rows {
		if e.Names[e.Pairs[2*i]] != strconv.Itoa(i) || e.Names[e.Pairs[2*i+1]] != strconv.Itoa(i/2) || e.Weights[i] != want[2*i] {
			t.Fatalf("edge %d differs from what was written", i)
		}
	}
	line := strings.Count(string(matrixText), "\n") + 1
	expectText(t, "a late word", string(matrixText)+"r\t1\tx\n", Options{}, fmt.Sprintf("!line %d has \"x\" in column 3", line))
}

func TestALateDecimalComma(t *testing.T) {
	rows := strings.Repeat("4;2\n", 100)
	a := must(parseText(rows+"1;2,5\n"+rows, Options{})).Arrays[0]
	if got := must(Values[float64](a))[201]; got != 2.5 {
		t.Errorf("got %v", got)
	}
}

func TestRecords(t *testing.T) {
	got := fmt.Sprintf("%v", must(parseRecords([]byte("Title\n\nid;note;\n# x\n a ;\"two\nlines; \"\"quoted\"\"\"\nb;5\" disk\n"), nil)))
	if want := "[{1 [Title]} {3 [id note]} {5 [a two\nlines; \"quoted\"]} {7 [b 5\" disk]}]"; got != want {
		t.Errorf("got %q; want %q", got, want)
	}
}
