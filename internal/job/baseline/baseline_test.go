package baseline

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"google.golang.org/protobuf/proto"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/clustering"
	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/job/jobtest"
	"github.com/connectome/connectome/internal/job/local"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

var methods = []pb.Method{pb.Method_METHOD_BD, pb.Method_METHOD_WD, pb.Method_METHOD_SWK, pb.Method_METHOD_HK, pb.Method_METHOD_PI}

func condensed(t *testing.T, s store.Putter, name string, nodes int, weights ...float64) *pb.Member {
	source := &pb.Graph_Condensed{Condensed: jobtest.Must(array.Put(t.Context(), s, weights))}
	return &pb.Member{Name: name, Graph: &pb.Graph{Nodes: int64(nodes), Source: source}}
}

// randomMembers returns graphs that depend on their numbers alone.
func randomMembers(t *testing.T, s store.Putter, first, count int) (members []*pb.Member) {
	for number := first; number < first+count; number++ {
		rng, nodes := rand.New(rand.NewPCG(1, uint64(number))), 12+number%5
		weights := make([]float64, nodes*(nodes-1)/2)
		for i := range weights {
			weights[i] = rng.Float64()
		}
		members = append(members, condensed(t, s, fmt.Sprint(number), nodes, weights...))
	}
	return members
}

func compare(t *testing.T, r job.Runner, members []*pb.Member, method pb.Method, o *pb.RipsOptions) (clustering.Space, error) {
	d, err := NewDiagrams(t.Context(), r, members, o.GetMetric())
	if err != nil {
		return clustering.Space{}, err
	}
	return d.Space(t.Context(), r, method, o)
}

func TestBlocksGiveEachPairItsOwnDistance(t *testing.T) {
	r := jobtest.Runner(t, local.Options{})
	members := randomMembers(t, r, 0, 50)
	members = append(members, members[3], condensed(t, r, "empty", 2, 0.5), condensed(t, r, "tied", 3, 0.5, 0.5, 0.5))
	d := jobtest.Must(NewDiagrams(t.Context(), r, members, 0))
	for _, method := range methods {
		s := jobtest.Must(d.Space(t.Context(), r, method, nil))
		if s.Distance(3, 50) != 0 || s.Distance(51, 52) != 0 || s.Distance(0, 51) == 0 || s.Euclidean != (method == pb.Method_METHOD_PI) {
			t.Errorf("%v: equal and empty diagrams are %v and %v apart", method, s.Distance(3, 50), s.Distance(51, 52))
		}
		for i := range s.N {
			for j := i % 7; j < s.N; j += 7 {
				pair := Diagrams{metric: d.metric, names: []string{d.names[i], d.names[j]}, all: []*pb.Diagram{d.all[i], d.all[j]}}
				if want := jobtest.Must(pair.Space(t.Context(), r, method, nil)).Distance(0, 1); s.Distance(i, j) != want {
					t.Fatalf("%v: %d and %d are %v apart, and %v when alone", method, i, j, s.Distance(i, j), want)
				}
			}
		}
	}
}

func TestMoreMembersReuseMostWork(t *testing.T) {
	stages := map[string]*pb.Progress{}
	r := jobtest.Runner(t, local.Options{Cache: t.TempDir(), Progress: func(p *pb.Progress) { stages[p.GetStage()] = p }})
	members := randomMembers(t, r, 0, 160)
	jobtest.Must(compare(t, r, members, pb.Method_METHOD_WD, nil))
	for round, at := range []int{160, 80, 0} {
		more := slices.Insert(slices.Clone(members), at, randomMembers(t, r, 1000*(round+1), 5)...)
		jobtest.Must(compare(t, r, more, pb.Method_METHOD_WD, &pb.RipsOptions{Order: 1, GroundNorm: 2}))
		if diagrams, blocks := stages["Rips diagrams"], stages["wd distances"]; diagrams.GetReused() != 160 || 2*blocks.GetReused() <= blocks.GetTotal() {
			t.Errorf("five members at %d: %v; %v", at, diagrams, blocks)
		}
	}
}

func TestMetrics(t *testing.T) {
	r := jobtest.Runner(t, local.Options{})
	for _, c := range []struct {
		metric       pb.RipsMetric
		side, across float64
		want         []float64
	}{
		{pb.RipsMetric_RIPS_METRIC_UNSPECIFIED, -0.75, 0, []float64{0.5, 1}},
		{pb.RipsMetric_RIPS_METRIC_DISTANCE, 3, 7, []float64{3, 7}},
		{pb.RipsMetric_RIPS_METRIC_SHORTEST_PATH, 4, 0, []float64{0.2, 0.4}},
	} {
		square := condensed(t, r, "square", 4, c.side, c.across, c.side, c.side, c.across, c.side)
		d := jobtest.Must(job.RunJob(t.Context(), r, &pb.RipsJob{Member: square, Metric: c.metric})).(*pb.Diagram)
		h0, h1 := jobtest.Must(array.Get[float64](t.Context(), r, d.GetH0())), jobtest.Must(array.Get[float64](t.Context(), r, d.GetH1()))
		if side := c.want[0]; !floats.Equal(h1, c.want) || !floats.Equal(h0, []float64{0, side, 0, side, 0, side, 0, math.Inf(1)}) {
			t.Errorf("%v: got %v and %v, want the loop %v", c.metric, h0, h1, c.want)
		}
	}
}

// Two halves that join each other before they join themselves close a loop with nearly every edge between them.
func TestLoopsBeyondTheEstimate(t *testing.T) {
	const half = 200
	rng := rand.New(rand.NewPCG(1, 1))
	var weights []float64
	for i := range 2 * half {
		for j := i + 1; j < 2*half; j++ {
			weights = append(weights, (float64((i+j)%2)+rng.Float64())/2)
		}
	}
	r := jobtest.Runner(t, local.Options{})
	member := condensed(t, r, "halves", 2*half, weights...)
	if d, err := NewDiagrams(t.Context(), r, []*pb.Member{member}, 0); err != nil || bars(d.all[0].GetH1()) != (half-1)*(half-1) {
		t.Errorf("got %v (%v), want %d loops", d.all, err, (half-1)*(half-1))
	}
	r = jobtest.Runner(t, local.Options{Memory: estimate(&pb.DiagramTask{Graph: member.GetGraph()})})
	_, err := NewDiagrams(t.Context(), r, []*pb.Member{condensed(t, r, "halves", 2*half, weights...)}, 0)
	if err == nil || !strings.Contains(err.Error(), "halves: its loops need more memory than the budget") {
		t.Errorf("within the estimate, got %v", err)
	}
}

func TestRefusals(t *testing.T) {
	r := jobtest.Runner(t, local.Options{Memory: 4 << 20})
	good, negative := condensed(t, r, "good", 3, 0.1, 0.2, 0.3), condensed(t, r, "bad", 3, 0.1, -0.2, 0.3)
	signed := proto.CloneOf(negative)
	signed.Graph.Weights = pb.Weights_WEIGHTS_SIGNED
	distances := &pb.RipsOptions{Metric: pb.RipsMetric_RIPS_METRIC_DISTANCE}
	sparse := &pb.Member{Name: "list", Graph: &pb.Graph{Nodes: 3, Source: &pb.Graph_Edges{Edges: &pb.EdgeList{
		Pairs: jobtest.Must(array.Put(t.Context(), r, []int32{0, 1}, 1, 2)), Weights: jobtest.Must(array.Put(t.Context(), r, []float64{1})),
	}}}}
	const bd, wd, hk = pb.Method_METHOD_BD, pb.Method_METHOD_WD, pb.Method_METHOD_HK
	for _, c := range []struct {
		member  *pb.Member
		method  pb.Method
		options *pb.RipsOptions
		want    string
	}{
		{condensed(t, r, "bad", 3, 0.1, 0.2, 1.5), wd, nil, "bad: row 2, column 3 is 1.5; Rips methods need weights in [0, 1]"},
		{signed, wd, nil, "bad: row 1, column 3 is -0.2; Rips methods take no negative"},
		{negative, wd, distances, "bad: row 1, column 3 is -0.2; Rips methods take no negative"},
		{sparse, wd, distances, "list: distances are needed for all 3 pairs of nodes, and the list has 1"},
		{activations(t, r, []float64{1, 2, 4, 3}, 2, false), wd, distances, "weights are not distances"},
		{condensed(t, r, "big", 600, make([]float64, 600*599/2)...), wd, nil, "big: needs "},
		{&pb.Member{Name: "huge", Graph: &pb.Graph{Nodes: 1 << 20}}, wd, nil, "huge: a Rips diagram takes at most 65536 nodes"},
		{&pb.Member{Name: "none"}, wd, nil, "none: the graph has no weights"},
		{condensed(t, r, "mm", 4, 30, 50, 30, 30, 50, 30), pb.Method_METHOD_PI, distances, "mm: a loop lives from 30 to 50"},
		{condensed(t, r, "long", 4, 1, 9, 1, 1, 9, 1), pb.Method_METHOD_PI, distances, "long: a loop lives from 1 to 9"},
		{good, pb.Method_METHOD_TOP, nil, "top is not a method on Rips diagrams"},
		{good, wd, &pb.RipsOptions{Order: 0.5}, "the order is 0.5"},
		{good, wd, &pb.RipsOptions{GroundNorm: math.NaN()}, "the ground norm is NaN"},
		{good, bd, &pb.RipsOptions{Order: 2}, "bd has no order"},
		{good, hk, &pb.RipsOptions{GroundNorm: 2}, "hk has no ground norm"},
		{good, hk, &pb.RipsOptions{Metric: 9}, "no Rips metric 9"},
	} {
		if _, err := compare(t, r, []*pb.Member{c.member}, c.method, c.options); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestGoldenDiagram(t *testing.T) {
	jobtest.Golden(t, "d5ed587f -> 75750dff", func(s store.Store) proto.Message {
		return &pb.DiagramTask{Graph: randomMembers(t, s, 0, 1)[0].GetGraph(), Metric: pb.RipsMetric_RIPS_METRIC_CORRELATION}
	})
}

func TestGoldenPairs(t *testing.T) {
	for i, want := range []string{
		"a6aeb84f -> dc6c998d", "d074c275 -> 1c91fad3", "ff54c44f -> af59f8ee", "4dd79aa5 -> a5773b84", "468d7f25 -> 9110e532",
	} {
		jobtest.Golden(t, want, func(s store.Store) proto.Message {
			spec := pairsSpec(methods[i], nil)
			for _, m := range randomMembers(t, s, 0, 4) {
				d := jobtest.Must(job.RunTask(t.Context(), s, &pb.DiagramTask{Graph: m.GetGraph()}))
				spec.Rows = append(spec.Rows, d.(*pb.Diagram).GetH1())
			}
			return spec
		})
	}
}
