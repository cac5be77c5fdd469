package input

import (
	"fmt"
	"slices"
	"strings"

	"github.com/connectome/connectome/internal/arrayio"
)

// A role is what an axis stands for. An array is rearranged to have its axes in this order.
type role int

const (
	members role = iota
	samples
	neurons
	averaged
)

var roleWords = map[string]role{
	"member": members, "subject": members, "sample": samples, "time": samples, "neuron": neurons, "node": neurons,
	"region": neurons, "averaged": averaged, "average": averaged, "mean": averaged,
}

// axisRoles reads --axes for an array.
func (o Options) axisRoles(a *arrayio.Array) ([]role, error) {
	n := len(a.Shape)
	fill := func(first, middle, last role) []role {
		return slices.Concat([]role{first}, slices.Repeat([]role{middle}, n-2), []role{last})
	}
	switch strings.ToLower(o.Axes) {
	case "tokens":
		return fill(samples, samples, neurons), nil
	case "channels":
		roles := fill(samples, averaged, averaged)
		roles[1] = neurons
		return roles, nil
	case "channels-last":
		return fill(samples, averaged, neurons), nil
	}
	var roles []role
	for word := range strings.SplitSeq(strings.ToLower(o.Axes), ",") {
		r, ok := roleWords[strings.TrimSuffix(strings.TrimSpace(word), "s")]
		if !ok {
			return nil, fmt.Errorf("--axes has %q: give tokens, channels or channels-last, or one of members, samples, neurons and averaged for each axis", word)
		}
		roles = append(roles, r)
	}
	return roles, nil
}

func (o Options) activationRoles(a *arrayio.Array, amongLayers bool) ([]role, error) {
	shape := arrayio.FormatShape(a.Shape)
	switch {
	case len(a.Shape) < 2 || a.Len() == 0:
		return nil, fmt.Errorf("%s has the shape %s, not samples x neurons", a.Name, shape)
	case o.Axes == "" && len(a.Shape) > 2:
		return nil, fmt.Errorf("%s is %s: name its axes, as in --axes members,samples,neurons, --axes tokens or --axes channels", a.Name, shape)
	case o.Transpose:
		return []role{neurons, samples}, nil
	case o.Axes == "":
		return []role{samples, neurons}, nil
	}
	roles, err := o.axisRoles(a)
	switch {
	case err != nil:
		return nil, err
	case len(roles) > 2 && len(a.Shape) == 2 && amongLayers: // a dense layer beside convolutions
		return []role{samples, neurons}, nil
	case len(roles) != len(a.Shape):
		return nil, fmt.Errorf("%s is %s, and --axes names %d axes", a.Name, shape, len(roles))
	case !slices.Contains(roles, samples) || !slices.Contains(roles, neurons):
		return nil, fmt.Errorf("--axes %s lacks samples or neurons", o.Axes)
	}
	return roles, nil
}

// graphRoles finds the two axes of nodes, which come back as samples and neurons. In a cube only habit tells which they are.
func (o Options) graphRoles(a *arrayio.Array, membersLast bool) ([]role, error) {
	s, shape := a.Shape, arrayio.FormatShape(a.Shape)
	switch {
	case len(s) < 2 || a.Len() == 0:
		return nil, fmt.Errorf("%s has the shape %s, not that of a square matrix", a.Name, shape)
	case o.Axes != "":
		roles, err := o.axisRoles(a)
		if err != nil {
			return nil, err
		}
		first := slices.Index(roles, neurons)
		if first >= 0 && !slices.Contains(roles, samples) && len(roles) == len(s) {
			roles[first] = samples
			if second := slices.Index(roles, neurons); second >= 0 && !slices.Contains(roles[second+1:], neurons) && s[first] == s[second] {
				return roles, nil
			}
		}
		return nil, fmt.Errorf("%s is %s: for graphs, --axes names every axis, and two equal ones are nodes, as in members,nodes,nodes; for activations, add --activations", a.Name, shape)
	case a.IsSquare():
		return []role{samples, neurons}, nil
	case len(s) == 2 && s[1] <= 4 && s[0] > s[1]:
		return nil, fmt.Errorf("%s is %s, neither a square matrix nor an edge list of \"i j weight\" in text: if it is samples x neurons add --activations", a.Name, shape)
	case len(s) == 2:
		return nil, fmt.Errorf("%s is %s, not a square matrix: if it is samples x neurons add --activations, and if it is neurons x samples --transpose as well", a.Name, shape)
	case len(s) == 3 && s[0] == s[1] && (membersLast || s[1] != s[2]):
		return []role{samples, neurons, members}, nil
	case len(s) == 3 && s[1] == s[2]:
		return []role{members, samples, neurons}, nil
	default:
		return nil, fmt.Errorf("%s is %s, not a stack of square matrices: name its axes with --axes, and add --activations if it holds those", a.Name, shape)
	}
}

// unstack returns a matrix of samples x neurons for each member. Axes that share a role are flattened in their order.
func unstack(a *arrayio.Array, roles []role) ([]*arrayio.Array, error) {
	var axes []int
	sizes, counts := [...]int{1, 1, 1, 1}, [4]int{}
	for r := range averaged + 1 {
		for axis := range roles {
			if roles[axis] == r {
				axes, sizes[r], counts[r] = append(axes, axis), sizes[r]*a.Shape[axis], counts[r]+1
			}
		}
	}
	if sizes[members] > MaxMembers {
		return nil, fmt.Errorf("%s: %w", a.Name, errTooManyMembers)
	}
	views := []*arrayio.Array{a.Permute(axes...)}
	for range counts[members] {
		var inner []*arrayio.Array
		for _, v := range views {
			for i := range v.Shape[0] {
				inner = append(inner, v.Index(0, i))
			}
		}
		views = inner
	}
	for i, v := range views {
		var err error
		switch {
		case counts[averaged] > 0:
			views[i], err = average(v, counts[samples], sizes[samples], sizes[neurons])
		case len(v.Shape) > 2:
			views[i], err = reshape(v, sizes[samples], sizes[neurons])
		}
		if err != nil {
			return nil, err
		}
	}
	return views, nil
}
