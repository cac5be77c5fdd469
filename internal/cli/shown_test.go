package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
)

// TestShownCommands runs the manual's blocks of shell, a page in one go, and its experiment files.
func TestShownCommands(t *testing.T) {
	t.Parallel()
	scripts := map[string]string{}
	for path, text := range manual(t) {
		var shell, files string
		for i, b := range blocksOf(text) {
			switch b.language {
			case "sh":
				shell += prompt.ReplaceAllString(b.text, "")
			case "yaml":
				shell += fmt.Sprintf("connectome run block%d.yaml -o block%[1]d\n", i)
				files += fmt.Sprintf("-- block%d.yaml --\n%s", i, b.text)
			case "go", "proto": // see TestQuotedCodeIsReal
			default:
				if strings.Contains("\n"+b.text, "\nconnectome ") {
					t.Errorf("%s: a block of commands must be marked sh:\n%s", path, b.text)
				}
			}
		}
		if shell != "" {
			scripts[strings.TrimSuffix(filepath.Base(path), ".md")] = inBash(shell) + files
		}
	}
	runOnSampleFiles(t, scripts)
}

// TestHelpExamples runs the examples that --help prints, and wants some for every command.
func TestHelpExamples(t *testing.T) {
	t.Parallel()
	scripts := map[string]string{}
	root := newParser(&commands{}).Model.Node
	for _, node := range append([]*kong.Node{root}, root.Children...) {
		_, examples, found := strings.Cut(node.Help+"\n"+node.Detail, "\nExamples:\n\n")
		if !found {
			t.Errorf("%s has no examples", node.Name)
		}
		if node.Name != "completion" { // its examples are for three shells: see testdata/shell.txtar
			scripts[node.Name] = inBash(examples)
		}
	}
	runOnSampleFiles(t, scripts)
}

var (
	prompt       = regexp.MustCompile(`(?m)^\w+\$ +`)
	needsCluster = regexp.MustCompile(`--coordinator|--detach|connectome (jobs|workers)|grpcurl`)
)

// prelude hides every program but connectome, so a block that calls another fails until it has a stand-in here.
const prelude = `set -euxo pipefail
export TEST_CLUSTER=${CONNECTOME_COORDINATOR-} AS_SHOWN=$(type -P as-shown)
programs=$PATH
real() { PATH=$programs command "$@"; }
connectome() { PATH=$programs "$AS_SHOWN" "$@"; }
make() { real make --dry-run -C "$REPOSITORY" "$@" > /dev/null; }
go() { for word; do [[ $word != ./* ]] || test -e "$REPOSITORY/${word%...}"; done; }
jq() { real jq "$@"; }
grpcurl() { real grpcurl "${@:1:$#-2}" "$TEST_CLUSTER" "${@: -1}"; }
PATH=
`

// inBash returns a test script that runs the lines, beside a cluster on loopback if they use one.
func inBash(lines string) string {
	script := "[!exec:bash] skip\n[!exec:make] skip\nexec "
	if needsCluster.MatchString(lines) {
		script += "connectome up --workers 2 -- "
	}
	if before, _, found := strings.Cut(lines, "grpcurl"); found {
		const check = `if [ -z "$CI" ] && ! real bash -c 'type grpcurl jq'; then exit 0; fi` + "\n"
		at := strings.LastIndex(before, "\n") + 1
		lines = lines[:at] + check + lines[at:]
	}
	return script + "bash shown.sh\n-- shown.sh --\n" + prelude + lines + "\n"
}

// asShown is connectome as the manual calls it, but small and on this machine. It only parses the commands of servers.
func asShown() {
	var grammar commands
	parser := newParser(&grammar)
	args := os.Args[1:]
	for i, arg := range args {
		if filepath.IsAbs(arg) { // a disk of the reader's
			args[i] = "."
		}
	}
	parsed, err := parser.Parse(args)
	parser.FatalIfErrorf(err)

	coordinator := os.Getenv("TEST_CLUSTER")
	if os.Getenv("AS_SHOWN") == "" { // within up
		coordinator = os.Getenv("CONNECTOME_COORDINATOR")
	} else if !needsCluster.MatchString("connectome " + strings.Join(args, " ")) {
		coordinator = ""
	}
	if slices.ContainsFunc(parsed.Flags(), func(f *kong.Flag) bool { return f.Name == "coordinator" }) {
		args = append(args, "--coordinator="+coordinator)
	}
	switch strings.Fields(parsed.Command())[0] {
	case "coordinator", "worker":
		if !grammar.Worker.Tethered { // or else up or bench has started it
			return
		}
	case "up":
		if len(grammar.Up.Command) == 0 {
			args = append(args, "--", "connectome", "workers")
		}
		args[slices.Index(args, "--")+1] = "as-shown"
		parser.FatalIfErrorf(os.Unsetenv("AS_SHOWN"))
	case "bench":
		args = append(args, "--max-nodes=30")
		if grammar.Bench.Coordinator == "" {
			args = append(args, "--workers=1")
		}
	case "run":
		text, err := os.ReadFile(grammar.Run.Experiment)
		parser.FatalIfErrorf(err)
		kind := regexp.MustCompile(`(?m)^kind: (\S+)`).FindStringSubmatch(string(text))[1]
		if strings.Contains(string(text), "\nrecorded:") {
			kind = "recorded"
		}
		for _, setting := range shrunk[kind] {
			args = append(args, "--set", setting)
		}
	}
	os.Args = append(os.Args[:1], args...)
	os.Exit(Main())
}

// shrunk has the settings that make each kind of experiment brief. With no data set's name, nothing can be downloaded.
var shrunk = map[string][]string{
	"connectomes": {
		`dataset={inputs: "images.npz:x", labels: "images.npz:y"}`, "network.hidden=[8, 6]", "network.blocks=2",
		"training.epochs=1", "training.folds=2", "networks=2", "trials=2",
	},
	"motifs": {"seeds=1", "samples=100", "training.epochs=1", "census.random=2", "sizes=4", "inits=normal", "data=tree"},
	"circuits": {
		"bins=4", "sequences={training: 12, validation: 4, test: 4}", "surrogates={lstm: {width: 4, depth: 1, epochs: 1}}",
		"sizes={sequences: 2, epochs: 1}", "plasticity={log_sigmas: 0, repeats: 1}", "probe=16",
		"transfer={log_sigmas: 0, repeats: 1, epochs: 1}",
	},
	"recorded": {"surrogates.mlp.epochs=1", "surrogates.lstm.epochs=1"},
	"place-cells": {
		"arena.grid=8", "boundary_cells.rays=12", "place_cells.count=2", "positions={training: 50, validation: 10, test: 10}",
		"surrogate={width: 4, depth: 1, epochs: 1}", "trajectory.duration=1",
	},
}
