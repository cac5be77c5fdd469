package experiment

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// maxValues stops aliases and sweeps from multiplying a small file without bound.
const maxValues = 1 << 22

// A decoder fills messages from YAML. Its errors name the source and the line.
type decoder struct {
	source, folder string
	lineless       bool
	// amending is set for a sweep's keys and for overrides, which change a file that is already read.
	amending bool
	values   int
}

type entry struct{ key, value *yaml.Node }

func (d *decoder) errorf(at *yaml.Node, format string, args ...any) error {
	if d.lineless {
		return fmt.Errorf("%s: %s", d.source, fmt.Sprintf(format, args...))
	}
	return fmt.Errorf("%s: line %d: %s", d.source, at.Line, fmt.Sprintf(format, args...))
}

func resolved(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }

// items returns a list's items. Any other value is a list of one.
func items(node *yaml.Node) []*yaml.Node {
	if node.Kind != yaml.SequenceNode {
		return []*yaml.Node{node}
	}
	list := make([]*yaml.Node, len(node.Content))
	for i, item := range node.Content {
		list[i] = resolved(item)
	}
	return list
}

func (d *decoder) entries(node *yaml.Node, what string) ([]entry, error) {
	if isNull(node) {
		return nil, nil
	}
	if node.Kind != yaml.MappingNode {
		return nil, d.errorf(node, "%s must hold keys and values, as in key: value", what)
	}
	var list []entry
	lines := map[string]int{}
	for i := 0; i < len(node.Content); i += 2 {
		key := node.Content[i]
		if line, ok := lines[normal(key.Value)]; ok {
			return nil, d.errorf(key, "%s is already set on line %d", key.Value, line)
		}
		lines[normal(key.Value)] = key.Line
		list = append(list, entry{key, resolved(node.Content[i+1])})
	}
	return list, nil
}

func (d *decoder) fields(m protoreflect.Message, entries []entry, prefix string) error {
	for _, e := range slices.SortedStableFunc(slices.Values(entries), outerFirst) {
		if err := d.set(m, e, prefix); err != nil {
			return err
		}
	}
	return nil
}

// outerFirst puts dataset before dataset.samples, which it would otherwise erase.
func outerFirst(a, b entry) int {
	return strings.Count(a.key.Value, ".") - strings.Count(b.key.Value, ".")
}

// set replaces the field of m that a key, dotted or not, names. prefix is m's own key, for errors.
func (d *decoder) set(m protoreflect.Message, e entry, prefix string) error {
	name, rest, dotted := strings.Cut(e.key.Value, ".")
	field := m.Descriptor().Fields().ByName(protoreflect.Name(strings.ReplaceAll(normal(name), "-", "_")))
	if field == nil || isFilledByClient(field) {
		return d.errorf(e.key, "unknown key %q; the keys here are %s", prefix+name, keysOf(m.Descriptor()))
	}
	key := prefix + string(field.Name())
	if !dotted {
		m.Clear(field)
		return d.field(m, field, e.value, key)
	}
	inner := entry{&yaml.Node{Value: rest, Line: e.key.Line}, e.value}
	switch {
	case field.IsMap() && d.amending && !m.Has(field):
		return d.errorf(e.key, "%s is not set, so %s would replace all its defaults; list the %[1]s that you want first", key, e.key.Value)
	case field.IsMap():
		name, inner.key.Value, dotted = strings.Cut(rest, ".")
		if dotted && field.MapValue().Message() != nil {
			return d.set(m.Mutable(field).Map().Mutable(protoreflect.ValueOfString(name).MapKey()).Message(), inner, key+"."+name+".")
		}
		return d.put(m.Mutable(field).Map(), field, rest, e.value, key)
	case field.Message() != nil && !field.IsList():
		return d.set(m.Mutable(field).Message(), inner, key+".")
	}
	return d.errorf(e.key, "%s has no keys under it", key)
}

func isFilledByClient(field protoreflect.FieldDescriptor) bool {
	return field.Message() != nil && field.Message().Name() == "Array"
}

func keysOf(message protoreflect.MessageDescriptor) string {
	var keys []string
	for i := range message.Fields().Len() {
		if field := message.Fields().Get(i); !isFilledByClient(field) {
			keys = append(keys, string(field.Name()))
		}
	}
	return strings.Join(keys, ", ")
}

func (d *decoder) field(m protoreflect.Message, field protoreflect.FieldDescriptor, node *yaml.Node, key string) error {
	switch {
	case isNull(node):
		return nil
	case field.IsMap():
		return d.mapField(m.Mutable(field).Map(), field, node, key)
	case field.IsList():
		if len(items(node)) == 0 {
			return d.errorf(node, "%s is empty; leave the key out to take the default", key)
		}
		list := m.Mutable(field).List()
		for _, item := range items(node) {
			value, err := d.value(list.NewElement(), field, item, key)
			if err != nil {
				return err
			}
			list.Append(value)
		}
		return nil
	}
	value, err := d.value(m.NewField(field), field, node, key)
	if err == nil {
		m.Set(field, value)
	}
	return err
}

// mapField also takes a list of names, each with its defaults.
func (d *decoder) mapField(target protoreflect.Map, field protoreflect.FieldDescriptor, node *yaml.Node, key string) (err error) {
	var entries []entry
	if node.Kind == yaml.MappingNode || field.MapValue().Message() == nil {
		entries, err = d.entries(node, key)
	} else {
		for _, name := range items(node) {
			entries = append(entries, entry{name, &yaml.Node{}})
		}
	}
	if err == nil && len(entries) == 0 {
		return d.errorf(node, "%s is empty; leave the key out to take the default", key)
	}
	for _, e := range entries {
		if e.key.Kind != yaml.ScalarNode {
			return d.errorf(e.key, "%s must be a list of names, or hold keys and values", key)
		}
		if err := d.put(target, field, e.key.Value, e.value, key); err != nil {
			return err
		}
	}
	return err
}

func (d *decoder) put(target protoreflect.Map, field protoreflect.FieldDescriptor, name string, node *yaml.Node, key string) error {
	value, err := d.value(target.NewValue(), field.MapValue(), node, key+"."+name)
	if err == nil {
		target.Set(protoreflect.ValueOfString(name).MapKey(), value)
	}
	return err
}

// value returns one value of a field. fresh is an empty one.
func (d *decoder) value(fresh protoreflect.Value, field protoreflect.FieldDescriptor, node *yaml.Node, key string) (protoreflect.Value, error) {
	if d.values++; d.values > maxValues {
		return fresh, d.errorf(node, "the file expands to more than %d values", maxValues)
	}
	if field.Message() != nil {
		return fresh, d.message(fresh.Message(), node, key)
	}
	if node.Kind != yaml.ScalarNode {
		return fresh, d.errorf(node, "%s takes one value here; to try several, use sweep", key)
	}
	value, err := d.scalar(field, node)
	if err != nil {
		return fresh, d.errorf(node, "%s: %v", key, err)
	}
	return value, nil
}

// message lets a lone value stand for a first field of text, as in dataset: mnist.
func (d *decoder) message(m protoreflect.Message, node *yaml.Node, key string) error {
	if fields := m.Descriptor().Fields(); node.Kind == yaml.ScalarNode && fields.Len() > 0 && fields.Get(0).Kind() == protoreflect.StringKind {
		return d.field(m, fields.Get(0), node, key)
	}
	entries, err := d.entries(node, key)
	if err != nil {
		return err
	}
	return d.fields(m, entries, key+".")
}
