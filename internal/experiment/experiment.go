// Package experiment reads experiment files.
//
// A file's keys are the fields of a message: `kind: place-cells` is a PlaceCellsExperiment. So a new kind of experiment
// needs no code here.
package experiment

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
)

const maxFileSize = 1 << 20

// Read returns the experiment in a file, or a SweepJob if it has a sweep. Each override, "training.epochs=5", replaces
// one key, at every point of a sweep. A relative path starts at the file's folder, or in an override at the working one.
func Read(path string, overrides ...string) (proto.Message, error) {
	root, err := parseFile(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	file := &decoder{source: path, folder: filepath.Dir(path)}
	entries, err := file.entries(root, "the file")
	if err != nil {
		return nil, err
	}
	kind, entries := take(entries, "kind")
	sweep, entries := take(entries, "sweep")
	if kind == nil {
		return nil, fmt.Errorf("%s: the key kind is missing; it is one of %s", path, kindNames())
	}
	messageType, ok := kinds()[normal(kind.Value)]
	if !ok {
		return nil, file.errorf(kind, "kind %q is not one of %s", kind.Value, kindNames())
	}
	base := messageType.New()
	if err := file.fields(base, entries, ""); err != nil {
		return nil, err
	}
	var axes []entry
	if sweep != nil {
		if axes, err = file.entries(sweep, "sweep"); err != nil {
			return nil, err
		}
	}
	for _, text := range overrides {
		key, _, _ := strings.Cut(text, "=")
		axes = slices.DeleteFunc(axes, func(axis entry) bool { return strings.HasPrefix(normal(axis.key.Value)+".", normal(key)+".") })
	}
	if len(axes) > 0 {
		return file.sweep(base.Interface(), axes, overrides)
	}
	if err := override(base, overrides); err != nil {
		return nil, err
	}
	return base.Interface(), nil
}

func parseFile(path string) (*yaml.Node, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer f.Close() //nolint:errcheck // read only
	text, err := io.ReadAll(io.LimitReader(f, maxFileSize+1))
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	if len(text) > maxFileSize {
		return nil, errors.New("an experiment file holds at most 1 MiB")
	}
	root, err := parse(text)
	// The parser's own message names neither of these, and nobody can see them.
	if at := regexp.MustCompile(`(?m)^ *\t|\x{a0}`).FindIndex(text); err != nil && at != nil {
		err = fmt.Errorf("%w; line %d has a tab or a no-break space where YAML wants plain spaces", err, 1+bytes.Count(text[:at[0]], []byte("\n")))
	}
	return root, err
}

func parse(text []byte) (*yaml.Node, error) {
	var document, next yaml.Node
	stream := yaml.NewDecoder(bytes.NewReader(text))
	if err := stream.Decode(&document); errors.Is(err, io.EOF) {
		return nil, errors.New("it is empty")
	} else if err != nil {
		return nil, err
	}
	if err := stream.Decode(&next); err == nil && !isNull(next.Content[0]) {
		return nil, fmt.Errorf("line %d starts a second document; use sweep to run several experiments", next.Line)
	} else if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	return document.Content[0], nil
}

func override(m protoreflect.Message, overrides []string) error {
	for _, text := range overrides {
		d := &decoder{source: "--set " + text, lineless: true, amending: true}
		key, value, _ := strings.Cut(text, "=")
		node, err := parse([]byte(value))
		if err != nil {
			return fmt.Errorf("%s: want KEY=VALUE, with the value in YAML: %w", d.source, err)
		}
		if err := d.set(m, entry{&yaml.Node{Value: key}, node}, ""); err != nil {
			return err
		}
	}
	return nil
}

// take removes a key from entries, and returns its value or nil.
func take(entries []entry, key string) (*yaml.Node, []entry) {
	i := slices.IndexFunc(entries, func(e entry) bool { return normal(e.key.Value) == normal(key) })
	if i < 0 {
		return nil, entries
	}
	value := entries[i].value
	return value, slices.Delete(entries, i, i+1)
}

// normal lets keys and kinds be written in any letter case, with hyphens or underscores.
func normal(key string) string { return strings.ToLower(strings.ReplaceAll(key, "_", "-")) }

func kinds() map[string]protoreflect.MessageType {
	wordStart := regexp.MustCompile(`\B[A-Z]`)
	found := map[string]protoreflect.MessageType{}
	for t := range protoregistry.GlobalTypes.RangeMessages {
		if name, ok := strings.CutSuffix(string(t.Descriptor().Name()), "Experiment"); ok && t.Descriptor().FullName().Parent() == "connectome.v1" {
			found[normal(wordStart.ReplaceAllString(name, "-$0"))] = t
		}
	}
	return found
}

func kindNames() string { return strings.Join(slices.Sorted(maps.Keys(kinds())), ", ") }
