package client

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/connectome/connectome/internal/arrayio"
	"github.com/connectome/connectome/internal/input"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// Inputs are the graphs of an analysis, and how to read them. Each field is the command line's flag of the same name, by
// which errors call it. docs/inputs.md has the formats and the rules.
type Inputs struct {
	// Sources are in order. Each is one member, or stands for several if it is a folder or a stack.
	Sources []Source
	// Weights says what becomes of negative weights. By default they count by their absolute value.
	Weights pb.Weights
	// Precision is "float32" or "float64". By default it is float32 where that holds the input's type exactly.
	Precision string
	// Nodes is the number of nodes, or a file of their names. By default edge lists have the union of their nodes.
	Nodes string
	// DropMissing removes from every member the nodes that have only gaps in some member.
	DropMissing bool
	// Header and RowNames, if not nil, say whether a text file's first row and first column hold names.
	Header, RowNames *bool
	// Axes names each axis of an array, as in "members,samples,neurons,averaged", or is "tokens", "channels" or "channels-last".
	Axes string

	// Activations says that the sources are samples x neurons, not graphs. The fields below need it.
	Activations bool
	// Transpose says that they are neurons x samples.
	Transpose bool
	// Measure is the dependence between two neurons. The default is Pearson's correlation.
	Measure pb.Measure
	// Concat pools the samples of all sources into one member.
	Concat bool
	// Split makes a member of each label's samples. It is a key in the same file, FILE[:KEY] or TABLE[:COLUMN].
	Split string
	// SplitLabels is Split with the labels in memory.
	SplitLabels []string
	// Window, if positive, makes a member of each run of that many samples. They start Step apart, by default a whole window.
	Window, Step int
	// Samples is "equal" to thin every member to the least number of samples, "first" to cut time series to that, or "all"
	// to accept very unequal numbers.
	Samples string
}

// Files returns the Inputs of [File] for each path.
func Files(paths ...string) Inputs {
	var in Inputs
	for _, path := range paths {
		in.Sources = append(in.Sources, File(path))
	}
	return in
}

// Graphs returns the Inputs of sources that are graphs.
func Graphs(sources ...Source) Inputs { return Inputs{Sources: sources} }

// Activations returns the Inputs of sources that are samples x neurons.
func Activations(sources ...Source) Inputs { return Inputs{Sources: sources, Activations: true} }

// Source is a file, a folder, or data in memory. Data is not copied, so it must not change during a call.
type Source struct{ source input.Source }

// File is FILE, FILE:KEY[,KEY], a folder or a pattern.
func File(path string) Source { return Source{input.Source{Path: path}} }

// Values is a row-major array: a graph, a stack of graphs, or activations.
func Values[T float32 | float64](name string, values []T, shape ...int) Source {
	return inMemory(name, arrayio.FromSlice(name, values, shape...))
}

func inMemory(name string, arrays ...*arrayio.Array) Source {
	return Source{input.Source{Name: name, Arrays: arrays}}
}

// Matrix is a graph or activations in any gonum matrix.
func Matrix(name string, m mat.Matrix) Source {
	rows, columns := m.Dims()
	if rows == 0 || columns == 0 {
		return Values[float64](name, nil, rows, columns)
	}
	dense, ok := m.(*mat.Dense)
	if !ok || dense.RawMatrix().Stride != columns {
		dense = mat.DenseCopyOf(m)
	}
	return Values(name, dense.RawMatrix().Data[:rows*columns], rows, columns)
}

// Layers joins the activations of several layers side by side. Each comes from [Values] or [Matrix].
func Layers(name string, layers ...Source) Source {
	var arrays []*arrayio.Array
	for _, layer := range layers {
		if layer.source.Arrays == nil {
			return invalid(name, "a layer is not an array in memory: for a file's layers, use FILE:KEY,KEY")
		}
		arrays = append(arrays, layer.source.Arrays...)
	}
	return inMemory(name, arrays...)
}

// invalid is a source that fails when it is read.
func invalid(name, format string, args ...any) Source {
	return inMemory(name, &arrayio.Array{Err: fmt.Errorf("%s: %s", name, fmt.Sprintf(format, args...))})
}

// WeightedPair is one row of an edge list.
type WeightedPair struct {
	I, J   int
	Weight float64
}

// EdgeList is a graph in which absent pairs weigh 0.
func EdgeList(name string, edges []WeightedPair) Source {
	list := &arrayio.EdgeList{Pairs: make([]int32, 0, 2*len(edges)), Weights: make([]float64, len(edges))}
	for i, e := range edges {
		if min(e.I, e.J) < 0 || max(e.I, e.J) > math.MaxInt32 || e.I != e.J && (math.IsNaN(e.Weight) || math.IsInf(e.Weight, 0)) {
			return invalid(name, "edge %d is %v: nodes count from 0, and weights are finite", i, e)
		}
		list.Pairs, list.Weights[i] = append(list.Pairs, int32(e.I), int32(e.J)), e.Weight
	}
	return Source{input.Source{Name: name, Edges: list}}
}

// WithNodes returns the source with names for its nodes.
func (s Source) WithNodes(names ...string) Source {
	s.source.Nodes = names
	return s
}

// Labels assigns the members to groups. Set one field.
type Labels struct {
	// Table is TABLE[:COLUMN], whose ids match the members' files, or a vector in FILE[:KEY].
	Table string
	// Values has a label for each member, in order.
	Values []string
}

func (l Labels) given() bool { return l.Table != "" || l.Values != nil }

// of matches the labels to the members.
func (l Labels) of(set *input.Set) (input.Labeling, error) {
	if l.Table != "" {
		return set.LabelBy(l.Table)
	}
	return set.Label(l.Values)
}

func (in Inputs) internal() ([]input.Source, input.Options) {
	sources := make([]input.Source, len(in.Sources))
	for i, s := range in.Sources {
		sources[i] = s.source
	}
	return sources, input.Options{
		Weights: in.Weights, Nodes: in.Nodes, DropMissing: in.DropMissing, Header: in.Header, RowNames: in.RowNames, Axes: in.Axes,
		Activations: in.Activations, Transpose: in.Transpose, Measure: in.Measure, Concat: in.Concat,
		Split: in.Split, SplitLabels: in.SplitLabels, Window: in.Window, Step: in.Step, Samples: in.Samples, Precision: in.Precision,
	}
}

// load reads the inputs and puts their members in the session. Close the set once the job has ended and its results are copied.
func (c *Client) load(ctx context.Context, s Session, in Inputs, needs input.Needs) (*input.Set, error) {
	sources, options := in.internal()
	return input.Load(ctx, s, sources, options, needs, func(text string) { c.notef("%s", text) })
}
