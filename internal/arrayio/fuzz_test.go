package arrayio

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func seedFiles() (files [][]byte) {
	for _, path := range must(filepath.Glob(written("*"))) {
		files = append(files, must(os.ReadFile(path)))
	}
	for _, c := range textCases {
		files = append(files, []byte(c.text))
	}
	for _, c := range edgeCases {
		files = append(files, []byte(c.text))
	}
	return files
}

func FuzzParse(f *testing.F) {
	for _, data := range seedFiles() {
		f.Add(data, uint8(0))
		f.Add(data, uint8(1))
	}
	f.Fuzz(checkParse)
}

// TestMutatedFiles is a quick, seeded stand-in for fuzzing, which knows the pieces that text is made of.
func TestMutatedFiles(t *testing.T) {
	pieces := []string{",", ",,", ";", "\t", " ", "\n", "\n\n", "\r", `"`, `""`, "#", "0", "1", "2", "0,5", ".5", "-", "e", "a", "NA", "weight", "\xff", "\x00"}
	r, files := rand.New(rand.NewPCG(7, 8)), seedFiles()
	var data []byte
	defer func() {
		if cause := recover(); cause != nil {
			t.Errorf("%.500q", data)
			panic(cause)
		}
	}()
	for range 5000 {
		data = slices.Clone(files[r.IntN(len(files))])
		for range 1 + r.IntN(4) {
			if at := r.IntN(len(data)); len(data) > 128 {
				data[at] = []byte{0, 1, 0xff, data[at] + 1, byte(r.Uint32())}[r.IntN(5)]
			} else {
				data = slices.Replace(data, at, min(at+r.IntN(6), len(data)), []byte(pieces[r.IntN(len(pieces))])...)
			}
		}
		checkParse(t, data, uint8(r.Uint32()))
	}
}

// checkParse wants no panic, and arrays that fill their shapes. The bits of flags are the options.
func checkParse(t *testing.T, data []byte, flags uint8) {
	choices := [...]*bool{6: new(true), 7: new(false)}
	options := Options{Graph: flags&1 != 0, Header: choices[flags>>1&7], RowNames: choices[flags>>4&7]}
	_, _ = parseRecords(data, func([]Record) bool { return options.Graph })
	file := &File{contents: contents{data: data}}
	if file.parse(options) != nil {
		return
	}
	if e := file.Edges; e != nil && len(e.Pairs) != 2*len(e.Weights) {
		t.Errorf("%d nodes for %d weights", len(e.Pairs), len(e.Weights))
	}
	for _, a := range file.Arrays {
		if a.Len() > 1<<16 {
			continue
		}
		if words, err := a.Strings(); err == nil && len(words) != a.Len() {
			t.Errorf("%d values for the shape %v", len(words), a.Shape)
		}
		for axis, n := range a.Shape {
			if labels := a.LabelsOf(axis); labels != nil && len(labels) != n {
				t.Errorf("%d labels on axis %d of %v", len(labels), axis, a.Shape)
			}
		}
	}
}
