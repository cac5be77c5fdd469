package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"regexp"
	"strconv"
)

func init() {
	areas["cluster-tasks"] = compareTrivialTasks
	areas["cluster-demo"] = compareDemo
	areas["cluster-start"] = compareStarts
}

// compareStarts starts two workers, lists them and stops them.
func compareStarts(b *bench) {
	ours, output := b.command(3, "up", "--workers=2", "--certs=certs", "--", *binary, "workers", "--json")
	var listed struct{ Workers []any }
	check(json.Unmarshal(output, &listed))
	rival[any](b, 1, "cluster.start_and_list")
	theirs, count := timeRival[float64](b, 1, "cluster.start_and_list")
	agree("the workers", float64(len(listed.Workers)), count, 0)
	b.reportCluster("`up` with two workers, `workers`, and the stop", "Dask", ours, theirs, 0)
}

// compareTrivialTasks gives each side two worker processes of one slot. Only our side has TLS and syncs each completion.
func compareTrivialTasks(b *bench) {
	output := outputOf(exec.Command("go", "test", "-C", b.inRepository("internal/drill"), "-run=^$", "-bench=TrivialTasks/workers=2$", "-benchtime=1x"))
	rate := must(strconv.ParseFloat(string(regexp.MustCompile(`(\S+) tasks/s`).FindSubmatch(output)[1]), 64))
	const count = 5000
	answer := rival[struct{ Seconds, Sum float64 }](b, 1, "cluster.trivial_tasks", count)
	agree("the sum of the tasks", count*(count-1)/2, -answer.Sum, 0)
	b.reportCluster(fmt.Sprintf("A trivial task on two workers (%.0f a second)", rate), "Dask", 1/rate, answer.Seconds/count, 2)
}

// compareDemo runs `make demo`'s experiment on a new cluster of two workers, its start included, and in one process.
// It reads MNIST from the folder in the environment's MNIST, or else downloads it.
func compareDemo(b *bench) {
	run := []string{"run", b.inRepository("examples/demo.yaml"), "--json", "--no-cache", "-o", "demo"}
	if dir := os.Getenv("MNIST"); dir != "" {
		run = append(run, "--set", "dataset.path="+dir)
	}
	b.command(1, append(run, "--dry-run")...) // so that neither side pays for the download
	local, cluster := math.Inf(1), math.Inf(1)
	for range 2 {
		localSeconds, want := b.command(1, run...)
		clusterSeconds, got := b.command(1, append([]string{"up", "--workers=2", "--certs=certs", "--", *binary}, run...)...)
		if !bytes.Equal(got, want) {
			panic("the cluster's results.json is not the local one")
		}
		local, cluster = min(local, localSeconds), min(cluster, clusterSeconds)
	}
	b.reportCluster("The demo on a cluster of two workers", "The demo in one process", cluster, local, 0.95)
}
