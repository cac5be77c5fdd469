package input

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/connectome/connectome/internal/arrayio"
)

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
