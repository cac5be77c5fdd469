package input

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/connectome/connectome/internal/arrayio"
)

// Source is a file, a folder, a pattern, or data in memory.
type Source struct {
	// Path is FILE[:KEY[,KEY]], where FILE may be a folder or a pattern.
	Path string

	// Name, Arrays and Edges are for data in memory. Several arrays are like several keys.
	Name   string
	Arrays []*arrayio.Array
	Edges  *arrayio.EdgeList
	// Nodes, if not nil, names the nodes.
	Nodes []string
}

// An entry is one file, or one source in memory.
type entry struct {
	Source
	file, keys string
}

var (
	binaryExtensions = []string{".npy", ".npz", ".safetensors", ".mat", ".pt", ".pth"}
	textExtensions   = []string{".csv", ".tsv", ".txt", ".1d", ".dat", ".ssv", ".edgelist", ".edges", ".ncol"}
	// companions are the stems of the files that lie beside a study's data.
	companions = []string{"participants", "readme", "license", "changes"}
)

// expand lists the files of folders and patterns. The files of tables are left out of them.
func expand(sources []Source, tables []string, n *notes) ([]entry, error) {
	var entries []entry
	noMembers := statAll(slices.DeleteFunc(slices.Clone(tables), holdsMatrices))
	for _, source := range sources {
		if source.Path == "" {
			if source.Arrays == nil && source.Edges == nil {
				return nil, errors.New("an input has neither a path nor data")
			}
			entries = append(entries, entry{Source: source})
			continue
		}
		paths, keys, err := find(source.Path, noMembers, n)
		if err != nil {
			return nil, err
		}
		for _, path := range paths {
			entries = append(entries, entry{source, path, keys})
		}
	}
	switch {
	case len(entries) == 0:
		return nil, errors.New("there is no input")
	case len(entries) > MaxMembers:
		return nil, errTooManyMembers
	}
	nameEntries(entries)
	return entries, nil
}

// holdsMatrices reports whether the labels FILE:KEY lie beside matrices, so that their file is a member too.
func holdsMatrices(source string) bool {
	path, key := arrayio.SplitSuffix(source)
	if key == "" || !isBinary(source) {
		return false
	}
	f, err := arrayio.Open(path, arrayio.Options{})
	if err != nil {
		return false // reading the labels reports it
	}
	defer f.Close() //nolint:errcheck // read only
	return len(f.Candidates()) > 0
}

// find returns the files that FILE[:KEYS] stands for. A shell cannot expand a pattern that has keys after it, so that is done here.
func find(source string, tables []os.FileInfo, n *notes) (paths []string, keys string, err error) {
	path, keys := arrayio.SplitSuffix(source)
	info, err := os.Stat(path)
	if err == nil && info.IsDir() {
		paths, err = listFolder(path, tables, n)
		return paths, keys, err
	} else if err == nil {
		return []string{path}, keys, nil
	}
	if colon := strings.LastIndexByte(source, ':'); colon > len(filepath.VolumeName(source)) {
		path, keys = source[:colon], source[colon+1:]
	}
	paths, _ = filepath.Glob(path) // a malformed pattern is a missing file
	paths = slices.DeleteFunc(paths, func(match string) bool { return isHidden(match) && !isHidden(path) || isAmong(match, tables) })
	if len(paths) == 0 {
		return nil, "", fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	}
	slices.SortFunc(paths, arrayio.CompareNatural)
	return paths, keys, nil
}

func isHidden(path string) bool { return strings.HasPrefix(filepath.Base(path), ".") }

func listFolder(dir string, tables []os.FileInfo, n *notes) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var paths, skipped []string
	for _, e := range entries {
		path := filepath.Join(dir, e.Name())
		stem, extension := arrayio.SplitExtension(path)
		switch {
		case isHidden(path), slices.Contains(companions, strings.ToLower(stem)), isAmong(path, tables):
		case e.IsDir():
			skipped = append(skipped, e.Name()+"/")
		case slices.Contains(binaryExtensions, extension), slices.Contains(textExtensions, extension):
			paths = append(paths, path)
		default:
			skipped = append(skipped, e.Name())
		}
	}
	switch {
	case len(paths) == 0 && len(skipped) == 0:
		return nil, fmt.Errorf("%s holds no data file", dir)
	case len(paths) == 0:
		return nil, fmt.Errorf("%s holds no file with the extension of a format that is read, only %s: name the files, or a pattern", dir, arrayio.List(skipped, 3))
	case len(skipped) > 0:
		n.add(dir, "skipped %s", arrayio.List(skipped, 3))
	}
	slices.SortFunc(paths, arrayio.CompareNatural)
	return paths, nil
}

// nameEntries calls each file by its base name or, if that would confuse two of them, by its path.
func nameEntries(entries []entry) {
	pathOf, confusing := map[string]string{}, false
	for _, e := range entries {
		if other, ok := pathOf[filepath.Base(e.file)]; ok && other != e.file {
			confusing = true
		}
		pathOf[filepath.Base(e.file)] = e.file
	}
	for i, e := range entries {
		switch {
		case e.file == "" && e.Name == "":
			entries[i].Name = fmt.Sprint("input ", i+1)
		case e.file != "" && confusing:
			entries[i].Name = e.file
		case e.file != "":
			entries[i].Name = filepath.Base(e.file)
		}
	}
}

// statAll describes those of the FILE[:SUFFIX] that exist.
func statAll(sources []string) []os.FileInfo {
	var infos []os.FileInfo
	for _, source := range sources {
		path, _ := arrayio.SplitSuffix(source)
		if info, err := os.Stat(path); err == nil {
			infos = append(infos, info)
		}
	}
	return infos
}

func isAmong(path string, files []os.FileInfo) bool {
	if len(files) == 0 {
		return false
	}
	info, err := os.Stat(path)
	return err == nil && slices.ContainsFunc(files, func(other os.FileInfo) bool { return os.SameFile(info, other) })
}
