package input

import (
	"fmt"
	"maps"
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
		return findTitle(r.Cells, slices.Concat(nodeIDTitles, nodeNameTitles)...) >= 0
	}); top >= 0 {
		header := records[top].Cells
		if records, name = records[top+1:], findTitle(header, nodeNameTitles...); name < 0 {
			name = min(1, len(header)-1)
		}
		if id = findTitle(header, nodeIDTitles...); id < 0 {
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

// nameNodes settles the nodes of the edge lists, and gives the names of --nodes to matrices that have none.
func (l *loader) nameNodes() (err error) {
	var list *nodeList
	if l.Nodes != "" {
		if list, err = readNodeList(l.Nodes); err != nil {
			return err
		}
	}
	var lists []*draft
	for _, d := range l.drafts {
		switch {
		case d.edges != nil:
			lists = append(lists, d)
		case list == nil:
		case d.size != list.size:
			return fmt.Errorf("%s has %d nodes, and --nodes %s has %d", d.origin, d.size, l.Nodes, list.size)
		case list.names != nil && (isAutomatic(d.nodes) || slices.Equal(d.nodes, list.ids)):
			d.nodes = list.names
		}
	}
	if len(lists) == 0 {
		return nil
	}
	if list == nil && !slices.ContainsFunc(l.drafts, func(d *draft) bool { return !isAutomatic(d.nodes) || d.edges != nil && d.edges.Names != nil }) {
		err = uniteNumbered(lists)
	} else {
		err = l.uniteNamed(lists, list)
	}
	if err != nil {
		return err
	}
	if lists[0].size < 2 {
		return fmt.Errorf("%s has fewer than 2 nodes", lists[0].origin)
	}
	for _, d := range lists {
		l.notes.add(d.origin, "edge list over %d nodes; absent pairs weigh 0", d.size)
	}
	return arrayio.Parallel(len(lists), func(i int) error { return lists[i].simplifyEdges() })
}

// usedNumbers returns, in ascending order, the node numbers that occur in numbered edge lists.
func usedNumbers(lists ...*draft) []int32 {
	most, total := int32(0), 0
	for _, d := range lists {
		if total += len(d.edges.Pairs); len(d.edges.Pairs) > 0 {
			most = max(most, slices.Max(d.edges.Pairs))
		}
	}
	if isSparse(most, total) {
		all := slices.Concat(each(lists, func(d *draft) []int32 { return d.edges.Pairs })...)
		slices.Sort(all)
		return slices.Compact(all)
	}
	used := make([]bool, int(most)+1)
	for _, d := range lists {
		for _, node := range d.edges.Pairs {
			used[node] = true
		}
	}
	var numbers []int32
	for node, isUsed := range used {
		if isUsed {
			numbers = append(numbers, int32(node))
		}
	}
	return numbers
}

// isSparse reports whether a table up to the largest number would cost more than the numbers themselves.
func isSparse(most int32, count int) bool { return int(most) > 4*count+1<<16 }

// rank replaces each number by its place among used, which are ascending and hold them all.
func rank(pairs, used []int32) {
	if len(used) == 0 || int(used[len(used)-1]) == len(used)-1 {
		return
	}
	most := used[len(used)-1]
	if isSparse(most, len(pairs)) {
		for i, node := range pairs {
			place, _ := slices.BinarySearch(used, node)
			pairs[i] = int32(place)
		}
		return
	}
	places := make([]int32, int(most)+1)
	for place, node := range used {
		places[node] = int32(place)
	}
	translate(pairs, places)
}

func translate(pairs, places []int32) {
	for i, node := range pairs {
		pairs[i] = places[node]
	}
}

func spell(numbers []int32) []string {
	return each(numbers, func(n int32) string { return strconv.Itoa(int(n)) })
}

// uniteNumbered gives numbered edge lists the union of their nodes, in ascending order.
func uniteNumbered(lists []*draft) error {
	used := usedNumbers(lists...)
	var names []string
	if len(used) > 0 && int(used[len(used)-1]) >= len(used) {
		names = spell(used)
	}
	return arrayio.Parallel(len(lists), func(i int) error {
		rank(lists[i].edges.Pairs, used)
		lists[i].size, lists[i].nodes = len(used), names
		return nil
	})
}

// uniteNamed gives edge lists the nodes of list or, if that is nil, the union of all inputs' nodes in natural order.
func (l *loader) uniteNamed(lists []*draft, list *nodeList) error {
	places := map[string]int32{}
	for _, d := range lists {
		if d.edges.Names == nil {
			used := usedNumbers(d)
			rank(d.edges.Pairs, used)
			d.edges.Names = spell(used)
		}
		for _, name := range d.edges.Names {
			places[name] = -1
		}
	}
	if list == nil {
		for _, d := range l.drafts {
			for _, name := range d.nodes {
				places[name] = -1
			}
		}
		ids := slices.SortedFunc(maps.Keys(places), arrayio.CompareNatural)
		if a, b, found := FindRespelling(ids); found {
			with := func(name string) string {
				return l.drafts[slices.IndexFunc(l.drafts, func(d *draft) bool {
					return slices.Contains(d.nodes, name) || d.edges != nil && slices.Contains(d.edges.Names, name)
				})].origin
			}
			return fmt.Errorf("%s has the node %+q and %s has %+q, which look like one: spell them alike, or list both with --nodes", with(a), a, with(b), b)
		}
		list = &nodeList{len(ids), ids, ids}
	}
	names, err := list.place(places)
	if err != nil {
		return fmt.Errorf("--nodes %s: %w", l.Nodes, err)
	}
	return arrayio.Parallel(len(lists), func(i int) error {
		d := lists[i]
		own := each(d.edges.Names, func(name string) int32 { return places[name] })
		if stray := slices.Index(own, -1); stray >= 0 {
			return fmt.Errorf("%s has the node %q, which is not among the %d of --nodes %s", d.origin, d.edges.Names[stray], list.size, l.Nodes)
		}
		translate(d.edges.Pairs, own)
		d.size, d.nodes = list.size, names
		return nil
	})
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
