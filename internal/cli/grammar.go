package cli

import (
	"reflect"
	"strings"
)

// grammarFor returns [commands], less those that the arguments cannot reach: kong takes milliseconds to build them all.
func grammarFor(args []string) any {
	var fields []reflect.StructField
	var named bool
	for field := range reflect.TypeFor[commands]().Fields() {
		_, isCommand := field.Tag.Lookup("cmd")
		wanted := isCommand && len(args) > 0 && args[0] == strings.ToLower(field.Name)
		if wanted || !isCommand {
			fields, named = append(fields, field), named || wanted
		}
	}
	if !named {
		return &commands{}
	}
	return reflect.New(reflect.StructOf(fields)).Interface()
}
