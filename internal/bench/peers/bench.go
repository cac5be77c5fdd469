package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"time"
)

// A bench runs one area, in an empty working folder. Its methods panic on failure, which ends that area alone.
type bench struct {
	// dir is the working folder, and source the folder of this file.
	dir, source  string
	interpreters map[int]*interpreter
}

func runArea(area func(*bench)) (err error) {
	b := &bench{dir: must(os.MkdirTemp("", "connectome-peers-")), source: must(os.Getwd()), interpreters: map[int]*interpreter{}}
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
		for _, i := range b.interpreters {
			err = errors.Join(err, i.close())
		}
		err = errors.Join(err, os.RemoveAll(b.dir))
	}()
	check(os.Chdir(b.dir))
	area(b)
	return nil
}

// inRepository returns the place of a path that is relative to the repository's root.
func (b *bench) inRepository(path string) string { return filepath.Join(b.source, "../../..", path) }

func (*bench) add(r row) { check(json.NewEncoder(os.Stdout).Encode(r)) }

// report adds a row for work that was timed in this process. The times are in seconds; a target of 0 is none.
func (b *bench) report(task, rival string, ours, theirs, target float64) {
	b.add(row{Task: task, Rival: rival, Theirs: theirs, Library: ours, Target: target})
}

// reportCommand adds a row that holds our whole process against the rival's bare computation.
func (b *bench) reportCommand(task, rival string, ours, theirs, target float64) {
	b.add(row{Task: task, Rival: rival, Theirs: theirs, Command: ours, Target: target})
}

// reportCluster does likewise for work on a cluster.
func (b *bench) reportCluster(task, rival string, ours, theirs, target float64) {
	b.add(row{Task: task, Rival: rival, Theirs: theirs, Cluster: ours, Target: target})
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
