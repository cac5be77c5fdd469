package main

import (
	"fmt"

	runtimes "github.com/connectome/connectome/internal/bench"
)

func init() {
	areas["runtimes"] = func(b *bench) {
		rival[any](b, 2, "runtimes.experiment", []int{30}) // compiles
		for _, nodes := range []int64{250, 4000} {
			sizes := runtimes.Sizes(nodes)
			ours, output := b.command(3, "bench", "--methods=top", "--workers=0", fmt.Sprint("--max-nodes=", nodes), "--json", "-o", "runtimes")
			theirs, distance := timeRival[float64](b, 2, "runtimes.experiment", sizes)
			agree("the distance of other random graphs", at("points", len(sizes)-1, "distance")(output), distance, 0.6)
			b.add(row{Task: fmt.Sprintf("`bench`, 30 to %d nodes", nodes), Rival: tunedNumPy + ", no plot", Theirs: theirs, Start: scriptStart(), Command: ours})
		}
	}
}
