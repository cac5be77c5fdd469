package files

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/connectome/connectome/internal/arrayio"
	"github.com/connectome/connectome/internal/input"
	"github.com/connectome/connectome/internal/motif"
)

const ifWeights = "give --density to keep the strongest edges, or --uncoloured to keep all"

// whole reads a whole number in a range, however it is written: NumPy saves 3 as 3.000000000000000000e+00.
func whole(cell, what string, least, most int) (int32, error) {
	x, err := strconv.ParseFloat(cell, 64)
	if err != nil || !(x == math.Trunc(x) && x >= float64(least) && x <= float64(most)) {
		return 0, fmt.Errorf("%s is %.40q, and must be a whole number from %d to %d", what, cell, least, most)
	}
	return int32(x), nil
}

// numberNames returns the number of each distinct name, in natural order, so that the order of the rows does not matter.
func (r reader) numberNames(names []string) (map[string]int32, error) {
	if len(r.Layers) > 0 {
		return nil, errors.New("its nodes are names, and --layers needs numbers that count from 0, layer by layer")
	}
	numbers := map[string]int32{}
	for _, name := range names {
		numbers[name] = 0
	}
	delete(numbers, "")
	distinct := slices.SortedFunc(maps.Keys(numbers), arrayio.CompareNatural)
	if first, second, found := input.FindRespelling(distinct); found {
		return nil, fmt.Errorf("the nodes %.40q and %.40q differ only in spelling: write one node alike everywhere, or two further apart", first, second)
	}
	for i, name := range distinct {
		numbers[name] = int32(i)
	}
	return numbers, nil
}

// nodeNames numbers the nodes if they are words or a database's long IDs, and otherwise returns nil.
func (r reader) nodeNames(rows []arrayio.Record) (map[string]int32, error) {
	var names []string
	var long bool
	for _, row := range rows {
		for _, cell := range row.Cells[:min(2, len(row.Cells))] {
			id, err := strconv.ParseUint(cell, 10, 64)
			names, long = append(names, cell), long || err == nil && id >= motif.MaxNodes
		}
	}
	if hasNames(rows) || long && !slices.ContainsFunc(names, func(name string) bool { return strings.Trim(name, "0123456789") != "" }) {
		return r.numberNames(names)
	}
	return nil, nil
}

func (r reader) parseEdges(name string, s sheet) (motif.Graph, error) {
	var g motif.Graph
	rows, titles, err := s.body(r.Header)
	switch weight := arrayio.TitledEdgeColumns(titles).Weight; {
	case err != nil:
		return g, fmt.Errorf("%s: %w", name, err)
	case len(rows) == 0:
		return g, fmt.Errorf("%s: it has no edges", name)
	case weight > 1 && !r.Uncoloured:
		return g, fmt.Errorf("%s: its column %q holds weights, not colours: %s", name, titles[weight], ifWeights)
	case rows[0].Line != s.records[0].Line:
		r.notef("%s: the edges start at line %d", name, rows[0].Line)
	}
	width := len(rows[0].Cells)
	if width < 2 || width > 5 || r.As == "" && looksLikeAdjacency(rows) {
		return g, fmt.Errorf("%s: line %d has %d cells. Edges are rows of \"u v [uColour vColour] [edgeColour]\"; "+
			"say what the file holds with --as edges, adjacency or weights", name, rows[0].Line, width)
	}
	names, err := r.nodeNames(rows)
	if err != nil {
		return g, fmt.Errorf("%s: %w", name, err)
	}
	nodeColours := map[int32]int32{}
	for _, row := range rows {
		if len(row.Cells) != width {
			return g, fmt.Errorf("%s: line %d has %d cells, and line %d has %d", name, row.Line, len(row.Cells), rows[0].Line, width)
		}
		e, err := r.parseEdge(row.Cells, names, nodeColours)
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

func (r reader) parseEdge(cells []string, names map[string]int32, nodeColours map[int32]int32) (e motif.Edge, err error) {
	var ends [2]int32
	for i := range ends {
		if number, named := names[cells[i]]; named {
			ends[i] = number
		} else if ends[i], err = whole(cells[i], "a node", 0, motif.MaxNodes-1); err != nil {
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
			return e, fmt.Errorf("node %.40s has colour %d here, and %d before", cells[i], colour, earlier)
		}
		nodeColours[ends[i]] = colour
	}
	e = motif.Edge{From: ends[0], To: ends[1], Colour: 1}
	if len(cells)%2 == 0 {
		return e, nil
	}
	last := cells[len(cells)-1]
	if !r.Uncoloured {
		if e.Colour, err = whole(last, "the edge's colour", 1, motif.MaxColour); err != nil {
			return e, fmt.Errorf("%w. If the last column holds weights, %s", err, ifWeights)
		}
	} else if x, err := strconv.ParseFloat(last, 64); err == nil && x == 0 {
		return e, errors.New("its last cell is 0, which may mean no edge: drop such rows, or give --density 1 to keep all others")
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
	return r.parseEdges(a.Name, sheet{records, true})
}
