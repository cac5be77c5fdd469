package arrayio

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/connectome/connectome/internal/pages"
)

// EdgeList is a file of rows "i j weight", as it was written: pairs may repeat, in either order, or join a node to itself.
type EdgeList struct {
	// Pairs holds two nodes for each edge: their numbers or, if there are Names, their places in it.
	Pairs   []int32
	Weights []float64
	Names   []string
}

var errNamedNode = errors.New("a node is not a number")

func (t *frame) readEdges(c EdgeColumns, options Options) (*EdgeList, error) {
	if c.Weight < 0 {
		return nil, fmt.Errorf("it is an edge list with the columns %s, and none of them is titled weight", List(t.header, 12))
	}
	if t.header == nil && options.Header == nil && len(t.rows) > 1 && slices.Equal(t.rows[0].cells, []string{"0", "1", "2"}) {
		// pandas's header for unnamed columns looks like an edge.
		if weights := t.column(2)[1:]; t.count(weights, otherNumber) == len(weights) {
			return nil, errors.New("its first row, 0, 1, 2, may be a header or an edge: say which with --header or --no-header")
		}
	}
	chunks, room := t.split()
	if err := Reserve(room * 16); err != nil {
		return nil, err
	}
	e := &EdgeList{Pairs: pages.PreferHuge(make([]int32, 2*room)), Weights: pages.PreferHuge(make([]float64, room))}
	err := Parallel(len(chunks), func(i int) error { return t.readRows(&chunks[i], t.edgeReader(c, e, nil)) })
	if errors.Is(err, errNamedNode) {
		// Each core numbers the names that it meets, so that they share nothing.
		tables := make([]*nameTable, len(chunks))
		err = ParallelWith(len(chunks), func(i int, names *nameTable) error {
			tables[i] = names
			return t.readRows(&chunks[i], t.edgeReader(c, e, names))
		})
		if err == nil {
			e.mergeNames(chunks, tables)
		}
	}
	if err != nil {
		return nil, err
	}
	e.Pairs, e.Weights = closeUp(e.Pairs, 2, chunks), closeUp(e.Weights, 1, chunks)
	return e, nil
}

// edgeReader returns what reads a row into e: its nodes as numbers or, if names is not nil, as places in that.
func (t *frame) edgeReader(c EdgeColumns, e *EdgeList, names *nameTable) func(s *scanner, place int) error {
	last := max(c.From, c.To, c.Weight)
	return func(s *scanner, place int) error {
		start, nodes := s.at, e.Pairs[2*place:][:2]
		for column := 0; column <= last || column < t.width && s.inRow; column++ {
			node := &nodes[0]
			if column == c.To {
				node = &nodes[1]
			}
			switch {
			case !s.inRow:
				return s.errorf(start, "has %d cells, too few for two nodes and a weight", column)
			case column == c.Weight:
				if err := s.numbers(e.Weights[place:place+1], t.margin+column); err != nil {
					return err
				}
			case column != c.From && column != c.To:
				s.cell()
			case names == nil:
				var ok bool
				if *node, ok = s.nodeNumber(); !ok {
					return errNamedNode
				}
			default:
				name := s.cell()
				if len(name) == 0 {
					return s.errorf(start, "has no node in column %d", t.margin+column+1)
				}
				*node = names.place(name)
			}
		}
		if w := e.Weights[place]; (math.IsNaN(w) || math.IsInf(w, 0)) && nodes[0] != nodes[1] {
			return s.errorf(start, "has a gap or an infinity as its weight, in column %d", t.margin+c.Weight+1)
		}
		return nil
	}
}

// nodeNumber reads a cell that is a whole number from 0 to 2^31-1, however it is written.
func (s *scanner) nodeNumber() (int32, bool) {
	start := s.at
	if len(s.text)-start > 16 {
		n, digits := leadingNumber(binary.LittleEndian.Uint64(s.text[start:]))
		if digits > 0 && s.text[start+digits] == s.separator && s.text[start+digits+1] > '#' {
			s.at += digits + 1
			return int32(n), true
		}
	}
	var x [1]float64
	if s.numbers(x[:], 0) != nil || !isWhole(x[0]) || x[0] < 0 || x[0] > math.MaxInt32 {
		return 0, false
	}
	return int32(x[0]), true
}

// A nameTable numbers names in the order in which they come.
type nameTable struct {
	places map[string]int32
	names  []string
}

func (t *nameTable) place(name []byte) int32 {
	place, ok := t.places[string(name)]
	if !ok {
		if t.places == nil {
			t.places = map[string]int32{}
		}
		place, t.names = int32(len(t.names)), append(t.names, string(name))
		t.places[t.names[place]] = place
	}
	return place
}

// mergeNames renumbers the nodes of each chunk from their places in its table to those in one list.
func (e *EdgeList) mergeNames(chunks []chunk, tables []*nameTable) {
	all, placesOf := tables[0], map[*nameTable][]int32{}
	for i, c := range chunks {
		if tables[i] == all {
			continue
		}
		places := placesOf[tables[i]]
		for _, name := range tables[i].names[len(places):] {
			places = append(places, all.place([]byte(name)))
		}
		placesOf[tables[i]] = places
		for k := 2 * c.first; k < 2*(c.first+c.rows); k++ {
			e.Pairs[k] = places[e.Pairs[k]]
		}
	}
	e.Names = all.names
}
