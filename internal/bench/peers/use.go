package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/connectome/connectome/client"
	"github.com/connectome/connectome/client/local"
)

// A use is something that users do with the files in the working folder. Every way of doing it starts from those files,
// and ends in one number that depends on all the work.
type use struct {
	task string
	// args are the command's, and printed finds the number in its standard output, or in a file that it wrote.
	// Both must be the same on a cluster. Where results are kept, args must hold --no-cache.
	args    []string
	printed func(output []byte) float64
	// call does the same through the library.
	call func(context.Context, *client.Client) float64
	// rivals get a row each. The target is against the first.
	rivals            []contender
	tolerance, target float64
	// work is how many times as much the large input asks for as the usual one. 0 means 10.
	work float64
	// localOnly is for a command that sends a cluster nothing.
	localOnly bool
}

// A contender is a Python function, "module.function", that does a use once and returns its number. It may use every core.
type contender struct {
	name, function string
	args           []any
}

func against(name, function string, args ...any) []contender {
	return []contender{{name, function, args}}
}

// A workload writes the files of some uses into the working folder, over the last one's.
type workload struct {
	name  string
	write func()
}

// survey times uses through every interface on a small and a large workload. The usual one, which is a tenth of the large
// one, shows how time and memory grow.
func (b *bench) survey(small, usual, large workload, uses ...use) {
	picked := regexp.MustCompile(*tasks)
	uses = slices.DeleteFunc(slices.Clone(uses), func(u use) bool { return !picked.MatchString(u.task) })
	if len(uses) == 0 {
		return
	}
	rows, seconds, peaks := make([][]row, len(uses)), make([]float64, len(uses)), make([]float64, len(uses))
	small.write()
	for i, u := range uses {
		for _, r := range u.rivals { // so that no time includes imports or compilation
			rival[any](b, runtime.NumCPU(), r.function, r.args...)
		}
		rows[i] = b.compare(u, small.name)
	}
	usual.write()
	for i, u := range uses {
		seconds[i], _ = u.throughLibrary()
		_, peaks[i], _ = b.measured(u.args...)
	}
	large.write()
	for i, u := range uses {
		compared := b.compare(u, large.name)
		_, peak, _ := b.measured(u.args...)
		compared[0].Growth = fmt.Sprintf("work %gx, time %.1fx, memory %.1fx", cmp.Or(u.work, 10), compared[0].Library/seconds[i], peak/peaks[i])
		compared[0].Target = u.target
		for _, r := range append(rows[i], compared...) {
			b.add(r)
		}
	}
}

// compare times one use on the present files, and checks that every way gives the same number.
func (b *bench) compare(u use, workload string) (rows []row) {
	r := row{Task: u.task + ", " + workload, Start: scriptStart()}
	var number float64
	var local []byte
	r.Library, number = u.throughLibrary()
	r.Command = steady(10, func() (seconds float64) {
		seconds, local = b.command(1, u.args...)
		return seconds
	})
	agree(r.Task+", by the command and by the library", u.printed(local), number, 0)
	if !u.localOnly {
		r.Cluster = steady(3, func() float64 {
			seconds, remote := b.onNewCluster(u.args...)
			agree(r.Task+", on a cluster and by the library", u.printed(remote), number, 0)
			if !bytes.Equal(local, remote) {
				panic(fmt.Errorf("%s: a cluster prints something else", r.Task))
			}
			return seconds
		})
	}
	for _, c := range u.rivals {
		var theirs float64
		r.Rival, r.Theirs = c.name, steady(10, func() (seconds float64) {
			seconds, theirs = timeRival[float64](b, runtime.NumCPU(), c.function, c.args...)
			return seconds
		})
		time.Sleep(spinning)
		agree(r.Task+", by "+c.name, number, theirs, u.tolerance)
		rows = append(rows, r)
	}
	return rows
}

func (u use) throughLibrary() (seconds, number float64) {
	c := local.New(local.Options{})
	defer func() { check(c.Close()) }()
	c.NoCache = true
	return steady(10, func() float64 {
		runtime.GC() // an earlier run's garbage is not this one's cost
		return fastest(1, func() { number = u.call(context.Background(), c) })
	}), number
}

// steady returns the least of some times. It takes no more of them once they add up to a second and a half.
func steady(most int, seconds func() float64) float64 {
	least, total := math.Inf(1), 0.0
	for run := 0; run < most && total < 1.5; run++ {
		s := seconds()
		least, total = min(least, s), total+s
	}
	return least
}

// scriptStart is the least that any rival pays as a program. SciPy, pandas and PyTorch take longer to import.
var scriptStart = sync.OnceValue(func() float64 {
	return fastest(5, func() { outputOf(exec.Command(*python, "-c", "import numpy")) })
})

// at returns a reader of the number at a path of keys and indices in JSON. Lists there are summed, row by row.
func at(path ...any) func([]byte) float64 {
	return func(output []byte) float64 {
		var value any
		check(json.Unmarshal(output, &value))
		for _, step := range path {
			if key, ok := step.(string); ok {
				value = value.(map[string]any)[key]
			} else {
				value = value.([]any)[step.(int)]
			}
		}
		return addAll(0, value)
	}
}

func addAll(sum float64, value any) float64 {
	list, ok := value.([]any)
	if !ok {
		return sum + value.(float64)
	}
	for _, item := range list {
		sum = addAll(sum, item)
	}
	return sum
}
