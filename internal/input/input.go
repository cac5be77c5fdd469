// Package input turns what users bring, in files or in memory, into the members of a job.
//
// It runs in the client and links no kernel. A matrix that needs no rearranging is handed on unread, so the task that reads
// it is the one to find its gaps and asymmetry.
package input

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/connectome/connectome/internal/arrayio"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// MaxMembers is the most members of one comparison.
const MaxMembers = 50_000

var errTooManyMembers = fmt.Errorf("the inputs make more than %d members, the limit", MaxMembers)

// Options say how to read the sources. client.Inputs documents each.
type Options struct {
	Activations, Transpose, Concat, DropMissing bool
	Axes, Split, Samples, Nodes, Precision      string
	SplitLabels                                 []string
	Window, Step                                int
	Measure                                     pb.Measure
	Weights                                     pb.Weights
	Header, RowNames                            *bool
}

// Needs are what a command asks of its members.
type Needs struct {
	// One refuses more than one member.
	One bool
	// Aligned puts named nodes in one order, for a method under which a node's identity matters.
	Aligned bool
	// EqualSamples refuses very unequal numbers of samples, unless Options.Samples says what to do.
	EqualSamples bool
	// Tables are the TABLE[:COLUMN] that the command reads. They are no members, should they lie in a folder of members.
	Tables []string
}

func (o Options) validate() error {
	for _, flag := range []struct {
		name string
		set  bool
	}{
		{"--transpose", o.Transpose}, {"--concat", o.Concat}, {"--split", o.splits()}, {"--window", o.Window != 0},
		{"--measure", o.Measure != pb.Measure_MEASURE_UNSPECIFIED}, {"--samples", o.Samples != ""},
	} {
		if flag.set && !o.Activations {
			return fmt.Errorf("%s applies to activations: add --activations", flag.name)
		}
	}
	switch {
	case o.Transpose && o.Axes != "":
		return errors.New("--transpose and --axes both name the axes: give one")
	case o.Window != 0 && o.Window < leastSamples, o.Step < 0:
		return fmt.Errorf("--window is at least %d samples, and --step at least 1", leastSamples)
	case o.Step != 0 && o.Window == 0:
		return errors.New("--step needs --window")
	case o.Window != 0 && o.splits():
		return errors.New("--split and --window both divide the samples: give one")
	case !slices.Contains([]string{"", "float32", "float64"}, o.Precision):
		return fmt.Errorf("--precision is float32 or float64, not %q", o.Precision)
	case !slices.Contains([]string{"", "equal", "first", "all"}, o.Samples):
		return fmt.Errorf("--samples is equal, first or all, not %q", o.Samples)
	}
	return nil
}

func (o Options) splits() bool { return o.Split != "" || o.SplitLabels != nil }

// A draft is a member on its way: a matrix, activations or an edge list.
type draft struct {
	// name is for results; origin, which has the whole path, is for messages.
	name, origin string
	// path is the file's, or the name of data in memory.
	path string
	// subject is the name before any split or window, and unit numbers the subjects. Two may share a name.
	subject string
	unit    int
	// stacked says that the file holds several subjects.
	stacked bool
	class   string

	// values is nodes x nodes, or samples x neurons. For activations it is made of layers.
	values *arrayio.Array
	layers []layer
	edges  *arrayio.EdgeList
	// sampleLabels are what --split divides by.
	sampleLabels []string

	// size counts the nodes, which nodes names unless they are just numbered.
	size  int
	nodes []string
}

type layer struct {
	key  string
	size int
}

// Set is the members of a job. They, and whatever a session made of them in place, last until Close.
type Set struct {
	Members []*pb.Member
	// Classes has each member's label under --split, or is nil.
	Classes []string
	// Subjects has, for each member, the name of what it was split or windowed from, or else its own.
	Subjects []string

	drafts []*draft
	files  []*arrayio.File
}

// Load reads the sources and stores their members. It tells note how it read them.
func Load(ctx context.Context, s store.Putter, sources []Source, o Options, needs Needs, note func(string)) (*Set, error) {
	set := &Set{}
	l := loader{Options: o, needs: needs, set: set}
	err := l.read(ctx, sources)
	l.notes.tell(note)
	if err == nil {
		err = l.upload(ctx, s)
	}
	if err != nil {
		return nil, errors.Join(err, set.Close())
	}
	return set, nil
}

// Close lets go of the files.
func (s *Set) Close() error {
	var errs []error
	for _, f := range s.files {
		if f != nil {
			errs = append(errs, f.Close())
		}
	}
	return errors.Join(errs...)
}

// Nodes returns the names of a member's nodes, or nil if they are just numbered from 0.
func (s *Set) Nodes(member int) []string { return s.drafts[member].nodeNames() }

// nodeNames names the neurons of joined layers by key and index.
func (d *draft) nodeNames() []string {
	if d.nodes != nil || len(d.layers) < 2 {
		return d.nodes
	}
	var names []string
	for _, l := range d.layers {
		for i := range l.size {
			names = append(names, fmt.Sprintf("%s[%d]", l.key, i))
		}
	}
	return names
}

// namesOrNumbers is nodeNames, never nil.
func (d *draft) namesOrNumbers() []string {
	if names := d.nodeNames(); names != nil {
		return names
	}
	return numbers(0, d.size)
}

func numbers(first, count int) []string {
	words := make([]string, count)
	for i := range words {
		words[i] = strconv.Itoa(first + i)
	}
	return words
}

// A loader takes drafts through the steps that the options ask for.
type loader struct {
	Options
	needs  Needs
	set    *Set
	drafts []*draft
	notes  notes
}

func (l *loader) read(ctx context.Context, sources []Source) error {
	if err := l.validate(); err != nil {
		return err
	}
	if err := l.open(ctx, sources); err != nil {
		return err
	}
	if err := l.nameNodes(); err != nil {
		return err
	}
	return l.arrange(ctx)
}

// arrange turns the drafts of the files into those of the members.
func (l *loader) arrange(ctx context.Context) error {
	for _, step := range []func() error{l.dropMissing, l.align, l.mirrorBlank, l.concat, l.split, l.slide, l.levelSamples} {
		if err := errors.Join(ctx.Err(), step()); err != nil {
			return err
		}
	}
	if l.needs.One && len(l.drafts) > 1 {
		return fmt.Errorf("this command takes one graph, and the input makes %d: %s", len(l.drafts), arrayio.List(each(l.drafts, func(d *draft) string { return d.name }), 3))
	}
	return nil
}

// forEach runs work on every draft, on every core.
func (l *loader) forEach(work func(*draft) error) error {
	return arrayio.Parallel(len(l.drafts), func(i int) error { return work(l.drafts[i]) })
}

func each[T, U any](items []T, get func(T) U) []U {
	values := make([]U, len(items))
	for i, item := range items {
		values[i] = get(item)
	}
	return values
}
