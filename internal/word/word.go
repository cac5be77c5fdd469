// Package word spells the API's enums as users type them: MEASURE_MUTUAL_INFORMATION is mutual-information.
package word

import (
	"fmt"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// Of returns the word for value.
func Of(value protoreflect.Enum) string { return OfNumber(value.Descriptor(), value.Number()) }

// OfNumber is Of for reflection.
func OfNumber(enum protoreflect.EnumDescriptor, number protoreflect.EnumNumber) string {
	value := enum.Values().ByNumber(number)
	if value == nil {
		return fmt.Sprint(number)
	}
	prefix := strings.TrimSuffix(string(enum.Values().Get(0).Name()), "UNSPECIFIED")
	return normal(strings.TrimPrefix(string(value.Name()), prefix))
}

func normal(text string) string { return strings.ToLower(strings.ReplaceAll(text, "_", "-")) }

// Parse returns the value that text names, in any letter case.
func Parse[E interface {
	~int32
	protoreflect.Enum
}](text string) (E, error) {
	number, err := ParseNumber(E(0).Descriptor(), text)
	return E(number), err
}

// ParseNumber is Parse for reflection.
func ParseNumber(enum protoreflect.EnumDescriptor, text string) (protoreflect.EnumNumber, error) {
	var words []string
	for i := 1; i < enum.Values().Len(); i++ {
		number := enum.Values().Get(i).Number()
		if words = append(words, OfNumber(enum, number)); words[i-1] == normal(text) {
			return number, nil
		}
	}
	return 0, fmt.Errorf("%q is not one of %s", text, strings.Join(words, ", "))
}
