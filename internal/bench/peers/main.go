// Command peers times connectome beside its fastest rivals, in one run, and prints a Markdown table.
// `make bench-peers` installs the rivals and runs it from this folder.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/go-hclog"

	"github.com/connectome/connectome/internal/kernel"
)

// areas maps a name to its comparisons. Each NAME.go adds itself, and keeps its rivals in NAME.py.
var areas = map[string]func(*bench){}

var (
	python  = flag.String("python", "python3", "the interpreter of an environment made from environment.yml")
	binary  = flag.String("connectome", "connectome", "the built binary")
	only    = flag.String("only", "", "a regular expression that picks areas")
	tasks   = flag.String("tasks", "", "a regular expression that picks the tasks of a survey")
	once    = flag.Bool("once", false, "do not repeat each area with AVX-512 off; GODEBUG=cpu.avx512f=off makes that the one pass")
	oneArea = flag.String("area", "", "run this area in this process, and print its rows as JSON")
)

func main() {
	flag.Parse()
	run := printTable
	if *oneArea != "" {
		run = func() error { return runArea(areas[*oneArea]) }
	}
	if err := run(); err != nil {
		hclog.Default().Error("a comparison failed", "error", err)
		os.Exit(1)
	}
}

func printTable() (failures error) {
	picked := regexp.MustCompile(*only)
	fmt.Println(tableHeader)
	for _, name := range slices.Sorted(maps.Keys(areas)) {
		if !picked.MatchString(name) {
			continue
		}
		rows, err := rowsOf(name)
		var narrow []row
		if err == nil && !*once && kernel.Active() == kernel.AVX512 {
			narrow, err = rowsOf(name, "GODEBUG=cpu.avx512f=off")
		}
		narrow = append(narrow, make([]row, len(rows))...)
		for i, r := range rows {
			fmt.Println(r.markdown(narrow[i]))
		}
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", name, err))
		}
	}
	return failures
}

// rowsOf runs an area in a process of its own, since the instruction set is chosen at the start.
func rowsOf(area string, environment ...string) (rows []row, err error) {
	cmd := exec.Command(must(os.Executable()), append(os.Args[1:], "-area", area)...)
	cmd.Env, cmd.Stderr = append(os.Environ(), environment...), os.Stderr
	output, err := cmd.Output()
	for line := range strings.Lines(string(output)) {
		var r row
		check(json.Unmarshal([]byte(line), &r))
		rows = append(rows, r)
	}
	return rows, err
}
