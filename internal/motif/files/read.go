// Package files reads the graphs whose motifs users want counted, and writes FANMOD's formats.
package files

import (
	"errors"
	"fmt"
	"slices"

	"github.com/connectome/connectome/internal/arrayio"
	"github.com/connectome/connectome/internal/motif"
)

// Kind is what a file holds.
type Kind string

// The kinds of file.
const (
	// Edges are FANMOD's rows "u v [uColour vColour] [edgeColour]" or, with a density, "u v weight".
	Edges Kind = "edges"
	// Weights are the matrices of a feed-forward network, in order.
	Weights Kind = "weights"
	// Adjacency is a square matrix whose cell (i, j) is the colour of the edge from i to j or, with a density, its weight.
	Adjacency Kind = "adjacency"
)

// Layout is how a weight matrix is stored.
type Layout string

// The layouts.
const (
	OutIn Layout = "out-in" // as in PyTorch
	InOut Layout = "in-out" // as in Keras and Flax
)

// Options say how a file becomes a graph. With the zero value, text is [Edges] and arrays are [Weights] under the paper's rule.
type Options struct {
	As                     Kind
	Undirected, Uncoloured bool
	// Density, if not 0, keeps that share of the possible edges, of each matrix if there are several: the strongest, coloured by their sign.
	Density float64
	// Layout is needed only where neither shapes nor keys tell it.
	Layout Layout
	// Pool names other snapshots of the network. Their weights count in placing the cuts, so that all share the same.
	Pool []string
	// Layers are the sizes of the layers, which consecutive nodes fill. Weights need none.
	Layers []int
	// Header, if not nil, says whether the first full row of a text file is a header.
	Header *bool
}

// A reader holds what was asked for, and says what it found.
type reader struct {
	Options
	notef func(format string, args ...any)
}

// Read returns the graph in FILE or FILE:KEY[,KEY], and tells notef how it read it.
func Read(source string, o Options, notef func(format string, args ...any)) (motif.Graph, error) {
	r := reader{o, notef}
	if err := r.check(); err != nil {
		return motif.Graph{}, err
	}
	g, err := r.read(source)
	if err != nil {
		return g, err
	}
	if g, err = r.finish(source, g); err != nil {
		return g, fmt.Errorf("%s: %w", source, err)
	}
	return g, nil
}

func (r reader) check() error {
	switch {
	case !slices.Contains([]Kind{"", Edges, Weights, Adjacency}, r.As):
		return fmt.Errorf("--as is %q, and must be edges, weights or adjacency", r.As)
	case !slices.Contains([]Layout{"", OutIn, InOut}, r.Layout):
		return fmt.Errorf("--layout is %q, and must be out-in or in-out", r.Layout)
	case !(r.Density >= 0 && r.Density <= 1):
		return fmt.Errorf("--density is %v, and must be a share above 0 and at most 1", r.Density)
	case r.Density > 0 && len(r.Pool) > 0:
		return errors.New("--pool places the cuts of the paper's rule, which --density replaces: give one of them")
	}
	nodes := 0
	for _, size := range r.Layers {
		if nodes += size; size < 1 || size > motif.MaxNodes || nodes > motif.MaxNodes {
			return fmt.Errorf("--layers must be sizes of at least 1 that add up to at most %d", motif.MaxNodes)
		}
	}
	return nil
}

var arrayExtensions = []string{".npy", ".npz", ".safetensors", ".pt", ".pth", ".bin", ".ckpt", ".mat"}

func (r reader) read(source string) (motif.Graph, error) {
	path, keys := arrayio.SplitKeys(source)
	_, extension := arrayio.SplitExtension(path)
	holdsArrays := keys != nil || slices.Contains(arrayExtensions, extension)
	switch {
	case r.As == Weights || r.As == "" && holdsArrays:
		return r.readWeights(source)
	case r.Layout != "" || len(r.Pool) > 0:
		return motif.Graph{}, fmt.Errorf("%s: --layout and --pool are for weight matrices; give --as weights if it holds one", source)
	case r.As == Adjacency:
		return r.readAdjacency(source)
	case holdsArrays:
		return r.readEdgeArray(source)
	case r.Density > 0:
		return r.readWeightedEdges(path)
	}
	s, err := readSheet(path)
	if err != nil {
		return motif.Graph{}, err
	}
	return r.parseEdges(path, s)
}

// finish applies the options that every kind of file shares.
func (r reader) finish(source string, g motif.Graph) (motif.Graph, error) {
	g.Undirected = g.Undirected || r.Undirected
	if r.Uncoloured {
		g.DropColours()
	}
	if len(r.Layers) > 0 {
		layers := motif.LayerOfEach(r.Layers)
		if len(layers) < g.Nodes || g.Layers != nil && !slices.Equal(layers, g.Layers) {
			return g, fmt.Errorf("--layers adds up to %d nodes, which does not fit the graph's %d", len(layers), g.Nodes)
		}
		if g.NodeColours != nil {
			g.NodeColours = append(g.NodeColours, make([]int32, len(layers)-g.Nodes)...)
		}
		g.Nodes, g.Layers = len(layers), layers
	}
	if err := g.Validate(); err != nil {
		return g, err
	}
	given := len(g.Edges)
	g, err := g.Simplified()
	if err != nil {
		return g, err
	}
	kind := "directed"
	if g.Undirected {
		kind = "undirected"
	}
	if r.notef("%s: %d nodes and %d %s edges", source, g.Nodes, len(g.Edges), kind); given > len(g.Edges) {
		r.notef("%s: left out %d loops and repeats", source, given-len(g.Edges))
	}
	if g.Layers == nil {
		g.Layers = r.findLayers(source, g)
	} else if len(r.Layers) > 0 {
		r.noteStrayEdges(source, g)
	}
	return g, nil
}

// noteStrayEdges tells of edges that are right in a recurrent or residual network, and otherwise mean wrong sizes.
func (r reader) noteStrayEdges(source string, g motif.Graph) {
	stray := slices.DeleteFunc(slices.Clone(g.Edges), func(e motif.Edge) bool { return g.Layers[e.To] == g.Layers[e.From]+1 })
	if len(stray) > 0 {
		r.notef("%s: with these --layers, %d of the edges do not lead to the next layer, such as %d %d", source, len(stray), stray[0].From, stray[0].To)
	}
}

func (r reader) findLayers(source string, g motif.Graph) []int32 {
	layers, certain := g.FindLayers()
	switch {
	case layers == nil || slices.Max(layers) < 2: // with two layers, both null models are the same
		return nil
	case !certain:
		r.notef("%s: it is feed-forward, but in pieces. Give --layers to also compare it with networks that keep its layers", source)
		return nil
	}
	r.notef("%s: its edges run through %d layers", source, slices.Max(layers)+1)
	return layers
}
