package client

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/connectome/connectome/internal/input"
	"github.com/connectome/connectome/internal/word"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// Comparison says how graphs are compared. Its zero value is the method top, on births and deaths.
// docs/methods.md defines each method.
type Comparison struct {
	Method pb.Method
	// Part keeps the births alone or the deaths alone, under top and balanced.
	Part pb.Part
	// Rips adjusts the methods bd, wd, swk, hk and pi. It may be nil.
	Rips *pb.RipsOptions
}

func (c Comparison) of(set *input.Set) *pb.Comparison {
	return &pb.Comparison{Members: set.Members, Method: c.Method, Part: c.Part, Rips: c.Rips}
}

func (c Comparison) aligned() bool { return c.Method == pb.Method_METHOD_ADJ }

// Members describes the graphs that an analysis read. Every list in a result that is by member has their order.
type Members struct {
	Names []string `json:"names"`
	// Dead names the constant neurons of each member that has any.
	Dead map[string][]string `json:"dead,omitempty"`
	// Negatives is what became of negative weights, if there were any: "absolute", "signed" or "positive".
	Negatives string `json:"negative_weights,omitempty"`
}

// Point is a member's place in the plane, by classical multidimensional scaling.
type Point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

func pointsOf(e *pb.Embedding) (points []Point) {
	for i, x := range e.GetX() {
		points = append(points, Point{x, e.GetY()[i]})
	}
	return points
}

// analyse calls use with the loaded members, in a session. It first refuses a file that would replace an input.
func analyse[T any](ctx context.Context, c *Client, in Inputs, needs input.Needs, file string, use func(Session, *input.Set) (*T, error)) (*T, error) {
	paths := slices.Concat(needs.Tables, []string{in.Split, in.Nodes})
	for _, s := range in.Sources {
		paths = append(paths, s.source.Path)
	}
	if file != "" {
		if err := input.CheckOutputs([]string{file}, paths); err != nil {
			return nil, err
		}
	}
	return inSession(ctx, c, "", func(s Session) (*T, error) {
		set, err := c.load(ctx, s, in, needs)
		if err != nil {
			return nil, err
		}
		defer set.Close() //nolint:errcheck // the files were only read
		result, err := use(s, set)
		if err != nil {
			return nil, err
		}
		return result, nil
	})
}

func tablesOf(labels ...Labels) (tables []string) {
	for _, l := range labels {
		if l.Table != "" {
			tables = append(tables, l.Table)
		}
	}
	return tables
}

func nodeName(names []string, node int) string {
	if names == nil {
		return strconv.Itoa(node)
	}
	return names[node]
}

// describe names the members, and tells the user what reading them found.
func (c *Client) describe(set *input.Set, notes []*pb.GraphNotes) Members {
	const mostNotes, mostNames = 5, 20
	m := Members{Dead: map[string][]string{}}
	var negative []string
	for i, member := range set.Members {
		name, nodes := member.GetName(), set.Nodes(i)
		m.Names = append(m.Names, name)
		if notes[i].GetNegative() {
			negative, m.Negatives = append(negative, name), word.Of(cmp.Or(member.GetGraph().GetWeights(), pb.Weights_WEIGHTS_ABSOLUTE))
		}
		var dead []string
		for _, node := range notes[i].GetDead() {
			dead = append(dead, nodeName(nodes, int(node)))
		}
		if dead == nil {
			continue
		}
		if m.Dead[name] = dead; len(m.Dead) <= mostNotes {
			c.notef("%s: the edges of dead (constant) neurons weigh 0. They are %d: %s", name, len(dead), listSome(dead, mostNames))
		}
	}
	if len(m.Dead) > mostNotes {
		c.notef("%d more members have dead neurons; --json lists them all", len(m.Dead)-mostNotes)
	}
	if m.Negatives == "absolute" {
		c.notef("%s: negative weights count by their absolute value (see --weights)", listSome(negative, 1))
	}
	return m
}

func listSome(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}
