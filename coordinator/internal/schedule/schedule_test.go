package schedule

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// TestScenarios plays testdata/*.txt. Each line is an event, and after " -> " the actions that must follow from it.
func TestScenarios(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txt")
	if len(paths) == 0 {
		t.Fatal("no scenarios")
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		s := New()
		for i, line := range strings.Split(string(text), "\n") {
			switch {
			case line == "":
				s = New()
			case line[0] != '#':
				event, want, _ := strings.Cut(line, " -> ")
				if got := play(s, strings.Fields(event)); got != want {
					t.Errorf("%s:%d: %s -> %s", path, i+1, event, got)
				}
			}
		}
	}
}

func play(s *Scheduler, words []string) string {
	options := map[string]string{}
	for _, word := range words {
		key, value, _ := strings.Cut(word, "=")
		options[key] = value
	}
	number := func(text string) int {
		n, _ := strconv.Atoi(text)
		return n
	}
	switch words[0] {
	case "join":
		s.Join(words[1], max(1, number(options["slots"])), int64(max(100, number(options["memory"]))))
	case "add":
		for id := range strings.SplitSeq(words[1], ",") {
			task := Task{ID: uint64(number(id)), Job: options["job"], MaxWorkers: number(options["workers"]), Memory: int64(number(options["memory"]))}
			if digest := options["reads"]; digest != "" {
				task.Inputs = []Input{{digest, 1}}
			}
			s.Add(task)
		}
	case "done", "return":
		s.Report(words[1], uint64(number(words[2])), words[0] == "done")
	case "crash", "silence":
		s.Leave(words[1], words[0] == "crash")
	case "vacate":
		s.Vacate(words[1], uint64(number(words[2])))
	case "gone":
		s.Gone(words[1])
	case "drain":
		s.Drain(words[1])
	case "drop":
		s.Drop(uint64(number(words[1])))
	case "tick":
		s.Tick(time.Duration(number(words[1])) * time.Second)
	default:
		panic(words[0])
	}
	var actions []string
	for _, a := range s.Decide() {
		actions = append(actions, strings.Join(strings.Fields(fmt.Sprintf("%s %.0d %s", a.Verb, a.Task, a.Worker)), " "))
	}
	return strings.Join(actions, ", ")
}

// Whatever happens, no worker is given more than it has, and every task that is still wanted gets done.
func TestLimitsHoldAndWorkEnds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const slots, memory = 3, 100
		s, now, joined := New(), time.Duration(0), 0
		sizes, open := map[uint64]int64{}, map[uint64]bool{}
		running := map[string][]uint64{}
		var names []string
		decide := func() {
			for _, a := range s.Decide() {
				switch a.Verb {
				case Fail:
					delete(open, a.Task)
				case Start:
					running[a.Worker] = append(running[a.Worker], a.Task)
					var held int64
					for _, id := range running[a.Worker] {
						held += sizes[id]
					}
					if !open[a.Task] || held > memory || len(running[a.Worker]) > slots {
						t.Fatalf("%v leaves %v holding %d", a, running[a.Worker], held)
					}
				}
			}
		}
		join := func(*rapid.T) {
			joined++
			names = append(names, strconv.Itoa(joined))
			s.Join(strconv.Itoa(joined), slots, memory)
		}
		report := func(name string, settled bool) {
			if len(running[name]) > 0 {
				id := running[name][0]
				running[name] = running[name][1:]
				if s.Report(name, id, settled); settled {
					delete(open, id)
				}
			}
		}
		anyWorker := func(t *rapid.T) string {
			if len(names) == 0 {
				t.Skip()
			}
			return rapid.SampledFrom(names).Draw(t, "worker")
		}
		t.Repeat(map[string]func(*rapid.T){
			"":     func(*rapid.T) { decide() },
			"join": join,
			"add": func(t *rapid.T) {
				id, job := uint64(len(sizes)+1), rapid.IntRange(0, 2).Draw(t, "job")
				sizes[id], open[id] = rapid.Int64Range(0, memory).Draw(t, "memory"), true
				s.Add(Task{ID: id, Job: strconv.Itoa(job), MaxWorkers: job, Memory: sizes[id]})
			},
			"drop": func(t *rapid.T) {
				id := rapid.Uint64Range(0, uint64(len(sizes))).Draw(t, "task")
				s.Drop(id)
				delete(open, id)
			},
			"report": func(t *rapid.T) { report(anyWorker(t), rapid.Bool().Draw(t, "settled")) },
			"leave": func(t *rapid.T) {
				name := anyWorker(t)
				names = without(names, name)
				if s.Leave(name, true); rapid.Bool().Draw(t, "gone") {
					s.Gone(name)
				}
			},
			"tick": func(*rapid.T) {
				now += 3 * time.Second
				s.Tick(now)
			},
		})
		join(t)
		s.Tick(now + longestHold)
		for range 4 * len(sizes) {
			decide()
			for _, name := range names {
				report(name, true)
			}
		}
		if len(open) > 0 {
			t.Fatalf("never done: %v", open)
		}
	})
}
