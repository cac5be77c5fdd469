package input

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// CheckOutputs refuses outputs that would replace each other or an input, through any link or spelling, and those whose folder
// is missing. An input is FILE[:SUFFIX], a folder or a pattern. Empty strings among either are ignored.
func CheckOutputs(outputs, inputs []string) error {
	seen := map[string]bool{}
	for _, output := range outputs {
		if output == "" {
			continue
		}
		absolute, err := filepath.Abs(output)
		if err != nil {
			return err
		}
		if seen[absolute] {
			return fmt.Errorf("%s is named for two outputs", output)
		}
		seen[absolute] = true
		if dir, err := os.Stat(filepath.Dir(output)); err != nil || !dir.IsDir() {
			return fmt.Errorf("%s: the folder %s does not exist", output, filepath.Dir(output))
		}
		existing, err := os.Stat(output)
		if err != nil {
			continue
		}
		if !existing.Mode().IsRegular() {
			return fmt.Errorf("%s is not a regular file, so it cannot be replaced", output)
		}
		for _, source := range inputs {
			paths, _, _ := find(source, nil, &notes{}) // an input that cannot be found is reported when it is read
			if slices.ContainsFunc(paths, func(path string) bool { return isAmong(path, []os.FileInfo{existing}) }) {
				return fmt.Errorf("%s is an input, and would be overwritten: name another output", output)
			}
		}
	}
	return nil
}
