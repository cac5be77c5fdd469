package input

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/connectome/connectome/internal/arrayio"
)

// MaxNodes is the most nodes that --nodes may count.
const MaxNodes = 100_000_000

// A nodeList is what --nodes gives: a count, or a file.
type nodeList struct {
	size int
	// ids are what edge lists call the nodes, and names what results call them. Both are nil for a count.
	ids, names []string
}

var (
	nodeIDTitles   = []string{"index", "id"}
	nodeNameTitles = []string{"name", "label", "node", "region", "roi", "names", "labels", "nodes"}
)

func readNodeList(flag string) (*nodeList, error) {
	if n, err := strconv.Atoi(flag); err == nil {
		if n < 2 || n > MaxNodes {
			return nil, fmt.Errorf("--nodes is from 2 to %d, or a file of names", MaxNodes)
		}
		return &nodeList{size: n}, nil
	}
	records, err := arrayio.ReadTable(flag, func(split []arrayio.Record) bool { // as in "12 Left-Putamen"
		return len(split) == 1 || !slices.ContainsFunc(split[len(split)/2:], func(r arrayio.Record) bool { return strings.Trim(r.Cells[0], "0123456789") != "" })
	})
	if err != nil {
		return nil, err
	}
	if len(records) == 1 { // the names are in one row
		return &nodeList{len(records[0].Cells), records[0].Cells, records[0].Cells}, nil
	}
	id, name := 0, 1
	if top := slices.IndexFunc(records[:min(len(records), mostTitleRows)], func(r arrayio.Record) bool {
		return arrayio.FindTitle(r.Cells, slices.Concat(nodeIDTitles, nodeNameTitles)...) >= 0
	}); top >= 0 {
		header := records[top].Cells
		if records, name = records[top+1:], arrayio.FindTitle(header, nodeNameTitles...); name < 0 {
			name = min(1, len(header)-1)
		}
		if id = arrayio.FindTitle(header, nodeIDTitles...); id < 0 {
			id = name
		}
	}
	list := &nodeList{size: len(records)}
	for _, r := range records {
		last := len(r.Cells) - 1
		list.ids, list.names = append(list.ids, r.Cells[min(id, last)]), append(list.names, r.Cells[min(name, last)])
	}
	if _, mismatch := findOrder(list.ids, list.ids); mismatch != "" {
		return nil, fmt.Errorf("%s %s", flag, mismatch)
	}
	return list, nil
}

// place sets the place of each node that edge lists use and the list has, and returns the nodes' names. Where the list has
// no ids that they use, their numbers count its nodes: from 0, or from 1 if they reach its size.
func (list *nodeList) place(places map[string]int32) ([]string, error) {
	found := false
	for _, keys := range [][]string{list.names, list.ids} {
		for i, key := range keys {
			if _, used := places[key]; used {
				places[key], found = int32(i), true
			}
		}
	}
	if found {
		return list.names, nil
	}
	first := 0
	_, zero := places["0"]
	_, reached := places[strconv.Itoa(list.size)]
	if reached && !zero {
		first = 1
	}
	for name := range places {
		if n, err := strconv.Atoi(name); err == nil && n >= first && n-first < list.size && !strings.HasPrefix(name, "+") {
			places[name], found = int32(n-first), true
		}
	}
	switch {
	case list.names == nil && first == 1:
		return numbers(first, list.size), nil
	case list.names != nil && found && !zero && !reached:
		return nil, fmt.Errorf("no edge has the node 0 or %d, so the numbers may count from 0 or from 1: write each node's number before its name", list.size)
	}
	return list.names, nil
}
