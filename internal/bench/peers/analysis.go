package main

import (
	"encoding/json"
	"fmt"
)

func init() {
	areas["cluster"] = func(b *bench) {
		for _, precision := range []string{"float32", "float64"} {
			compareGroups(b, 200, precision, 3, 10)
		}
		const extra = 20 // times the permutations, so that their time stands out from the noise
		few, _ := b.command(5, "test", "stack.npy", "--labels", "labels.npy", "--permutations", "1")
		many, _ := b.command(5, "test", "stack.npy", "--labels", "labels.npy", "--permutations", fmt.Sprint(extra*10_000))
		b.reportCommand("What 10,000 permutations add to `test`, 200 members", "the limit", (many-few)/extra, 0.1, 1)
	}
	areas["many-members"] = func(b *bench) { compareGroups(b, 2000, "float32", 1, 0) }
	areas["measures"] = compareMeasures
}

func compareGroups(b *bench, members int, precision string, runs int, target float64) {
	rival[any](b, 2, "analysis.write_connectomes", members, precision)
	input := fmt.Sprintf("%d connectomes of 384 nodes, %s", members, precision)
	var answer struct {
		Assignments        []int
		Inertia, Statistic float64
	}

	ours, output := b.command(2*runs, "cluster", "stack.npy", "-k", "10", "--trials", "20", "--json")
	check(json.Unmarshal(output, &answer))
	theirs := rival[[3]float64](b, 2, "analysis.cluster", runs, answer.Assignments)
	agree("the inertia of our clusters", answer.Inertia, theirs[2], 1e-9)
	agree("the least inertia from other random starts", answer.Inertia, theirs[1], 0.25)
	b.reportCommand("`cluster`, k = 10, 20 trials, "+input, "tuned NumPy, scikit-learn's KMeans", ours, theirs[0], target)

	ours, output = b.command(2*runs, "test", "stack.npy", "--labels", "labels.npy", "--json")
	check(json.Unmarshal(output, &answer))
	tested := rival[[2]float64](b, 2, "analysis.group_test", runs, 10_000)
	agree("the statistic", answer.Statistic, tested[1], 1e-4)
	b.reportCommand("`test`, 10,000 permutations, "+input, "tuned NumPy", ours, tested[0], 0)
}

func compareMeasures(b *bench) {
	for _, size := range [][2]int{{300, 2000}, {10000, 500}} {
		rival[any](b, 2, "analysis.write_activations", size[0], size[1])
		for _, m := range [][2]string{
			{"spearman", "SciPy's ranks, BLAS"}, {"partial", "scikit-learn's Ledoit-Wolf, LAPACK"}, {"mutual-information", "SciPy's ranks, BLAS on indicators"},
		} {
			b.command(1, "correlate", "activations.npy", "--measure", m[0], "-o", "connectome.npy")
			ours, _ := b.command(3, "correlate", "activations.npy", "--measure", m[0])
			theirs := rival[[2]float64](b, 2, "analysis.measure", m[0])
			agree("1 + the greatest difference", 1+theirs[1], 1, 5e-6)
			b.reportCommand(fmt.Sprintf("`correlate --measure %s`, %d samples x %d neurons", m[0], size[0], size[1]), m[1], ours, theirs[0], 2)
		}
	}
}
