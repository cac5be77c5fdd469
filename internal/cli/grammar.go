package cli

import (
	"reflect"
	"runtime/debug"
	"strings"

	"github.com/alecthomas/kong"
)

const description = `Compare the inner workings of neural networks, and of brains, by the topology of their connectomes.

Examples:

    connectome distance --activations a.safetensors:fc1,fc2 b.safetensors:fc1,fc2
    connectome test scans/ --labels participants.tsv:genotype
    connectome run examples/motifs-quick.yaml -o results`

// commands lists the command line. Each has a method Run, which may take a context.Context and a *console.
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
	Motifs     motifsCommand     `cmd:"" help:"Count the small wiring patterns of a graph, and score them against random networks."`
	Run        runCommand        `cmd:"" help:"Run an experiment file, and write its tables and report."`
	Bench      benchCommand      `cmd:"" help:"Time distances from 30 nodes to billions of edges, locally and on workers."`

	Completion completionCommand `cmd:"" help:"Turn on completion in bash, zsh or fish."`
	Version    kong.VersionFlag  `help:"Print the version."`

	Up          upCommand          `cmd:"" group:"Cluster commands" help:"Run a whole cluster on this machine."`
	Coordinator coordinatorCommand `cmd:"" group:"Cluster commands" help:"Run a coordinator, which accepts jobs and shards them."`
	Worker      workerCommand      `cmd:"" group:"Cluster commands" help:"Run a worker."`
	Workers     workersCommand     `cmd:"" group:"Cluster commands" help:"List a cluster's workers."`
	Jobs        jobsCommand        `cmd:"" group:"Cluster commands" help:"List, watch, fetch, cancel and collect a cluster's jobs."`
	Certs       certsCommand       `cmd:"" group:"Cluster commands" help:"Make a cluster's credentials."`
}

func newParser(grammar any, options ...kong.Option) *kong.Kong {
	build, _ := debug.ReadBuildInfo() // a module's binary always has it
	return kong.Must(grammar, append(options,
		kong.Name("connectome"),
		kong.Description(description),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}),
		kong.Vars{"version": "connectome " + build.Main.Version},
	)...)
}

// grammarFor returns [commands], less those that the arguments cannot reach: kong takes milliseconds to build them all.
func grammarFor(args []string) any {
	var fields []reflect.StructField
	var named bool
	for field := range reflect.TypeFor[commands]().Fields() {
		_, isCommand := field.Tag.Lookup("cmd")
		wanted := isCommand && len(args) > 0 && args[0] == strings.ToLower(field.Name)
		if wanted || !isCommand {
			fields, named = append(fields, field), named || wanted
		}
	}
	if !named {
		return &commands{}
	}
	return reflect.New(reflect.StructOf(fields)).Interface()
}
