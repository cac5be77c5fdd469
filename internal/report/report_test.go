package report_test

import (
	"bytes"
	"encoding/xml"
	"errors"
	"image/png"
	"io"
	"math"
	"strings"
	"testing"

	"github.com/connectome/connectome/internal/job/jobtest"
	"github.com/connectome/connectome/internal/report"
	"github.com/connectome/connectome/internal/store"
	"github.com/connectome/connectome/internal/table"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

const hostile = "=1+1</text><script>document.title='run'</script>\x01"

func gallery() report.Figure {
	return report.Figure{Caption: hostile, Columns: 3, Charts: []report.Chart{
		{Title: hostile, X: report.Axis{Label: "nodes", Log: true}, Y: report.Axis{Log: true}, Series: []report.Series{
			{Name: hostile, X: []float64{0, 1, 10, 100}, Y: []float64{1, 2, 30, math.Inf(1)}, Spread: []float64{1, 3, 10, 1}, Style: report.LinePoints},
		}},
		{X: report.Axis{Names: []string{"a", hostile}}, Series: []report.Series{
			{Name: "one", Y: []float64{1, -2}, Spread: []float64{.1, .2}, Style: report.Bars}, {Name: "two", Y: []float64{2, 3}, Style: report.Bars},
		}},
		{Y: report.Axis{Names: []string{"first", "second"}}, Heat: &report.Heat{Rows: 2, Columns: 3, Values: []float64{0, 1, 2, 3, math.NaN(), 5}, Numbers: "%.0f"}},
		{Heat: &report.Heat{Rows: 2, Columns: 2, Values: []float64{-1, 0, 0, 2}, Width: 10, Height: 10}, Series: []report.Series{
			{X: []float64{1, 9}, Y: []float64{1, 4}, Labels: []string{"a", "b"}, Style: report.Points},
		}},
		{Title: "empty", Y: report.Axis{Log: true}, Series: []report.Series{{Y: []float64{0}}}},
		{Title: "constant", Heat: &report.Heat{Rows: 1, Columns: 1, Values: []float64{7}}},
	}}
}

func TestAwkwardFiguresAreValidPictures(t *testing.T) {
	var raster, vector bytes.Buffer
	if err := errors.Join(gallery().Write(&raster, report.PNG), gallery().Write(&vector, report.SVG)); err != nil {
		t.Fatal(err)
	}
	if _, err := png.Decode(&raster); err != nil {
		t.Error(err)
	}
	for decoder := xml.NewDecoder(&vector); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			t.Fatal(err)
		}
		if element, ok := token.(xml.StartElement); ok && element.Name.Local == "script" {
			t.Fatal("a name became an element")
		}
	}
}

func TestNamesStayTextInEveryFile(t *testing.T) {
	blobs := store.NewTransient("")
	r := report.New(t.Context(), blobs, hostile)
	names := table.New(hostile, "name", "value")
	table.Add(names, hostile, -1.5)
	table.Add(names, `\input{x}_1`, "-x")
	r.Heading(hostile)
	r.Text(hostile)
	r.Headline("names", names)
	r.Figure("gallery", gallery())
	result := jobtest.Must(r.Finish(&pb.Member{Name: hostile, Graph: &pb.Graph{Layers: []int64{2, 3}, Weights: pb.Weights_WEIGHTS_SIGNED}}, 1, names))

	files := map[string]string{}
	for _, f := range result.GetFiles() {
		files[f.GetPath()] = string(jobtest.Must(store.ReadAll(t.Context(), blobs, f.GetBlob())))
	}
	if strings.Contains(files["report.html"], "<script") {
		t.Error("a name became an element of the page")
	}
	for path, want := range map[string]string{
		"report.html":         "&lt;script&gt;",
		"results.csv":         "\n'" + hostile + ",-1.5\n\\input{x}_1,'-x\n",
		"tables/names.tex":    `\textbackslash{}input\{x\}\_1 & -x \\`,
		"tables/settings.csv": "graph.weights,signed\ngraph.layers,\"2, 3\"\n",
	} {
		if !strings.Contains(files[path], want) {
			t.Errorf("%s lacks %q:\n%.600s", path, want, files[path])
		}
	}
}
