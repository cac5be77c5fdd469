package experiment

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/connectome/connectome/internal/word"
)

func (d *decoder) scalar(field protoreflect.FieldDescriptor, node *yaml.Node) (protoreflect.Value, error) {
	text := node.Value
	switch field.Kind() {
	case protoreflect.StringKind:
		if field.Name() == "path" {
			text = d.locate(text)
		}
		return protoreflect.ValueOfString(text), nil
	case protoreflect.EnumKind:
		number, err := word.ParseNumber(field.Enum(), text)
		return protoreflect.ValueOfEnum(number), err
	case protoreflect.BoolKind:
		var b bool
		if isNull(node) || node.Decode(&b) != nil {
			return protoreflect.Value{}, fmt.Errorf("%q is not true or false", text)
		}
		return protoreflect.ValueOfBool(b), nil
	case protoreflect.DoubleKind, protoreflect.FloatKind:
		x, err := strconv.ParseFloat(text, 64)
		if err != nil || math.IsNaN(x) {
			return protoreflect.Value{}, fmt.Errorf("%q is not a number", text)
		}
		if field.Kind() == protoreflect.FloatKind {
			return protoreflect.ValueOfFloat32(float32(x)), nil
		}
		return protoreflect.ValueOfFloat64(x), nil
	case protoreflect.Int32Kind:
		return whole[int32](text)
	case protoreflect.Uint32Kind:
		return whole[uint32](text)
	case protoreflect.Uint64Kind:
		return whole[uint64](text)
	default:
		return whole[int64](text)
	}
}

// whole parses in base 10, where YAML would take 010 for 8.
func whole[T int32 | uint32 | int64 | uint64](text string) (protoreflect.Value, error) {
	var n T
	if _, err := fmt.Sscanf(strings.ReplaceAll(text, "_", "")+"\n", "%d\n", &n); err != nil {
		return protoreflect.Value{}, fmt.Errorf("%q is not a whole number in the range of %T", text, n)
	}
	return protoreflect.ValueOf(n), nil
}

func (d *decoder) locate(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(d.folder, path)
}
