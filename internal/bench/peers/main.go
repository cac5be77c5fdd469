// Command peers times connectome beside its fastest rivals, in one run, and prints a Markdown table.
// `make bench-peers` installs the rivals and runs it from this folder.
package main

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"math"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/go-hclog"
)

// areas maps a name to its comparisons. Each NAME.go adds itself, and keeps its rivals in NAME.py.
var areas = map[string]func(*bench){}

// A bench runs one area. Its methods panic on failure, which ends that area alone.
type bench struct {
	// dir is an empty folder for the area's files.
	dir            string
	binary, python string
	interpreters   map[int]*interpreter
}

func main() {
	python := flag.String("python", "python3", "the interpreter of an environment made from environment.yml")
	binary := flag.String("connectome", "connectome", "the built binary")
	only := flag.String("only", "", "a regular expression that picks areas")
	flag.Parse()
	picked := regexp.MustCompile(*only)

	fmt.Println("| Task | Rival | Rival's time | Our time | Speed-up | Target |\n|---|---|--:|--:|--:|--:|")
	code := 0
	for _, name := range slices.Sorted(maps.Keys(areas)) {
		if !picked.MatchString(name) {
			continue
		}
		if err := run(areas[name], &bench{binary: *binary, python: *python, interpreters: map[int]*interpreter{}}); err != nil {
			hclog.Default().Error("the comparison failed", "area", name, "error", err)
			code = 1
		}
	}
	os.Exit(code)
}

func run(area func(*bench), b *bench) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
		for _, i := range b.interpreters {
			err = errors.Join(err, i.close())
		}
		err = errors.Join(err, os.RemoveAll(b.dir))
	}()
	b.dir = must(os.MkdirTemp("", "connectome-peers-"))
	area(b)
	return nil
}

// report prints one row. The times are in seconds; a target of 0 means that there is none.
func (*bench) report(task, rival string, ours, theirs, target float64) {
	goal := ""
	if target > 0 {
		goal = fmt.Sprintf("%gx", target)
	}
	if theirs/ours < target {
		goal += " (missed)"
	}
	fmt.Printf("| %s | %s | %s | %s | %.2fx | %s |\n", task, rival, readable(theirs), readable(ours), theirs/ours, goal)
}

func readable(seconds float64) string {
	switch {
	case seconds >= 1:
		return fmt.Sprintf("%.3g s", seconds)
	case seconds >= 1e-3:
		return fmt.Sprintf("%.3g ms", seconds*1e3)
	default:
		return fmt.Sprintf("%.3g µs", seconds*1e6)
	}
}

// command runs the binary in the area's folder. It returns the least time of the whole process, and what it printed.
func (b *bench) command(runs int, args ...string) (seconds float64, output []byte) {
	seconds = fastest(runs, func() {
		var notes strings.Builder
		cmd := exec.Command(b.binary, args...)
		cmd.Dir, cmd.Stderr = b.dir, &notes
		var err error
		if output, err = cmd.Output(); err != nil {
			panic(fmt.Errorf("connectome %s: %w: %s", args[0], err, notes.String()))
		}
	})
	return seconds, output
}

// fastest returns the least time of several runs, in seconds.
func fastest(runs int, work func()) float64 {
	least := math.Inf(1)
	for range runs {
		start := time.Now()
		work()
		least = min(least, time.Since(start).Seconds())
	}
	return least
}

// agree panics unless both sides computed the same thing, to a relative tolerance.
func agree(what string, ours, theirs, tolerance float64) {
	if !(math.Abs(ours-theirs) <= tolerance*math.Abs(theirs)) {
		panic(fmt.Errorf("%s: ours is %v and the rival's %v", what, ours, theirs))
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
