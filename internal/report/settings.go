package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/connectome/connectome/internal/table"
	"github.com/connectome/connectome/internal/word"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// settingsTable lists a spec's fields by the keys of an experiment file.
func settingsTable(spec proto.Message) *pb.Table {
	t := table.New("", "key", "value")
	addSettings(t, "", spec.ProtoReflect())
	return t
}

func addSettings(t *pb.Table, prefix string, m protoreflect.Message) {
	fields := m.Descriptor().Fields()
	for i := range fields.Len() {
		field := fields.Get(i)
		key := prefix + string(field.Name())
		if !m.Has(field) {
			continue
		}
		switch value := m.Get(field); {
		case field.IsMap():
			entries := map[string]protoreflect.Value{}
			for name, entry := range value.Map().Range {
				entries[name.String()] = entry
			}
			for _, name := range slices.Sorted(maps.Keys(entries)) {
				addSetting(t, key+"."+name, field.MapValue(), entries[name])
			}
		case field.IsList() && field.Message() != nil:
			for j := range value.List().Len() {
				addSetting(t, fmt.Sprintf("%s[%d]", key, j), field, value.List().Get(j))
			}
		case field.IsList():
			items := make([]string, value.List().Len())
			for j := range items {
				items[j] = scalar(field, value.List().Get(j))
			}
			table.Add(t, key, strings.Join(items, ", "))
		default:
			addSetting(t, key, field, value)
		}
	}
}

func addSetting(t *pb.Table, key string, field protoreflect.FieldDescriptor, value protoreflect.Value) {
	if field.Message() == nil {
		table.Add(t, key, scalar(field, value))
		return
	}
	if a, ok := value.Message().Interface().(*pb.Array); ok { // its digest depends on the runner
		table.Add(t, key, fmt.Sprintf("%s %v", word.Of(a.GetType()), a.GetShape()))
		return
	}
	rows := len(t.GetRows())
	addSettings(t, key+".", value.Message())
	if len(t.GetRows()) == rows {
		table.Add(t, key, "{}")
	}
}

func scalar(field protoreflect.FieldDescriptor, value protoreflect.Value) string {
	if field.Enum() != nil {
		return word.OfNumber(field.Enum(), value.Enum())
	}
	return value.String()
}
