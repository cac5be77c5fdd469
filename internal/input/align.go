package input

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/connectome/connectome/internal/arrayio"
)

// isAutomatic reports whether names only count, as pandas's 0, 1, 2, R's V1, V2 and MATLAB's Var1, Var2 do.
func isAutomatic(names []string) bool {
	if len(names) == 0 {
		return true
	}
	prefix := strings.TrimRight(names[0], "0123456789")
	first, err := strconv.Atoi(names[0][len(prefix):])
	if err != nil || first > 1 || !slices.Contains([]string{"", "V", "X", "Var", "Column", "column_"}, prefix) {
		return false
	}
	for i, name := range names {
		if name != prefix+strconv.Itoa(first+i) {
			return false
		}
	}
	return true
}

// findOrder returns the place among names of each of wanted or, if they are not the same names, how they differ.
func findOrder(names, wanted []string) (order []int, mismatch string) {
	places := make(map[string]int, len(names))
	for i, name := range names {
		if _, twice := places[name]; twice {
			return nil, fmt.Sprintf("has two nodes named %q", name)
		}
		places[name] = i
	}
	for _, name := range wanted {
		place, ok := places[name]
		if !ok {
			return nil, fmt.Sprintf("lacks the node %q", name)
		}
		order = append(order, place)
		delete(places, name)
	}
	for _, name := range names {
		if _, left := places[name]; left {
			return nil, fmt.Sprintf("has the extra node %q", name)
		}
	}
	return order, ""
}

// orders returns for each draft where it has the nodes of the first named one: nil if in the same places, or if it has no names.
func (l *loader) orders() (reference *draft, orders [][]int, err error) {
	reference = l.drafts[max(0, slices.IndexFunc(l.drafts, func(d *draft) bool { return d.nodes != nil }))]
	if i := slices.IndexFunc(l.drafts, func(d *draft) bool { return !isAutomatic(d.nodes) }); i >= 0 && isAutomatic(reference.nodes) {
		if _, mismatch := findOrder(l.drafts[i].nodes, reference.namesOrNumbers()); mismatch != "" {
			reference = l.drafts[i]
		}
	}
	orders = make([][]int, len(l.drafts))
	for i, d := range l.drafts {
		if d.nodes == nil || reference.nodes == nil || slices.Equal(d.nodes, reference.nodes) {
			continue
		}
		var mismatch string
		if orders[i], mismatch = findOrder(d.nodes, reference.nodes); mismatch != "" && !isAutomatic(d.nodes) {
			return nil, nil, fmt.Errorf("%s (%d nodes) %s, so it cannot be aligned with %s (%d nodes): --method top needs no common names, and --method balanced no common size",
				d.origin, d.size, mismatch, reference.origin, reference.size)
		}
	}
	return reference, orders, nil
}

func (d *draft) layerKeys() []string { return each(d.layers, func(l layer) string { return l.key }) }

// align puts named nodes in one order, where their identity matters.
func (l *loader) align() error {
	if !l.needs.Aligned && !l.Concat {
		return nil
	}
	reference, orders, err := l.orders()
	if err != nil {
		return err
	}
	wanted := reference.layerKeys()
	for i, d := range l.drafts {
		if order, mismatch := findOrder(d.layerKeys(), wanted); mismatch == "" && !slices.IsSorted(order) {
			return fmt.Errorf("%s has its layers in another order than %s: name them in one order, as in %s:%s", d.origin, reference.origin, d.path, strings.Join(wanted, ","))
		}
		if orders[i] != nil {
			l.notes.add(d.origin, "nodes put in the order of %s, by name", reference.origin)
		} else if isAutomatic(d.nodes) && !isAutomatic(reference.nodes) {
			l.notes.add(d.origin, "nodes have no names, and are taken to be in the order of %s", reference.origin)
		}
	}
	return arrayio.Parallel(len(l.drafts), func(i int) error {
		if orders[i] == nil {
			return nil
		}
		return l.keepNodes(l.drafts[i], orders[i])
	})
}

// mirrorBlank fills a triangle that was left blank, where a task would see gaps. Two cells tell whether to look.
func (l *loader) mirrorBlank() error {
	return l.forEach(func(d *draft) error {
		if l.Activations || d.edges != nil {
			return nil
		}
		corner, err := arrayio.Values[float64](d.values.Slice(0, 0, 2).Slice(1, 0, 2))
		if err != nil || !math.IsNaN(corner[1]) && !math.IsNaN(corner[2]) {
			return err
		}
		return l.takeNodes(d, indices(d.size), nil)
	})
}

// keepNodes leaves d with the given nodes, in that order.
func (l *loader) keepNodes(d *draft, nodes []int) error {
	places := slices.Repeat([]int32{-1}, d.size)
	for place, node := range nodes {
		places[node] = int32(place)
	}
	dropped := each(places, func(place int32) bool { return place < 0 })
	if d.edges != nil {
		renumber(d.edges, places)
	} else if err := l.takeNodes(d, nodes, dropped); err != nil {
		return err
	}
	names := d.namesOrNumbers()
	d.nodes, d.size = each(nodes, func(node int) string { return names[node] }), len(nodes)
	var layers []layer
	for _, whole := range d.layers {
		kept := layer{whole.key, whole.size - count(dropped[:whole.size], true)}
		if dropped = dropped[whole.size:]; kept.size > 0 {
			layers = append(layers, kept)
		}
	}
	d.layers = layers
	return nil
}

// takeNodes checks d's values where they lie in the file, and then moves them.
func (l *loader) takeNodes(d *draft, nodes []int, dropped []bool) error {
	filled, err := l.refuseGaps(d, dropped)
	if err != nil {
		return err
	}
	if l.Activations {
		d.values, err = take(d.values, nil, nodes, bothTriangles)
	} else if err = refuseAsymmetry(d); err == nil {
		d.values, err = take(d.values, nodes, nodes, filled)
	}
	return err
}

func count[T comparable](items []T, wanted T) int {
	n := 0
	for _, item := range items {
		if item == wanted {
			n++
		}
	}
	return n
}
