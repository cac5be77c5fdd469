package baseline

import (
	"encoding/json"
	"os"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/arrayio"
	"github.com/connectome/connectome/internal/diagram"
	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/job/jobtest"
	"github.com/connectome/connectome/internal/job/local"
	"github.com/connectome/connectome/internal/store"
	"github.com/connectome/connectome/internal/word"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// gudhiValues is what testdata/reference.py found of some members.
type gudhiValues struct {
	// Summaries has the count of h1, the sums of its births, its deaths and their products, and the finite sum of h0.
	Summaries [][]float64
	Distances []struct {
		Method        string
		Order, Ground float64
		Values        []float64
	}
}

func readReference(t *testing.T) (reference struct {
	Activations  [][]float64
	Seeded, Real gudhiValues
}) {
	if err := json.Unmarshal(jobtest.Must(os.ReadFile("testdata/reference.json")), &reference); err != nil {
		t.Fatal(err)
	}
	return reference
}

func activations(t *testing.T, s store.Putter, values []float64, neurons int, transposed bool) *pb.Member {
	rows, columns := len(values)/neurons, neurons
	if transposed {
		rows, columns = columns, rows
	}
	source := &pb.Activations{Values: jobtest.Must(array.Put(t.Context(), s, values, rows, columns)), Transposed: transposed}
	return &pb.Member{Graph: &pb.Graph{Nodes: int64(neurons), Source: &pb.Graph_Activations{Activations: source}}}
}

func (want gudhiValues) check(t *testing.T, r job.Runner, members []*pb.Member) {
	d := jobtest.Must(NewDiagrams(t.Context(), r, members, 0))
	for m, summary := range want.Summaries {
		h0 := jobtest.Must(array.Get[float64](t.Context(), r, d.all[m].GetH0()))
		got := []float64{0, 0, 0, 0, floats.Sum(h0[:len(h0)-1])}
		for _, b := range diagram.FromRows(jobtest.Must(array.Get[float64](t.Context(), r, d.all[m].GetH1()))) {
			floats.Add(got, []float64{1, b.Birth, b.Death, b.Birth * b.Death, 0})
		}
		if !floats.EqualApprox(got, summary, 1e-9) {
			t.Errorf("member %d: got %v, want %v", m, got, summary)
		}
	}
	for _, c := range want.Distances {
		method := jobtest.Must(word.Parse[pb.Method](c.Method))
		s := jobtest.Must(d.Space(t.Context(), r, method, &pb.RipsOptions{Order: c.Order, GroundNorm: c.Ground}))
		var got []float64
		for i := range s.N {
			got = append(got, s.Costs[i*s.N+i+1:(i+1)*s.N]...)
		}
		if !floats.EqualApprox(got, c.Values, 1e-9) {
			t.Errorf("got %v, want %+v", got, c)
		}
	}
}

func TestAgreesWithGUDHI(t *testing.T) {
	r, reference := jobtest.Runner(t, local.Options{}), readReference(t)
	var members []*pb.Member
	for _, values := range reference.Activations {
		members = append(members, activations(t, r, values, len(values)/16, false))
	}
	reference.Seeded.check(t, r, members)
}

func TestAgreesWithGUDHIOnRealConnectomes(t *testing.T) {
	const data = "../../../../shared/data/"
	if _, err := os.Stat(data); err != nil {
		t.Skip("the real data is not here")
	}
	read := func(name string) []float64 {
		a, file, err := arrayio.OpenArray(data + name)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = file.Close() })
		return jobtest.Must(arrayio.Values[float64](a))
	}
	r, mnist := jobtest.Runner(t, local.Options{}), read("networks/mnist-mlp-bf16.safetensors:fc1_relu")
	readReference(t).Real.check(t, r, []*pb.Member{
		activations(t, r, read("brains/nitime-fmri.csv"), 31, false),
		activations(t, r, read("brains/neurolib-bold.mat:tc"), 94, true),
		activations(t, r, mnist, 500, false),
		activations(t, r, mnist[:500*500], 500, false),
	})
}
