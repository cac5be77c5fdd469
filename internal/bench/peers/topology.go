package main

import (
	"encoding/json"
	"fmt"
)

func init() {
	areas["distance"] = func(b *bench) { compareDistances(b, 5000, true) }
	areas["distance-large"] = func(b *bench) { compareDistances(b, 16000, false) }
	areas["topology"] = compareTopology
}

// distanceOf returns the time and the result of `distance` on two members.
func distanceOf(b *bench, runs int, args ...string) (seconds, distance float64) {
	seconds, output := b.command(runs, append(args, "--json")...)
	return seconds, firstDistance(output)
}

func firstDistance(output []byte) float64 {
	var answer struct{ Distance [2][2]float64 }
	check(json.Unmarshal(output, &answer))
	return answer.Distance[0][1]
}

func compareDistances(b *bench, nodes int, thorough bool) {
	runs := 3
	if thorough {
		runs = 9
	}
	for _, precision := range []string{"float32", "float64"} {
		tolerance := map[string]float64{"float32": 2e-2, "float64": 1e-9}[precision] // the rivals sum float32 in float32
		rival[any](b, 2, "topology.write_graphs", nodes, precision, "modular")
		task := fmt.Sprintf("`distance`, two graphs of %d nodes, %s", nodes, precision)
		ours, distance := distanceOf(b, runs, "distance", "a.npy", "b.npy")
		theirs := rival[[2]float64](b, 2, "topology.distance", "tuned_distance", runs)
		agree("the distance", distance, theirs[1], tolerance)
		b.reportCommand(task, "tuned NumPy, compiled Prim", ours, theirs[0], 2)
		if !thorough {
			continue
		}
		theirs = rival[[2]float64](b, 2, "topology.distance", "scipy_distance", 1)
		agree("SciPy's distance", distance, theirs[1], tolerance)
		b.reportCommand(task, "SciPy, as in the paper's code", ours, theirs[0], 50)
		for _, weights := range []string{"tied", "sorted", "skewed"} {
			rival[any](b, 2, "topology.write_graphs", nodes, precision, weights)
			unusual, distance := distanceOf(b, runs, "distance", "a.npy", "b.npy")
			agree("the distance of "+weights+" weights", distance, rival[[2]float64](b, 2, "topology.distance", "tuned_distance", 1)[1], tolerance)
			b.reportCommand(task+", "+weights+" weights", "twice our usual time", unusual, 2*ours, 1)
		}
	}
}

func compareTopology(b *bench) {
	rival[any](b, 2, "topology.write_activations", "a.npy", 5000, 4500)
	ours, output := b.command(7, "topology", "--activations", "a.npy", "--json")
	var answer struct{ Births, Deaths struct{ Sum float64 } }
	check(json.Unmarshal(output, &answer))
	for _, route := range []struct {
		name, rival string
		target      float64
	}{{"corrcoef", "np.corrcoef, tuned decomposition", 3}, {"blas", "float32 BLAS, tuned decomposition", 1.3}} {
		theirs := rival[[3]float64](b, 2, "topology.decompose", route.name)
		agree("the sum of births", answer.Births.Sum, theirs[1], 1e-5)
		agree("the sum of deaths", answer.Deaths.Sum, theirs[2], 1e-5)
		b.reportCommand("`topology --activations`, 5000 samples x 4500 neurons", route.rival, ours, theirs[0], route.target)
	}
}
