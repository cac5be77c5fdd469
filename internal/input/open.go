package input

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/connectome/connectome/internal/arrayio"
)

// open makes the first drafts: one for each file, key of a graph, or member of a stack.
func (l *loader) open(ctx context.Context, sources []Source) error {
	entries, err := expand(sources, append([]string{l.Nodes, l.Split}, l.needs.Tables...), &l.notes)
	if err != nil {
		return err
	}
	l.set.files = make([]*arrayio.File, len(entries))
	drafts := make([][]*draft, len(entries))
	err = arrayio.Parallel(len(entries), func(i int) (err error) {
		if err = ctx.Err(); err == nil {
			l.set.files[i], err = l.openEntry(entries[i])
		}
		if err == nil {
			drafts[i], err = l.draftsOf(entries[i], l.set.files[i])
		}
		return err
	})
	if err != nil {
		return err
	}
	for i, f := range l.set.files {
		if err := l.add(f, drafts[i]); err != nil {
			return err
		}
	}
	return nil
}

func (l *loader) add(f *arrayio.File, drafts []*draft) error {
	for _, text := range f.Notes {
		l.notes.add(f.Path, "%s", text)
	}
	for _, d := range drafts {
		d.subject, d.unit = d.name, len(l.drafts)
		l.drafts = append(l.drafts, d)
		if l.Activations {
			l.notes.add(d.origin, "%d samples x %d neurons", d.samples(), d.size)
		}
	}
	if len(l.drafts) > MaxMembers {
		return errTooManyMembers
	}
	return nil
}

func (o Options) openEntry(e entry) (*arrayio.File, error) {
	if e.file == "" {
		return &arrayio.File{Path: e.Name, Format: "memory", Arrays: e.Arrays, Edges: e.Edges}, nil
	}
	return arrayio.Open(e.file, arrayio.Options{Graph: !o.Activations, Header: o.Header, RowNames: o.RowNames})
}

// pick returns the arrays that an entry names.
func (e entry) pick(f *arrayio.File) ([]*arrayio.Array, error) {
	switch {
	case e.file == "":
		for _, a := range e.Arrays {
			if a.Err != nil {
				return nil, a.Err
			}
		}
		return e.Arrays, nil
	case e.keys == "":
		return f.Pick()
	default:
		return f.Pick(strings.Split(e.keys, ",")...)
	}
}

func withKey(name, key string) string {
	if key == "" {
		return name
	}
	return name + ":" + key
}

func (o Options) draftsOf(e entry, f *arrayio.File) ([]*draft, error) {
	base := draft{name: e.Name, origin: f.Path, path: f.Path}
	if f.Edges != nil {
		switch {
		case e.keys != "":
			return nil, fmt.Errorf("%s is an edge list, so it has no %q", f.Path, e.keys)
		case o.Activations:
			return nil, fmt.Errorf("%s is an edge list, not activations", f.Path)
		}
		if base.edges = f.Edges; e.file == "" { // edges are rearranged in place, and a source may be used again
			base.edges = &arrayio.EdgeList{Pairs: slices.Clone(f.Edges.Pairs), Weights: slices.Clone(f.Edges.Weights)}
		}
		if e.Nodes != nil {
			if base.edges.Names != nil || len(base.edges.Pairs) > 0 && int(slices.Max(base.edges.Pairs)) >= len(e.Nodes) {
				return nil, fmt.Errorf("%s has nodes that are not numbers below %d, the number of its names", f.Path, len(e.Nodes))
			}
			base.edges.Names = e.Nodes
		}
		return []*draft{&base}, nil
	}
	arrays, err := e.pick(f)
	if err != nil {
		return nil, err
	}
	var drafts []*draft
	if o.Activations {
		base.name, base.origin = withKey(base.name, e.keys), withKey(base.origin, e.keys)
		if labels := f.Lookup(o.Split); o.Split != "" && labels != nil {
			if base.sampleLabels, err = labelVector(labels); err != nil {
				return nil, err
			}
		}
		if f.Format == "text" {
			if arrays[0], err = WithoutLabels(arrays[0], f.Path, o.Split); err != nil {
				return nil, err
			}
		}
		drafts, err = o.activationDrafts(base, arrays)
	} else {
		for _, a := range arrays {
			d := base
			if d.stacked = len(arrays) > 1; d.stacked || e.keys != "" {
				d.name, d.origin = withKey(d.name, a.Key), withKey(d.origin, a.Key)
			}
			more, err := o.graphDrafts(d, a, f.Format == "mat")
			if drafts = append(drafts, more...); err != nil {
				return nil, err
			} else if len(drafts) > MaxMembers {
				return nil, errTooManyMembers
			}
		}
	}
	for _, d := range drafts {
		if e.Nodes != nil && len(e.Nodes) != d.size {
			return nil, fmt.Errorf("%s has %d nodes, and %d names", d.origin, d.size, len(e.Nodes))
		} else if e.Nodes != nil {
			d.nodes = e.Nodes
		}
	}
	return drafts, err
}

// member returns the draft of one of a stack's members.
func (d draft) member(index, count int) *draft {
	if count > 1 {
		suffix := fmt.Sprintf("[%d]", index)
		d.name, d.origin, d.stacked = d.name+suffix, d.origin+suffix, true
	}
	return &d
}

func (o Options) graphDrafts(base draft, a *arrayio.Array, membersLast bool) ([]*draft, error) {
	roles, err := o.graphRoles(a, membersLast)
	if err != nil {
		return nil, err
	}
	matrices, err := unstack(a, roles)
	if err != nil {
		return nil, err
	}
	drafts := make([]*draft, len(matrices))
	for i, m := range matrices {
		d := base.member(i, len(matrices))
		d.values, d.size = m, m.Shape[0]
		if d.size < 2 {
			return nil, fmt.Errorf("%s is %s, and a graph has at least 2 nodes", a.Name, arrayio.FormatShape(a.Shape))
		}
		if err := d.nameByLabels(); err != nil {
			return nil, err
		}
		drafts[i] = d
	}
	return drafts, nil
}

// nameByLabels takes a matrix's node names from its header or row names, and puts its rows in the order of its columns.
func (d *draft) nameByLabels() (err error) {
	rows, columns := d.values.LabelsOf(0), d.values.LabelsOf(1)
	if d.nodes = columns; columns == nil || isAutomatic(columns) && rows != nil && !isAutomatic(rows) {
		d.nodes = rows
	}
	if rows == nil || columns == nil || slices.Equal(rows, columns) {
		return nil
	}
	if order, mismatch := findOrder(rows, columns); mismatch == "" {
		d.nodes = columns
		d.values, err = take(d.values, order, nil, bothTriangles)
	}
	return err
}

// activationDrafts joins layers side by side, for each member that they hold.
func (o Options) activationDrafts(base draft, arrays []*arrayio.Array) ([]*draft, error) {
	layers := make([][]*arrayio.Array, len(arrays))
	err := arrayio.Parallel(len(arrays), func(i int) error { // each layer may have to be inflated
		roles, err := o.activationRoles(arrays[i], len(arrays) > 1)
		if err == nil {
			layers[i], err = unstack(arrays[i], roles)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	for i, a := range arrays {
		first, this := layers[0], layers[i]
		switch {
		case len(this) != len(first):
			return nil, fmt.Errorf("%s holds %d members, and %s holds %d", arrays[0].Name, len(first), a.Name, len(this))
		case this[0].Shape[0] != first[0].Shape[0]:
			return nil, fmt.Errorf("%s has %d samples and %s has %d, so they cannot be joined as layers", arrays[0].Name, first[0].Shape[0], a.Name, this[0].Shape[0])
		}
		base.layers = append(base.layers, layer{cmp.Or(a.Key, a.Name), this[0].Shape[1]})
		base.size += this[0].Shape[1]
	}
	if base.size < 2 {
		return nil, fmt.Errorf("%s has %d samples x 1 neuron, and a graph has at least 2 nodes", base.origin, layers[0][0].Shape[0])
	}
	drafts := make([]*draft, len(layers[0]))
	for i := range drafts {
		d := base.member(i, len(drafts))
		if d.values, err = join(d.origin, each(layers, func(l []*arrayio.Array) *arrayio.Array { return l[i] }), 1); err != nil {
			return nil, err
		}
		d.nodes, drafts[i] = d.values.LabelsOf(1), d
	}
	return drafts, nil
}
