package main

import (
	"cmp"
	"context"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/input"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// A reading is a file that reading.py writes, and its rivals there.
type reading struct {
	file, task string
	graph      bool
	// target is against the first rival.
	target float64
	rivals []string
}

func init() {
	for area, readings := range map[string][]reading{
		"reading-text": {
			{"full.csv", "CSV of 500 MB, 17 digits", false, 2, []string{"pandas", "Polars"}},
			{"short.csv", "CSV of 220 MB, 5 decimals", false, 2, []string{"pandas", "Polars"}},
			{"series.tsv.gz", "gzipped TSV, 4,000 x 400", false, 0, []string{"pandas", "Polars"}},
			{"savetxt.txt", "np.savetxt's text, 4,000 x 400", false, 0, []string{"np.loadtxt"}},
			{"edges.txt", "shuffled edge list, 10^6 nodes and 10^7 edges", true, 2, []string{"pandas and SciPy", "Polars and SciPy"}},
		},
		"reading-binary": {
			{"graphs", "200 npy files of 384 x 384", true, 0, []string{"np.load of each"}},
			{"plain.npy", "npy, 100 MB", false, 0, []string{"np.load"}},
			{"half.npy", "float16 npy, 50 MB, as float32", false, 0, []string{"np.load"}},
			{"stored.npz", "npz, 100 MB", false, 0, []string{"np.load of a key"}},
			{"deflated.npz", "compressed npz, 25 MB", false, 0, []string{"np.load of a key"}},
			{"deflated.mat", "compressed MAT, 50 MB", false, 0, []string{"scipy.io.loadmat"}},
			{"brain.safetensors", "BF16 safetensors, 50 MB, as float32", false, 0, []string{"safetensors"}},
			{"tensor.pt", "PyTorch tensor, 100 MB", false, 0, []string{"torch.load"}},
		},
	} {
		areas[area] = func(b *bench) {
			for _, r := range readings {
				r.compare(b)
			}
		}
	}
}

func (r reading) compare(b *bench) {
	threads := runtime.GOMAXPROCS(0)
	rival[any](b, threads, "reading.write", r.file)
	path, ours, sum := filepath.Join(b.dir, r.file), math.Inf(1), 0.0
	for range 3 {
		debug.FreeOSMemory() // a new process would have to fault its pages in
		var seconds float64
		seconds, sum = r.load(path)
		ours = min(ours, seconds)
	}
	for i, name := range r.rivals {
		theirs := rival[struct{ Seconds, Sum float64 }](b, threads, "reading.read", r.file, name, 3)
		agree(r.file, sum, theirs.Sum, 1e-9)
		if i > 0 {
			r.target = 0
		}
		b.report("Read "+r.task, name, ours, theirs.Seconds, r.target)
	}
	check(os.RemoveAll(path))
}

// load returns the time until the members are ready and each of their pages has been touched, and the sum of their magnitudes.
func (r reading) load(path string) (seconds, sum float64) {
	ctx, s, start := context.Background(), store.NewTransient(""), time.Now()
	set := must(input.Load(ctx, s, []input.Source{{Path: path}}, input.Options{Activations: !r.graph}, input.Needs{}, func(string) {}))
	defer func() { check(set.Close()) }()
	for _, step := range []int{512, 1} {
		sum = 0
		for _, m := range set.Members {
			g := m.GetGraph()
			if a := cmp.Or(g.GetMatrix(), g.GetActivations().GetValues(), g.GetEdges().GetWeights()); a.GetType() == pb.ElementType_ELEMENT_TYPE_FLOAT32 {
				sum += sumMagnitudes(must(array.Get[float32](ctx, s, a)), step)
			} else {
				sum += sumMagnitudes(must(array.Get[float64](ctx, s, a)), step)
			}
		}
		seconds = cmp.Or(seconds, time.Since(start).Seconds())
	}
	return seconds, sum
}

func sumMagnitudes[T float32 | float64](values []T, step int) (sum float64) {
	for i := 0; i < len(values); i += step {
		sum += math.Abs(float64(values[i]))
	}
	return sum
}
