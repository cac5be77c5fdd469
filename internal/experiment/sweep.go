package experiment

import (
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"

	pb "github.com/connectome/connectome/proto/connectome/v1"
)

const maxPoints = 2000

// sweep crosses the axes' values. The last axis changes fastest.
func (d *decoder) sweep(base proto.Message, axes []entry, overrides []string) (*pb.SweepJob, error) {
	d.amending = true
	job, points := &pb.SweepJob{}, 1
	for _, axis := range axes {
		if axis.value.Kind != yaml.SequenceNode || len(axis.value.Content) == 0 {
			return nil, d.errorf(axis.value, "sweep: %s must be a list of the values to try", axis.key.Value)
		}
		if points *= len(axis.value.Content); points > maxPoints {
			return nil, d.errorf(axis.key, "a sweep has at most %d points", maxPoints)
		}
		job.Keys = append(job.Keys, axis.key.Value)
	}
	choices := make([][]int, points)
	for number := range points {
		spec, stride := proto.Clone(base), points
		var chosen []entry
		for _, axis := range axes {
			stride /= len(axis.value.Content)
			choice := number / stride % len(axis.value.Content)
			choices[number], chosen = append(choices[number], choice), append(chosen, entry{axis.key, resolved(axis.value.Content[choice])})
		}
		if err := d.fields(spec.ProtoReflect(), chosen, ""); err != nil {
			return nil, err
		}
		if err := override(spec.ProtoReflect(), overrides); err != nil {
			return nil, err
		}
		point := &pb.SweepPoint{Experiment: &anypb.Any{}}
		if err := anypb.MarshalFrom(point.Experiment, spec, proto.MarshalOptions{Deterministic: true}); err != nil {
			return nil, err
		}
		job.Points = append(job.Points, point)
	}
	// Only a value that has been decoded is known not to contain itself.
	for a, axis := range axes {
		names, err := d.labels(axis)
		if err != nil {
			return nil, err
		}
		for number, point := range job.GetPoints() {
			point.Values = append(point.Values, names[choices[number][a]])
		}
	}
	return job, nil
}

// labels names an axis's values briefly, or in full if that is what tells them apart.
func (d *decoder) labels(axis entry) ([]string, error) {
	for _, brief := range []bool{true, false} {
		var names []string
		for _, value := range axis.value.Content {
			names = append(names, label(value, brief))
		}
		if len(slices.Compact(slices.Sorted(slices.Values(names)))) == len(names) {
			return names, nil
		}
	}
	return nil, d.errorf(axis.key, "sweep: %s lists a value twice", axis.key.Value)
}

// label spells a value in a table's cell: "256 128", "dropout(rate=0.2) vanilla".
// A brief one keeps only the last part of a path, and only the name of what has one.
func label(node *yaml.Node, brief bool) string {
	var parts []string
	switch node = resolved(node); node.Kind {
	case yaml.SequenceNode:
		for _, item := range node.Content {
			parts = append(parts, label(item, brief))
		}
	case yaml.MappingNode:
		for i := 0; i < len(node.Content); i += 2 {
			key, value := node.Content[i].Value, label(node.Content[i+1], brief)
			switch {
			case brief && normal(key) == "name":
				return value
			case value == "":
				parts = append(parts, key)
			case resolved(node.Content[i+1]).Kind == yaml.MappingNode:
				parts = append(parts, key+"("+value+")")
			default:
				parts = append(parts, key+"="+value)
			}
		}
	default:
		if brief && node.Value != "" {
			return filepath.Base(node.Value)
		}
		return node.Value
	}
	return strings.Join(parts, " ")
}
