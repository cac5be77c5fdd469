// Package settings completes an experiment's settings with their defaults, and checks their ranges.
package settings

import (
	"fmt"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// Complete returns a copy of given, which may be nil, with each field that it omits taken from defaults, at any depth.
// A list or a map is taken whole or not at all.
func Complete[M proto.Message](given, defaults M) M {
	complete := proto.CloneOf(defaults)
	replace(complete.ProtoReflect(), proto.CloneOf(given).ProtoReflect())
	return complete
}

func replace(dst, src protoreflect.Message) {
	for field, value := range src.Range {
		if field.Message() != nil && field.Cardinality() != protoreflect.Repeated {
			replace(dst.Mutable(field).Message(), value.Message())
		} else {
			dst.Set(field, value)
		}
	}
}

// Limits maps a key, such as "search.epochs", to the least and the most that its number or numbers may be.
// The entries of a map or a list share the key of the whole.
type Limits map[string][2]float64

// Check returns an error that names the first number of m to be out of its range.
func (l Limits) Check(m proto.Message) error { return l.message(m.ProtoReflect(), "", "") }

// key is a prefix of those in l. shown is the same, with the names of map entries.
func (l Limits) message(m protoreflect.Message, key, shown string) error {
	fields := m.Descriptor().Fields()
	for i := range fields.Len() {
		if field := fields.Get(i); m.Has(field) {
			if err := l.value(m.Get(field), key+string(field.Name()), shown+string(field.Name())); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l Limits) value(value protoreflect.Value, key, shown string) (err error) {
	var number float64
	switch v := value.Interface().(type) {
	case protoreflect.Message:
		return l.message(v, key+".", shown+".")
	case protoreflect.List:
		for i := 0; i < v.Len() && err == nil; i++ {
			err = l.value(v.Get(i), key, shown)
		}
		return err
	case protoreflect.Map:
		entries := map[string]protoreflect.Value{}
		for name, entry := range v.Range {
			entries[name.String()] = entry
		}
		for _, name := range slices.Sorted(maps.Keys(entries)) {
			if err := l.value(entries[name], key, shown+"."+name); err != nil {
				return err
			}
		}
		return nil
	case protoreflect.EnumNumber:
		number = float64(v)
	case int32, int64:
		number = float64(value.Int())
	case uint32, uint64:
		number = float64(value.Uint())
	case float32, float64:
		number = value.Float()
	}
	if limit, ok := l[key]; ok && !(number >= limit[0] && number <= limit[1]) {
		return fmt.Errorf("%s is %v, and must be from %.10g to %.10g", shown, value, limit[0], limit[1])
	}
	return nil
}
