package arrayio

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
)

// SplitKeys splits FILE:KEY[,KEY]. A file that exists keeps any colon in its name.
func SplitKeys(source string) (path string, keys []string) {
	path, rest := SplitSuffix(source)
	if rest == "" {
		return path, nil
	}
	return path, strings.Split(rest, ",")
}

// SplitSuffix splits FILE:SUFFIX at the last colon that leaves a file that exists.
func SplitSuffix(source string) (path, suffix string) {
	if !strings.Contains(source, ":") {
		return source, ""
	}
	for end := len(source); end > 0; end = strings.LastIndexByte(source[:end], ':') {
		if _, err := os.Stat(source[:end]); err == nil {
			return source[:end], strings.TrimPrefix(source[end:], ":")
		}
	}
	return source, ""
}

// OpenArray opens the one array that FILE or FILE:KEY names. The caller closes the file.
func OpenArray(source string) (*Array, *File, error) {
	path, keys := SplitKeys(source)
	f, err := Open(path, Options{})
	if err != nil {
		return nil, nil, err
	}
	arrays, err := f.Pick(keys...)
	if err == nil && len(arrays) > 1 {
		err = fmt.Errorf("%s names %d arrays, where one is needed", source, len(arrays))
	}
	if err != nil {
		return nil, nil, errors.Join(err, f.Close())
	}
	return arrays[0], f, nil
}

// Pick returns the arrays that keys name, in their order. A * in a key matches anything. With no keys it returns the file's
// only array or else its only candidate: vectors, scalars and text beside a matrix do not count.
func (f *File) Pick(keys ...string) ([]*Array, error) {
	if len(f.Arrays) == 0 {
		return nil, fmt.Errorf("%s holds no array", f.Path)
	}
	var picked []*Array
	if len(keys) == 0 {
		if picked = f.Candidates(); len(picked) == 0 {
			picked = f.Arrays
		}
		if len(picked) > 1 {
			return nil, fmt.Errorf("%s holds several arrays: %s. Pick as in %s:%s", f.Path, describe(picked), f.Path, picked[0].Key)
		}
	}
	for _, key := range keys {
		matches := f.match(key)
		switch {
		case len(matches) > 0:
			picked = append(picked, matches...)
		case f.Arrays[0].Key == "":
			return nil, fmt.Errorf("%s holds one array and no keys, so it has no %q", f.Path, key)
		default:
			return nil, fmt.Errorf("%s has no %q. It holds %s", f.Path, key, describe(f.Arrays))
		}
	}
	seen := map[*Array]bool{}
	for _, a := range picked {
		if seen[a] {
			return nil, fmt.Errorf("%s is picked twice", a.Name)
		} else if seen[a] = true; a.Err != nil {
			return nil, a.Err
		}
	}
	return picked, nil
}

// Candidates returns the arrays of numbers that extend along two axes or more.
func (f *File) Candidates() []*Array {
	return slices.DeleteFunc(slices.Clone(f.Arrays), func(a *Array) bool {
		return a.Err != nil || a.Type == Text || a.Len() == 0 || len(a.Squeeze().Shape) < 2
	})
}

// Lookup returns the array with exactly that key, or nil.
func (f *File) Lookup(key string) *Array {
	if i := slices.IndexFunc(f.Arrays, func(a *Array) bool { return a.Key == key }); i >= 0 {
		return f.Arrays[i]
	}
	return nil
}

func (f *File) match(key string) []*Array {
	if a := f.Lookup(key); a != nil {
		return []*Array{a}
	}
	pattern, err := regexp.Compile("^" + strings.ReplaceAll(regexp.QuoteMeta(key), `\*`, ".*") + "$")
	if err != nil {
		return nil
	}
	return slices.DeleteFunc(f.Candidates(), func(a *Array) bool { return !pattern.MatchString(a.Key) })
}

func describe(arrays []*Array) string {
	words := make([]string, len(arrays))
	for i, a := range arrays {
		if words[i] = fmt.Sprintf("%q (%s)", a.Key, FormatShape(a.Shape)); a.Err != nil {
			words[i] = fmt.Sprintf("%q (unreadable)", a.Key)
		}
	}
	return List(words, 30)
}
