package experiment

import (
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"

	pb "github.com/connectome/connectome/proto/connectome/v1"
)

const maxPoints = 2000

// sweep crosses the axes' values. The last axis changes fastest.
func (d *decoder) sweep(base proto.Message, axes []entry) (*pb.SweepJob, error) {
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
	for number := range points {
		spec, point, stride := proto.Clone(base), &pb.SweepPoint{}, points
		for _, axis := range axes {
			values := items(axis.value)
			stride /= len(values)
			value := values[number/stride%len(values)]
			if err := d.set(spec.ProtoReflect(), entry{axis.key, value}, ""); err != nil {
				return nil, err
			}
			point.Values = append(point.Values, label(value))
		}
		point.Experiment = &anypb.Any{}
		if err := anypb.MarshalFrom(point.Experiment, spec, proto.MarshalOptions{Deterministic: true}); err != nil {
			return nil, err
		}
		job.Points = append(job.Points, point)
	}
	return job, nil
}

// label spells a value in a table's cell: "256 128", "dropout(rate=0.2) vanilla". Paths keep only their last part.
func label(node *yaml.Node) string {
	var parts []string
	switch node = resolved(node); node.Kind {
	case yaml.SequenceNode:
		for _, item := range node.Content {
			parts = append(parts, label(item))
		}
	case yaml.MappingNode:
		for i := 0; i < len(node.Content); i += 2 {
			key, value := node.Content[i].Value, label(node.Content[i+1])
			switch {
			case normal(key) == "name":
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
		if node.Value != "" {
			return filepath.Base(node.Value)
		}
	}
	return strings.Join(parts, " ")
}
