package input

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/connectome/connectome/internal/arrayio"
	"github.com/connectome/connectome/internal/symmetry"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// Inspection describes an array or an edge list or, through its parts, a stack, a container or several files.
type Inspection struct {
	Name string `json:"name"`
	// Format is npy, npz, safetensors, mat, pytorch, text, edge list or memory.
	Format string `json:"format,omitempty"`
	// Kind is graph, edge list, activations, stack, container, files, or array for one that cannot be read as asked.
	Kind string `json:"kind"`
	// Shape and Type are as stored. An edge list's shape is its rows x 3.
	Shape []int  `json:"shape,omitempty"`
	Type  string `json:"type,omitempty"`

	Nodes   int `json:"nodes,omitempty"`
	Samples int `json:"samples,omitempty"`
	// Names are the nodes' names, if they have any.
	Names []string `json:"names"`
	// Dead lists, from 0, the constant neurons, or the nodes of a graph whose edges all weigh 0.
	Dead []int `json:"dead"`
	// Missing lists the nodes that have only gaps.
	Missing []int `json:"missing"`
	// Gaps counts the NaN and infinities, outside a graph's diagonal and empty triangle.
	Gaps     int   `json:"gaps"`
	FirstGap *Cell `json:"first_gap,omitempty"`
	// Asymmetry is the largest difference across a graph's diagonal, which is at WorstPair.
	Asymmetry float64 `json:"asymmetry"`
	WorstPair *Cell   `json:"worst_pair,omitempty"`
	// Triangle is upper or lower if only that one is filled.
	Triangle string `json:"triangle,omitempty"`
	// Min and Max are those of the finite values, and Negatives counts the ones below 0.
	Min       float64 `json:"min"`
	Max       float64 `json:"max"`
	Negatives int     `json:"negatives"`
	// Memory is the bytes of the values and of the sorted edges together. With less, a job spills to disk.
	Memory int64 `json:"memory"`

	// Members, at the top, is how many members the inputs make, if they can be read as asked.
	Members int `json:"members,omitempty"`
	// Problem is why a command would refuse the input.
	Problem string        `json:"problem,omitempty"`
	Parts   []*Inspection `json:"parts,omitempty"`
}

// Cell is a place in a matrix, counted from 1. In activations the row is a sample, and the column a neuron.
type Cell struct {
	Row    int `json:"row"`
	Column int `json:"column"`
}

// An inspector is a loader that notes down the problems at which Load would stop.
type inspector struct {
	loader
	// surveys are the readings to make once the edge lists have their nodes.
	surveys []func() error
	// refusal is the first reason why the files make no members.
	refusal error
}

// Inspect describes the sources. It fails only if one cannot be read at all.
func Inspect(ctx context.Context, sources []Source, o Options, note func(string)) (found *Inspection, err error) {
	if err := o.validate(); err != nil {
		return nil, err
	}
	in := inspector{loader: loader{Options: o, set: &Set{}}}
	defer func() { err = errors.Join(err, in.set.Close()) }()
	entries, err := expand(sources, []string{o.Nodes, o.Split}, &in.notes)
	if err != nil {
		return nil, err
	}
	in.set.files = make([]*arrayio.File, len(entries))
	err = arrayio.Parallel(len(entries), func(i int) (err error) {
		in.set.files[i], err = o.openToInspect(entries[i])
		return errors.Join(err, ctx.Err())
	})
	if err != nil {
		return nil, err
	}
	found = &Inspection{Name: fmt.Sprint(len(entries), " files"), Kind: "files"}
	for i, e := range entries {
		part, err := in.describeFile(e, in.set.files[i])
		if err != nil {
			return nil, err
		}
		found.Parts = append(found.Parts, part)
	}
	if len(entries) == 1 {
		found = found.Parts[0]
	}
	if err := in.nameNodes(); err != nil {
		return nil, err
	}
	if err := arrayio.Parallel(len(in.surveys), func(i int) error { return cmp.Or(ctx.Err(), in.surveys[i]()) }); err != nil {
		return nil, err
	}
	if in.refusal == nil {
		in.refusal = in.arrange(ctx)
	}
	if found.gather(); in.refusal != nil {
		found.Problem = in.refusal.Error()
	} else {
		found.Members = len(in.drafts)
	}
	in.notes.tell(note)
	return found, ctx.Err()
}

// openToInspect reads text that is no graph as a table, whose header is told by other signs than squareness.
func (o Options) openToInspect(e entry) (*arrayio.File, error) {
	f, err := o.openEntry(e)
	if err == nil && !o.Activations && f.Format == "text" && !f.Arrays[0].IsSquare() && f.Arrays[0].LabelsOf(1) == nil {
		o.Activations = true
		if table, err := o.openEntry(e); err == nil && !table.Arrays[0].IsSquare() {
			return table, nil
		}
	}
	return f, err
}

func (in *inspector) describeFile(e entry, f *arrayio.File) (*Inspection, error) {
	drafts, refusal := in.draftsOf(e, f)
	in.refusal = cmp.Or(in.refusal, refusal, in.add(f, drafts))
	found := &Inspection{Name: withKey(f.Path, e.keys), Format: f.Format, Kind: "container"}
	if f.Edges != nil {
		found.Kind, found.Shape, found.Type = "edge list", []int{len(f.Edges.Weights), 3}, "float64"
		if refusal == nil {
			in.surveys = append(in.surveys, func() error { found.readEdges(drafts[0]); return nil })
		}
		return found, refusal
	}
	arrays, err := e.pick(f)
	if e.keys == "" && e.file != "" && len(f.Arrays) > 1 {
		arrays, err = f.Arrays, nil
	}
	if err != nil {
		return nil, err
	}
	if len(arrays) == 1 {
		in.describeArray(found, arrays[0], drafts, refusal)
		return found, nil
	}
	for _, a := range arrays {
		part := &Inspection{Name: a.Name}
		one := entry{Source: Source{Name: a.Name, Arrays: []*arrayio.Array{a}}}
		drafts, refusal := in.draftsOf(one, &arrayio.File{Path: a.Name, Format: f.Format})
		if len(a.Squeeze().Shape) < 2 { // labels and settings lie beside the data, and are no problem
			refusal = a.Err
		}
		in.describeArray(part, a, drafts, refusal)
		found.Parts = append(found.Parts, part)
	}
	return found, nil
}

func (in *inspector) describeArray(found *Inspection, a *arrayio.Array, drafts []*draft, refusal error) {
	found.Kind, found.Shape, found.Type = "array", a.Shape, a.Type.String()
	if refusal != nil {
		found.Problem = refusal.Error()
	}
	if len(drafts) == 0 && len(a.Shape) == 2 && a.Len() > 0 && a.Type != arrayio.Text {
		in.surveys = append(in.surveys, func() error {
			found.Names = a.LabelsOf(1)
			return found.readMatrix(a, false, in.isFloat32(a))
		})
	}
	for _, d := range drafts {
		member := found
		if len(drafts) > 1 {
			member = &Inspection{Name: d.origin, Shape: d.values.Shape, Type: found.Type}
			found.Kind, found.Nodes, found.Parts = "stack", d.size, append(found.Parts, member)
		}
		in.surveys = append(in.surveys, func() error {
			if member.Kind, member.Nodes, member.Names = "graph", d.size, d.nodes; in.Activations {
				member.Kind, member.Samples = "activations", d.samples()
			}
			err := member.readMatrix(d.values, !in.Activations, in.isFloat32(d.values))
			if member.Gaps > 0 && !in.DropMissing {
				_, gap := in.refuseGaps(d, nil)
				member.Problem = fmt.Sprint(gap)
			}
			return err
		})
	}
}

func (found *Inspection) readMatrix(a *arrayio.Array, graph, single bool) error {
	s, err := surveyMatrix(a, graph)
	var worst *pb.Symmetry
	if err == nil && graph && s.filled == bothTriangles {
		worst, err = compareTriangles(a)
	}
	if err != nil {
		return err
	}
	found.Gaps, found.Negatives, found.Asymmetry = s.gaps, s.negatives, symmetry.Mismatch(worst)
	found.Triangle = [...]string{upperTriangle: "upper", lowerTriangle: "lower", bothTriangles: ""}[s.filled]
	if least, most := slices.Min(s.lows), slices.Max(s.highs); least <= most {
		found.Min, found.Max = least, most
	}
	if s.gaps > 0 {
		found.FirstGap = &Cell{s.firstGap[0] + 1, s.firstGap[1] + 1}
	}
	if found.Asymmetry > 0 {
		found.WorstPair = &Cell{int(worst.GetRow()) + 1, int(worst.GetColumn()) + 1}
	}
	if err := symmetry.Check(worst); err != nil {
		found.Problem = fmt.Sprintf("%s: %v", found.Name, err)
	}
	for node, low := range s.lows {
		if s.isMissing(node) {
			found.Missing = append(found.Missing, node)
		} else if low == s.highs[node] && (!graph || low == 0) {
			found.Dead = append(found.Dead, node)
		}
	}
	nodes, size := int64(a.Shape[1]), int64(8)
	if single {
		size = 4
	}
	found.Memory = size * (int64(a.Len()) + nodes*(nodes-1)/2)
	return nil
}

func (found *Inspection) readEdges(d *draft) {
	weights := d.edges.Weights
	// Each edge has its two nodes, its weight, and a place among the sorted weights.
	found.Nodes, found.Names, found.Memory = d.size, d.nodes, 24*int64(len(weights))
	if found.Min, found.Max = 0, 0; len(weights) == d.size*(d.size-1)/2 {
		found.Min, found.Max = math.Inf(1), math.Inf(-1)
	}
	linked := make([]bool, d.size)
	for edge, w := range weights {
		if found.Min, found.Max = min(found.Min, w), max(found.Max, w); w < 0 {
			found.Negatives++
		}
		if w != 0 {
			linked[d.edges.Pairs[2*edge]], linked[d.edges.Pairs[2*edge+1]] = true, true
		}
	}
	found.Dead = slices.DeleteFunc(indices(d.size), func(node int) bool { return linked[node] })
}

// gather sums up the parts, and leaves no list null.
func (found *Inspection) gather() {
	first := true
	for _, part := range found.Parts {
		if part.gather(); part.Memory == 0 { // it was not read
			continue
		}
		if part.Kind != "array" {
			found.Problem = cmp.Or(found.Problem, part.Problem)
		}
		if first {
			found.Min, found.Max, first = part.Min, part.Max, false
		}
		found.Min, found.Max, found.Asymmetry = min(found.Min, part.Min), max(found.Max, part.Max), max(found.Asymmetry, part.Asymmetry)
		found.Gaps, found.Negatives, found.Memory = found.Gaps+part.Gaps, found.Negatives+part.Negatives, found.Memory+part.Memory
	}
	found.Names, found.Dead, found.Missing = orEmpty(found.Names), orEmpty(found.Dead), orEmpty(found.Missing)
}

func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
