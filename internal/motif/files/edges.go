package files

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/connectome/connectome/internal/arrayio"
	"github.com/connectome/connectome/internal/motif"
)

func isNumber(cell string) bool {
	_, err := strconv.ParseFloat(cell, 64)
	return err == nil
}

// whole reads a whole number in a range, however it is written: NumPy saves 3 as 3.000000000000000000e+00.
func whole(cell, what string, least, most int) (int32, error) {
	x, err := strconv.ParseFloat(cell, 64)
	if err != nil || !(x == math.Trunc(x) && x >= float64(least) && x <= float64(most)) {
		return 0, fmt.Errorf("%s is %.40q, and must be a whole number from %d to %d", what, cell, least, most)
	}
	return int32(x), nil
}

// unnamedColumns is pandas's header for them.
var unnamedColumns = []string{"", "0", "1", "2", "3", "4"}

// body returns the rows of edges, without any title, header and column of row numbers.
func body(records []arrayio.Record) []arrayio.Record {
	first := slices.IndexFunc(records, func(r arrayio.Record) bool {
		if slices.Equal(r.Cells, unnamedColumns[:min(len(r.Cells), len(unnamedColumns))]) {
			return false
		}
		words := len(slices.DeleteFunc(slices.Clone(r.Cells), isNumber))
		// A full row with one word in it is more likely a slip than a title, so it is read, and refused.
		return len(r.Cells) > 1 && (words == 0 || words == 1 && len(r.Cells) == len(records[len(records)-1].Cells))
	})
	if first <= 0 {
		return records
	}
	header, rows := records[first-1].Cells, records[first:]
	// pandas leaves the corner above the row numbers empty, and R leaves it out.
	numbered := len(header) == len(rows[0].Cells)-1 && len(header) > 1
	for i, row := range rows {
		numbered = numbered && row.Cells[0] == strconv.Itoa(i+1)
	}
	if numbered {
		header = append([]string{""}, header...)
	}
	columns := edgeColumns(header)
	if len(columns) == 0 || len(header) < len(rows[0].Cells) {
		return rows
	}
	for i, row := range rows {
		rows[i].Cells = make([]string, len(columns))
		for place, column := range columns {
			if column < len(row.Cells) {
				rows[i].Cells[place] = row.Cells[column]
			}
		}
	}
	return rows
}

// edgeColumns returns the columns to read, in FANMOD's order, or nil if the header tells nothing.
func edgeColumns(header []string) (columns []int) {
	titled := func(titles ...string) int {
		return slices.IndexFunc(header, func(title string) bool { return slices.Contains(titles, strings.ToLower(title)) })
	}
	from, to := titled("source", "from", "u", "i", "pre"), titled("target", "to", "v", "j", "post")
	colour := titled("colour", "color", "edge_colour", "edge_color", "edgecolour", "edgecolor")
	if from >= 0 && to >= 0 {
		columns = []int{from, to}
	} else if header[0] != "" {
		return nil
	}
	for column, title := range header {
		// Beside a titled colour, two further columns are the nodes' colours. Any other number are the user's own.
		if title != "" && column != colour && !slices.Contains(columns, column) {
			columns = append(columns, column)
		}
	}
	if colour >= 0 && len(columns) != 4 {
		columns = columns[:min(2, len(columns))]
	}
	if colour >= 0 {
		columns = append(columns, colour)
	}
	return columns
}

func (r reader) parseEdges(name string, records []arrayio.Record) (motif.Graph, error) {
	var g motif.Graph
	rows := body(records)
	if len(rows) == 0 {
		return g, fmt.Errorf("%s: it has no edges", name)
	} else if rows[0].Line != records[0].Line {
		r.notef("%s: the edges start at line %d", name, rows[0].Line)
	}
	width := len(rows[0].Cells)
	if width < 2 || width > 5 || r.As == "" && looksLikeAdjacency(rows) {
		return g, fmt.Errorf("%s: line %d has %d cells. Edges are rows of \"u v [uColour vColour] [edgeColour]\"; "+
			"say what the file holds with --as edges, adjacency or weights", name, rows[0].Line, width)
	}
	nodeColours := map[int32]int32{}
	for _, row := range rows {
		if len(row.Cells) != width {
			return g, fmt.Errorf("%s: line %d has %d cells, and line %d has %d", name, row.Line, len(row.Cells), rows[0].Line, width)
		}
		e, err := r.parseEdge(row.Cells, nodeColours)
		if err != nil {
			return g, fmt.Errorf("%s: line %d: %w", name, row.Line, err)
		}
		g.Edges, g.Nodes = append(g.Edges, e), max(g.Nodes, int(e.From)+1, int(e.To)+1)
	}
	if len(nodeColours) > 0 {
		g.NodeColours = make([]int32, g.Nodes)
		for node, colour := range nodeColours {
			g.NodeColours[node] = colour
		}
	}
	return g, nil
}

func looksLikeAdjacency(rows []arrayio.Record) bool {
	for i, row := range rows {
		if len(rows) < 3 || len(row.Cells) != len(rows) || row.Cells[i] != "0" {
			return false
		}
	}
	return true
}

func (r reader) parseEdge(cells []string, nodeColours map[int32]int32) (e motif.Edge, err error) {
	var ends [2]int32
	for i := range ends {
		if ends[i], err = whole(cells[i], "a node", 0, motif.MaxNodes-1); err != nil {
			return e, err
		}
		if len(cells) < 4 || r.Uncoloured {
			continue
		}
		colour, err := whole(cells[2+i], "a node's colour", 0, motif.MaxColour)
		if err != nil {
			return e, err
		}
		if earlier, ok := nodeColours[ends[i]]; ok && earlier != colour {
			return e, fmt.Errorf("node %d has colour %d here, and %d before", ends[i], colour, earlier)
		}
		nodeColours[ends[i]] = colour
	}
	e = motif.Edge{From: ends[0], To: ends[1], Colour: 1}
	if len(cells)%2 == 1 {
		if e.Colour, err = whole(cells[len(cells)-1], "the edge's colour", 1, motif.MaxColour); err != nil {
			return e, fmt.Errorf("%w. If the last column holds weights, give --density", err)
		}
	}
	return e, nil
}

func (r reader) readEdgeArray(source string) (g motif.Graph, err error) {
	a, f, err := arrayio.OpenArray(source)
	if err != nil {
		return g, err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	if len(a.Shape) != 2 || a.Shape[1] < 2 || a.Shape[1] > 5 || r.Density > 0 {
		return g, fmt.Errorf("%s is %s. An array of edges has 2 to 5 columns of whole numbers, and takes no --density", a.Name, arrayio.FormatShape(a.Shape))
	}
	cells, err := a.Strings()
	if err != nil {
		return g, err
	}
	var records []arrayio.Record
	for row := range slices.Chunk(cells, a.Shape[1]) {
		records = append(records, arrayio.Record{Line: len(records) + 1, Cells: row})
	}
	return r.parseEdges(a.Name, records)
}

// A weighted edge waits for a rule to colour it.
type weighted struct {
	from, to int32
	weight   float64
}

func (r reader) readWeightedEdges(path string) (g motif.Graph, err error) {
	f, err := arrayio.Open(path, arrayio.Options{Graph: true})
	if err != nil {
		return g, err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	if f.Edges == nil {
		return g, fmt.Errorf("%s: --density needs rows of \"u v weight\", or a matrix with --as adjacency or --as weights", path)
	}
	edges := make([]weighted, len(f.Edges.Weights))
	for i, weight := range f.Edges.Weights {
		edges[i] = weighted{f.Edges.Pairs[2*i], f.Edges.Pairs[2*i+1], weight}
		g.Nodes = max(g.Nodes, int(edges[i].from)+1, int(edges[i].to)+1)
	}
	g.Undirected = r.Undirected
	return r.keepStrongest(path, g, edges)
}

// keepStrongest gives g the strongest of edges, so that it has the density asked for.
func (r reader) keepStrongest(name string, g motif.Graph, edges []weighted) (motif.Graph, error) {
	edges = slices.DeleteFunc(edges, func(e weighted) bool { return e.from == e.to || e.weight == 0 })
	possible := float64(g.Nodes) * float64(g.Nodes-1)
	if g.Undirected {
		possible /= 2
		for i, e := range edges {
			edges[i].from, edges[i].to = min(e.from, e.to), max(e.from, e.to)
		}
	}
	slices.SortStableFunc(edges, func(a, b weighted) int { return cmp.Or(cmp.Compare(a.from, b.from), cmp.Compare(a.to, b.to)) })
	var weights []float64
	unique := edges[:0]
	for _, e := range edges {
		if last := len(unique) - 1; last < 0 || unique[last].from != e.from || unique[last].to != e.to {
			unique, weights = append(unique, e), append(weights, e.weight)
		} else if !nearlyEqual(weights[last], e.weight) {
			return g, fmt.Errorf("%s: edge %d %d weighs both %v and %v", name, e.from, e.to, weights[last], e.weight)
		}
	}
	rule := motif.Strongest(weights, int(math.Round(r.Density*possible)))
	for _, e := range unique {
		if colour := rule(e.weight); colour != 0 {
			g.Edges = append(g.Edges, motif.Edge{From: e.from, To: e.to, Colour: colour})
		}
	}
	return g, nil
}

// nearlyEqual allows for a symmetric matrix that was computed in float32.
func nearlyEqual(a, b float64) bool { return math.Abs(a-b) <= 1e-5*max(math.Abs(a), math.Abs(b)) }

// WriteEdges writes g as FANMOD's input.
func WriteEdges(w io.Writer, g motif.Graph) error {
	var text []byte
	for _, e := range g.Edges {
		if text = fmt.Appendf(text, "%d %d ", e.From, e.To); len(g.NodeColours) > 0 {
			text = fmt.Appendf(text, "%d %d ", g.NodeColours[e.From], g.NodeColours[e.To])
		}
		text = fmt.Appendln(text, e.Colour)
	}
	_, err := w.Write(text)
	return err
}
