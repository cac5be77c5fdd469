package client_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/connectome/connectome/client"
	"github.com/connectome/connectome/client/local"
	"github.com/connectome/connectome/internal/arrayio"
	"github.com/connectome/connectome/internal/seed"
)

func saved[T float64 | int64](t *testing.T, source string) []T {
	t.Helper()
	a, f, err := arrayio.OpenArray(source)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = f.Close() }()
	values, err := arrayio.Values[T](a)
	if err != nil {
		t.Fatal(err)
	}
	return slices.Clone(values)
}

func TestManyAbsentPairsAreACount(t *testing.T) {
	const nodes = 100_000
	in := client.Graphs(client.EdgeList("sparse", []client.WeightedPair{{J: 1, Weight: 3}, {I: 1, J: 2, Weight: 2}, {J: 2, Weight: 1}}))
	in.Nodes = "100000"
	file := filepath.Join(t.TempDir(), "topology.npz")
	result, err := local.New(local.Options{}).Topology(t.Context(), in, client.TopologyOptions{Arrays: client.Arrays{File: file}})
	if err != nil {
		t.Fatal(err)
	}
	const zeros = (nodes-1)*(nodes-2)/2 - 1
	if d := result.Deaths; !slices.Equal(d.Values, []float64{1}) || d.Zeros != zeros || d.ZerosAt != 0 || len(result.Births.Values) != nodes-1 {
		t.Errorf("got the deaths %v and %d zeros", d.Values, d.Zeros)
	}
	if deaths, count := saved[float64](t, file+":deaths"), saved[int64](t, file+":deaths_zeros"); len(deaths) != 1 || count[0] != zeros {
		t.Errorf("the file has the deaths %v and %v zeros", deaths, count)
	}
}

func TestTilesJoinIntoOneConnectome(t *testing.T) {
	const samples, neurons = 20, 500
	values, rng := make([]float64, samples*neurons), seed.Rand(1)
	for i := range values {
		values[i] = rng.NormFloat64()
	}
	in, file := client.Activations(client.Values("x", values, samples, neurons)), filepath.Join(t.TempDir(), "connectome.npy")
	whole, err := local.New(local.Options{}).Correlate(t.Context(), in, client.Arrays{})
	if err != nil {
		t.Fatal(err)
	}
	tiled, err := local.New(local.Options{Memory: 4 << 20, Threads: 1}).Correlate(t.Context(), in, client.Arrays{File: file})
	if err != nil {
		t.Fatal(err)
	}
	if !mat.Equal(whole.Graphs[0], tiled.Graphs[0]) || !slices.Equal(saved[float64](t, file), whole.Graphs[0].RawSymmetric().Data) {
		t.Error("the connectome depends on the memory budget")
	}
}

func TestAResultBeyondMemoryIsRefused(t *testing.T) {
	const neurons = 4_000_000
	in := client.Activations(client.Values("x", make([]float32, 3*neurons), 3, neurons))
	if _, err := local.New(local.Options{}).Correlate(t.Context(), in, client.Arrays{}); err == nil || !strings.Contains(err.Error(), "116 TiB") {
		t.Errorf("got %v", err)
	}
}
