package topology

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/homology"
	"github.com/connectome/connectome/internal/job/jobtest"
	"github.com/connectome/connectome/internal/kernel"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// A square is a symmetric matrix whose values float32 holds exactly.
type square struct {
	n      int
	values []float64
}

// draws are ways to draw the weight between i < j.
var draws = map[string]func(rng *rand.Rand, i, j int) float64{
	"normal": func(rng *rand.Rand, _, _ int) float64 { return rng.NormFloat64() },
	"ties":   func(rng *rand.Rand, _, _ int) float64 { return float64(rng.IntN(5) - 2) },
	"sorted": func(_ *rand.Rand, i, j int) float64 { return float64(i*1024 + j) },
	"skewed": func(rng *rand.Rand, _, _ int) float64 { return math.Exp(12 * rng.NormFloat64()) },
	"zero":   func(*rand.Rand, int, int) float64 { return 0 },
	"sparse": func(rng *rand.Rand, _, _ int) float64 { return rng.NormFloat64() * float64(rng.IntN(200)/199) },
	"repelled": func(rng *rand.Rand, i, j int) float64 {
		if i%3 == j%3 && rng.IntN(4) == 0 {
			return 0
		}
		return -rng.Float64()
	},
}

func drawSquare(rng *rand.Rand, n int, draw string) square {
	s := square{n, make([]float64, n*n)}
	for i := range n {
		for j := i + 1; j < n; j++ {
			w := float64(float32(draws[draw](rng, i, j)))
			s.values[i*n+j], s.values[j*n+i] = w, w
		}
	}
	return s
}

func (s square) edges() (edges []homology.Edge) {
	for i := range s.n {
		for j := i + 1; j < s.n; j++ {
			edges = append(edges, homology.Edge{Weight: s.values[i*s.n+j], I: int32(i), J: int32(j)})
		}
	}
	return edges
}

func (s square) mapped(rule func(float64) float64) square {
	s.values = slices.Clone(s.values)
	for i, w := range s.values {
		s.values[i] = rule(w)
	}
	return s
}

// decompose is Kruskal's algorithm at its plainest.
func (s square) decompose() (births, deaths []float64, pairs []int32) {
	edges, component := s.edges(), make([]int, s.n)
	for i := range component {
		component[i] = i
	}
	slices.SortStableFunc(edges, func(a, b homology.Edge) int { return cmp.Compare(b.Weight, a.Weight) })
	for _, e := range edges {
		from, to := component[e.I], component[e.J]
		if from == to {
			deaths = append(deaths, e.Weight)
			continue
		}
		births, pairs = append(births, e.Weight), append(pairs, e.J, e.I)
		for i := range component {
			if component[i] == from {
				component[i] = to
			}
		}
	}
	slices.Reverse(births)
	slices.Reverse(deaths)
	slices.Reverse(pairs)
	return births, deaths, pairs
}

func putAs[T kernel.Float](s store.Store, values []float64, shape ...int) *pb.Array {
	return jobtest.Must(array.Put(context.Background(), s, appendNarrowed[T](nil, values), shape...))
}

var forms = []string{"matrix", "lower", "condensed", "list"}

// graph stores the square in one of the forms, with signed weights.
func (s square) graph(blobs store.Store, form string, single bool) *pb.Graph {
	put := putAs[float64]
	if single {
		put = putAs[float32]
	}
	g := &pb.Graph{Nodes: int64(s.n), Weights: pb.Weights_WEIGHTS_SIGNED}
	switch form {
	case "condensed":
		g.Source = &pb.Graph_Condensed{Condensed: put(blobs, homology.Weights[float64](s.edges()))}
	case "list":
		edges := slices.DeleteFunc(s.edges(), func(e homology.Edge) bool { return e.Weight == 0 && e.J != 1 })
		slices.Reverse(edges)
		var pairs []int32
		for _, e := range edges {
			pairs = append(pairs, e.I, e.J)
		}
		g.Source = &pb.Graph_Edges{Edges: &pb.EdgeList{
			Pairs:   jobtest.Must(array.Put(context.Background(), blobs, pairs, len(edges), 2)),
			Weights: put(blobs, homology.Weights[float64](edges)),
		}}
	default:
		values := slices.Clone(s.values)
		for i := range s.n {
			if values[i*s.n+i] = math.NaN(); form == "lower" {
				clear(values[i*s.n+i : (i+1)*s.n])
			}
		}
		g.Source = &pb.Graph_Matrix{Matrix: put(blobs, values, s.n, s.n)}
	}
	return g
}

func activations(blobs store.Store, seed uint64, samples, neurons int) *pb.Graph {
	rng, values := rand.New(rand.NewPCG(seed, 0)), make([]float64, samples*neurons)
	for i := range values {
		if i%neurons%50 != 7 {
			values[i] = rng.NormFloat64()
		}
	}
	return &pb.Graph{Nodes: int64(neurons), Source: &pb.Graph_Activations{Activations: &pb.Activations{Values: putAs[float32](blobs, values, samples, neurons)}}}
}

func named(graphs ...*pb.Graph) (members []*pb.Member) {
	for i, g := range graphs {
		members = append(members, &pb.Member{Name: string(rune('a' + i)), Graph: g})
	}
	return members
}

func valuesOf(blobs store.Reader, series *pb.Series) (values []float64) {
	for _, chunk := range series.GetChunks() {
		if chunk.GetType() == pb.ElementType_ELEMENT_TYPE_FLOAT64 {
			values = append(values, jobtest.Must(array.Get[float64](context.Background(), blobs, chunk))...)
			continue
		}
		for _, v := range jobtest.Must(array.Get[float32](context.Background(), blobs, chunk)) {
			values = append(values, float64(v))
		}
	}
	return slices.Insert(values, int(series.GetZerosAt()), make([]float64, series.GetZeros())...)
}
