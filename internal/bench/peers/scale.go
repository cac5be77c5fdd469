package main

import (
	"fmt"
	"slices"
)

func init() {
	areas["scale-30000"] = func(b *bench) {
		writeNeurons(b, 30_000)
		const task = "`distance`, two connectomes of 30,000 neurons"
		alone := runLarge(b, 1, nil)
		b.reportCommand(alone.describe(task+", `--memory 1GiB`"), "the limit for 100,000, by edges", alone.seconds, 180*0.09, 0)
		one, two := runLarge(b, 2, onWorkers(1)), runLarge(b, 2, onWorkers(2))
		agree("the distance on one worker", one.distance, alone.distance, 0)
		agree("the distance on two workers", two.distance, alone.distance, 0)
		b.reportCluster(two.describe(task+", two one-slot workers"), "one worker", two.seconds, one.seconds, 1.7)
	}
	areas["scale-100000"] = func(b *bench) {
		writeNeurons(b, 100_000)
		const task = "`distance`, two connectomes of 100,000 neurons"
		alone := runLarge(b, 4, nil)
		b.reportCommand(alone.describe(task+", `--memory 4GiB`"), "the limit", alone.seconds, 180, 1)
		two := runLarge(b, 2, onWorkers(2))
		agree("the distance on two workers", two.distance, alone.distance, 0)
		b.reportCluster(two.describe(task+", two workers of 2 GiB"), "the limit", two.seconds, 180, 1)
	}
}

func writeNeurons(b *bench, neurons int) {
	for seed, path := range []string{"a.npy", "b.npy"} {
		rival[any](b, 2, "topology.write_activations", path, 1000, neurons, seed)
	}
}

func onWorkers(workers int) []string {
	return []string{"up", fmt.Sprint("--workers=", workers), "--slots=1", "--memory=2GiB", "--", *binary}
}

type largeRun struct {
	seconds, distance float64
	// peak is the resident GiB of the largest process, mapped inputs included.
	peak, budget float64
}

// runLarge times one distance, behind a command that starts a cluster if there is one.
func runLarge(b *bench, budget float64, cluster []string) largeRun {
	seconds, peak, output := b.measured(slices.Concat(cluster, []string{"distance", "--activations", "a.npy", "b.npy", "--json", fmt.Sprintf("--memory=%gGiB", budget)})...)
	return largeRun{seconds, firstDistance(output), peak / (1 << 30), budget}
}

func (r largeRun) describe(task string) string {
	if r.peak > r.budget {
		return fmt.Sprintf("%s; peak %.2f GiB (missed)", task, r.peak)
	}
	return fmt.Sprintf("%s; peak %.2f GiB", task, r.peak)
}
