// Package cli is the command line. A command parses its flags, calls the package client, and prints.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/alecthomas/kong"
	completion "github.com/jotaen/kong-completion"
)

// commands lists the command line. Each has a method Run(context.Context, *console) error.
type commands struct {
	Inspect    inspectCommand    `cmd:"" help:"Show what a file holds, how it is read, and what is wrong with it."`
	Correlate  correlateCommand  `cmd:"" help:"Turn activations into a connectome."`
	Topology   topologyCommand   `cmd:"" help:"Split a graph's edges into births and deaths."`
	Distance   distanceCommand   `cmd:"" help:"Measure the distance between each pair of graphs."`
	Barycenter barycenterCommand `cmd:"" help:"Average the births and deaths of graphs."`
	Gradient   gradientCommand   `cmd:"" help:"Differentiate the squared distance between two graphs."`
	Cluster    clusterCommand    `cmd:"" help:"Group graphs into clusters."`
	Test       testCommand       `cmd:"" help:"Test whether groups of graphs differ."`
	Rips       ripsCommand       `cmd:"" help:"Compute and plot the Vietoris-Rips persistence diagram of a graph."`
	Run        runCommand        `cmd:"" help:"Run an experiment file, and write its tables and report."`
	Bench      benchCommand      `cmd:"" help:"Time distances from 30 nodes to billions of edges, locally and on workers."`

	Completion completion.Completion `cmd:"" help:"Turn on completion in bash, zsh or fish."`
	Version    kong.VersionFlag      `help:"Print the version."`

	Up          upCommand          `cmd:"" group:"Cluster" help:"Run a whole cluster on this machine."`
	Coordinator coordinatorCommand `cmd:"" group:"Cluster" help:"Run a coordinator, which accepts jobs and shards them."`
	Worker      workerCommand      `cmd:"" group:"Cluster" help:"Run a worker."`
	Workers     workersCommand     `cmd:"" group:"Cluster" help:"List a cluster's workers."`
	Jobs        jobsCommand        `cmd:"" group:"Cluster" help:"List, watch, fetch, cancel and collect a cluster's jobs."`
	Certs       certsCommand       `cmd:"" group:"Cluster" help:"Make a cluster's credentials."`
	Motifs      motifsCommand      `cmd:"" help:"Count the small wiring patterns of a graph, and score them against random networks."`
}

// An exitCode ends a command that has said all there is to say.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprint("exit status ", int(c)) }

// A console is where a command prints: results to out, progress and notes to err.
type console struct{ out, err io.Writer }

// Main runs the process's command line, and returns its exit code.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal kills

	build, _ := debug.ReadBuildInfo() // a module's binary always has it
	parser := kong.Must(grammarFor(os.Args[1:]),
		kong.Name("connectome"),
		kong.Description("Compare the inner workings of neural networks, and of brains, by the topology of their connectomes."),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}),
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Vars{"version": "connectome " + build.Main.Version},
	)
	completion.Register(parser)
	parsed, err := parser.Parse(os.Args[1:])
	parser.FatalIfErrorf(err)
	err = parsed.Run(&console{os.Stdout, os.Stderr})
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil && errors.Is(err, context.Canceled), errors.Is(err, context.Cause(ctx)):
		fmt.Fprintln(os.Stderr, "connectome: interrupted")
		return 130
	default:
		fmt.Fprintln(os.Stderr, "connectome:", err)
		return 1
	}
}
