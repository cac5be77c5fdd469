package clustering

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/connectome/connectome/internal/seed"
)

func vectors(points [][]float64) Space {
	s := Space{N: len(points), Euclidean: true}
	for _, a := range points {
		for _, b := range points {
			difference := floats.SubTo(make([]float64, len(a)), a, b)
			s.Costs = append(s.Costs, floats.Dot(difference, difference))
		}
	}
	return s
}

func manhattan(points [][]float64) Space {
	var distances []float64
	for _, a := range points {
		for _, b := range points {
			distances = append(distances, floats.Distance(a, b, 1))
		}
	}
	return FromDistances(len(points), distances)
}

// lattice draws points from so few that many coincide and many distances tie.
func lattice(rng *rand.Rand, n int) [][]float64 {
	points := make([][]float64, n)
	for i := range points {
		points[i] = []float64{float64(rng.IntN(5)), float64(rng.IntN(4))}
	}
	return points
}

func TestAgreesWithScikitLearn(t *testing.T) {
	var want struct {
		Points, Axes [][]float64
		Labels       []int
		Trials       []struct {
			Start, Assignments    []int
			Inertia, Purity, Rand float64
			Silhouettes           []float64
		}
	}
	text, err := os.ReadFile("testdata/reference.json")
	if err == nil {
		err = json.Unmarshal(text, &want)
	}
	if err != nil || len(want.Trials) == 0 {
		t.Fatal(err)
	}
	s := vectors(want.Points)
	for _, trial := range want.Trials {
		got := s.Lloyd(trial.Start)
		if assignments, _ := Number(trial.Assignments); !slices.Equal(got.Assignments, assignments) {
			t.Fatalf("from %v: got %v, want %v", trial.Start, got.Assignments, assignments)
		}
		scores := []float64{got.Inertia, Purity(got.Assignments, want.Labels), AdjustedRand(got.Assignments, want.Labels)}
		if !floats.EqualApprox(scores, []float64{trial.Inertia, trial.Purity, trial.Rand}, 1e-12) {
			t.Errorf("from %v: inertia, purity and Rand index are %v, want %v %v %v", trial.Start, scores, trial.Inertia, trial.Purity, trial.Rand)
		}
		if !floats.EqualApprox(s.Silhouettes(got.Assignments), trial.Silhouettes, 1e-8) {
			t.Errorf("from %v: the silhouettes differ", trial.Start)
		}
	}
	x, y := s.Embed()
	for a, axis := range [][]float64{x, y} {
		floats.Scale(math.Copysign(1, floats.Dot(axis, want.Axes[a])), axis)
		if !floats.EqualApprox(axis, want.Axes[a], 1e-8) {
			t.Errorf("axis %d is not the principal component", a)
		}
	}
}

func TestLloydEndsWithEveryItemAtItsNearestCentroid(t *testing.T) {
	for round := range 300 {
		rng := seed.Rand(1, round)
		points, k := lattice(rng, 30), 1+rng.IntN(9)
		trial, err := vectors(points).Cluster(k, rng)
		if err != nil {
			t.Fatal(err)
		}
		if numbered, count := Number(trial.Assignments); count != k || !slices.Equal(numbered, trial.Assignments) {
			t.Fatalf("round %d: %v is not %d clusters in order", round, trial.Assignments, k)
		}
		var inertia float64
		costs := make([][]float64, len(points))
		for _, members := range Members(trial.Assignments) {
			centroid := make([]float64, 2)
			for _, i := range members {
				floats.AddScaled(centroid, 1/float64(len(members)), points[i])
			}
			for i, point := range points {
				d := floats.Distance(point, centroid, 2)
				costs[i] = append(costs[i], d*d)
			}
		}
		for _, toCentroids := range costs {
			inertia += floats.Min(toCentroids)
		}
		if math.Abs(inertia-trial.Inertia) > 1e-9 {
			t.Fatalf("round %d: inertia %v, but %v to the nearest centroids", round, trial.Inertia, inertia)
		}
	}
}

func TestPAMMatchesTryingEverySwap(t *testing.T) {
	for round := range 60 {
		rng := seed.Rand(2, round)
		points := lattice(rng, 25)
		for _, point := range points {
			point[0] += rng.Float64()
			point[1] += rng.Float64()
		}
		s := manhattan(points)
		total := func(medoids []int) (sum float64) {
			for i := range s.N {
				nearest := math.Inf(1)
				for _, m := range medoids {
					nearest = min(nearest, s.Distance(i, m))
				}
				sum += nearest
			}
			return sum
		}
		medoids := rng.Perm(s.N)[:1+rng.IntN(5)]
		got := s.PAM(medoids)
		for from := []int(nil); !slices.Equal(from, medoids); {
			from = medoids
			for candidate := range s.N {
				for c := range from {
					swapped := slices.Clone(from)
					if swapped[c] = candidate; total(swapped) < total(medoids)-1e-9 {
						medoids = swapped
					}
				}
			}
		}
		if math.Abs(got.Inertia-total(medoids)) > 1e-9 {
			t.Errorf("round %d: cost %v, want %v", round, got.Inertia, total(medoids))
		}
	}
}

func TestReseedTakesTheFarthestItemThatIsNotAlone(t *testing.T) {
	assignments := []int{0, 0, 0, 3}
	Reseed(assignments, []float64{1, 3, 2, 9}, 4)
	if want := []int{0, 1, 2, 3}; !slices.Equal(assignments, want) {
		t.Errorf("got %v, want %v", assignments, want)
	}
}

func TestDuplicatesCountOnce(t *testing.T) {
	points := [][]float64{{0.1, 7}, {3, 1}, {0.1, 7}, {3, 1}, {5, 5}}
	for _, s := range []Space{vectors(points), manhattan(points)} {
		trial, err := s.Cluster(3, seed.Rand(1))
		if err != nil || trial.Inertia != 0 || !slices.Equal(trial.Assignments, []int{0, 1, 0, 1, 2}) {
			t.Errorf("got %v, %v", trial, err)
		}
		if _, err := s.Cluster(4, seed.Rand(1)); err == nil || !strings.Contains(err.Error(), "only 3 are distinct") {
			t.Errorf("4 clusters: %v", err)
		}
	}
}

func TestEmbeddingKeepsAPlaneFigure(t *testing.T) {
	square := [][]float64{{0, 0}, {0, 1}, {1, 0}, {1, 1}}
	for _, points := range [][][]float64{square[:1], square[:2], square, slices.Repeat(square, 40), {{1, 1}, {1, 1}}} {
		s := vectors(points)
		x, y := s.Embed()
		for i := range points {
			for j := range i {
				if d := math.Hypot(x[i]-x[j], y[i]-y[j]); !(math.Abs(d-s.Distance(i, j)) < 1e-9) {
					t.Fatalf("%d points: %d and %d are %v apart, want %v", len(points), i, j, d, s.Distance(i, j))
				}
			}
		}
	}
}
