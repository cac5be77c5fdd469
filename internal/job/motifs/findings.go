package motifs

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/connectome/connectome/internal/motif"
	"github.com/connectome/connectome/internal/report"
	"github.com/connectome/connectome/internal/word"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// findings is results.json.
type findings struct {
	Seeds    int32             `json:"seeds"`
	Sample   float64           `json:"sample"`
	Learning []learningFinding `json:"learning"`
	Weights  []weightFinding   `json:"weights"`
	Censuses []censusFinding   `json:"censuses"`
	Profiles []profileFinding  `json:"profiles"`
}

// A spread sums up the seeds.
type spread struct {
	Mean float64 `json:"mean"`
	Std  float64 `json:"std"`
}

func spreadOf(values []float64) spread {
	mean, std := report.MeanStd(values)
	return spread{mean, std}
}

func (s spread) format(digits int) string {
	return fmt.Sprintf("%.*f ± %.*f", digits, s.Mean, digits, s.Std)
}

func over(trials []*trial, value func(*trial) float64) spread {
	values := make([]float64, len(trials))
	for i, t := range trials {
		values[i] = value(t)
	}
	return spreadOf(values)
}

type learningFinding struct {
	Init         string `json:"init"`
	Data         string `json:"data"`
	TestAccuracy spread `json:"test_accuracy"`
	// Perfect counts the seeds whose training accuracy reached 1, and Epochs is how many those took.
	Perfect int     `json:"perfect"`
	Epochs  *spread `json:"epochs_to_perfect"`
}

// A place is one snapshot of one scheme's networks.
type place struct {
	Init     string `json:"init"`
	Snapshot string `json:"snapshot"`
}

type weightFinding struct {
	place
	Std   spread `json:"std"`
	Edges spread `json:"edges"`
	// Shifted counts the seeds in which Welch's test tells the mean weight from the initial one, and EdgesShifted does
	// so for the weights that are edges.
	Shifted      int `json:"shifted"`
	EdgesShifted int `json:"edges_shifted"`
}

type censusFinding struct {
	place
	Size      int32  `json:"size"`
	Subgraphs spread `json:"subgraphs"`
	Classes   spread `json:"classes"`
	// Significant is, for each null model, the share of classes with p < 0.05.
	Significant map[string]spread `json:"significant"`
}

type profileFinding struct {
	place
	Size   int32  `json:"size"`
	Null   string `json:"null"`
	ID     uint64 `json:"id"`
	Name   string `json:"name"`
	Matrix string `json:"matrix"`
	Score  spread `json:"score"`
	// Change is the score less the same network's before training.
	Change     spread `json:"change"`
	Normalised spread `json:"normalised"`
	// Highest counts the seeds in which no shape scores higher.
	Highest int       `json:"highest"`
	Scores  []float64 `json:"scores"`
}

var nulls = []struct {
	name, title string
	of          func(*pb.MotifShape) *pb.MotifProfileScore
}{{"fanmod", "FANMOD's null", (*pb.MotifShape).GetFanmod}, {"layered", "layered null", (*pb.MotifShape).GetLayered}}

func (e *experiment) findings() (*findings, error) {
	f, states := &findings{Seeds: e.GetSeeds(), Sample: cmp.Or(e.GetCensus().GetSample(), 1)}, e.states()
	for i, trials := range e.trials {
		scheme := word.Of(e.GetInits()[i])
		for snapshot, state := range states {
			if snapshot > 0 {
				f.Learning = append(f.Learning, learning(scheme, state, trials, snapshot-1))
			}
			weights, err := e.weights(trials, snapshot)
			if err != nil {
				return nil, err
			}
			weights.place = place{scheme, state}
			f.Weights = append(f.Weights, weights)
		}
	}
	for s, size := range e.GetSizes() {
		initial := s * len(states)
		shapes := e.shapes(initial, initial+len(states))
		for i, trials := range e.trials {
			for snapshot, state := range states {
				at := place{word.Of(e.GetInits()[i]), state}
				f.Censuses = append(f.Censuses, censusTotals(at, size, trials, initial+snapshot))
				f.Profiles = append(f.Profiles, profiles(at, size, shapes, trials, initial, initial+snapshot)...)
			}
		}
	}
	return f, nil
}

func learning(scheme, data string, trials []*trial, set int) learningFinding {
	l := learningFinding{Init: scheme, Data: data, TestAccuracy: over(trials, func(t *trial) float64 {
		curve := t.accuracy[set*dataParts+testPart]
		return curve[len(curve)-1]
	})}
	var epochs []float64
	for _, t := range trials {
		if epoch := slices.Index(t.accuracy[set*dataParts+trainingPart], 1); epoch >= 0 {
			epochs = append(epochs, float64(epoch))
		}
	}
	if l.Perfect = len(epochs); l.Perfect > 0 {
		l.Epochs = new(spreadOf(epochs))
	}
	return l
}

func (s snapshots) weights(snapshot int) (all []float64) {
	for _, m := range s[snapshot] {
		all = append(all, m.Weights...)
	}
	return all
}

func (e *experiment) weights(trials []*trial, snapshot int) (weightFinding, error) {
	w := weightFinding{
		Std:   over(trials, func(t *trial) float64 { return stat.PopStdDev(t.snapshots.weights(snapshot), nil) }),
		Edges: over(trials, func(t *trial) float64 { return float64(t.censuses[snapshot].GetEdges()) }),
	}
	for _, t := range trials {
		var all, edges [2][]float64
		for i, snapshot := range []int{0, snapshot} {
			rules, err := t.snapshots.rules(snapshot, e.GetCensus())
			if err != nil {
				return w, err
			}
			all[i] = t.snapshots.weights(snapshot)
			for layer, m := range t.snapshots[snapshot] {
				edges[i] = append(edges[i], slices.DeleteFunc(slices.Clone(m.Weights), func(w float64) bool { return rules[layer](w) == 0 })...)
			}
		}
		if welch(all[0], all[1]) < motif.Significance {
			w.Shifted++
		}
		if welch(edges[0], edges[1]) < motif.Significance {
			w.EdgesShifted++
		}
	}
	return w, nil
}

// welch returns the two-sided p of Welch's t-test, or 1 if there is too little to test.
func welch(a, b []float64) float64 {
	m, n := float64(len(a)), float64(len(b))
	meanA, varianceA := stat.MeanVariance(a, nil)
	meanB, varianceB := stat.MeanVariance(b, nil)
	u, v := varianceA/m, varianceB/n
	if min(m, n) < 2 || !(u+v > 0) {
		return 1
	}
	t := distuv.StudentsT{Sigma: 1, Nu: (u + v) * (u + v) / (u*u/(m-1) + v*v/(n-1))}
	return 2 * t.Survival(math.Abs(meanA-meanB)/math.Sqrt(u+v))
}

// shapes returns, by ID, every shape that some trial has in the censuses [from, to).
func (e *experiment) shapes(from, to int) []*pb.MotifShape {
	found := map[uint64]*pb.MotifShape{}
	for _, t := range slices.Concat(e.trials...) {
		for _, census := range t.censuses[from:to] {
			for _, s := range census.GetShapes() {
				found[s.GetId()] = s
			}
		}
	}
	return slices.SortedFunc(maps.Values(found), func(a, b *pb.MotifShape) int { return cmp.Compare(a.GetId(), b.GetId()) })
}

func censusTotals(at place, size int32, trials []*trial, census int) censusFinding {
	sum := func(t *trial, count func(*pb.MotifShape) int64) (total float64) {
		for _, s := range t.censuses[census].GetShapes() {
			total += float64(count(s))
		}
		return total
	}
	c := censusFinding{
		place: at, Size: size, Significant: map[string]spread{},
		Subgraphs: over(trials, func(t *trial) float64 { return float64(t.censuses[census].GetTotal()) }),
		Classes:   over(trials, func(t *trial) float64 { return sum(t, (*pb.MotifShape).GetClasses) }),
	}
	for _, null := range nulls {
		c.Significant[null.name] = over(trials, func(t *trial) float64 {
			return sum(t, func(s *pb.MotifShape) int64 { return null.of(s).GetSignificant() }) / max(1, sum(t, (*pb.MotifShape).GetClasses))
		})
	}
	return c
}

// shapeIn returns nil, whose scores are 0, if the census lacks the shape.
func shapeIn(census *pb.MotifCensus, id uint64) *pb.MotifShape {
	i, found := slices.BinarySearchFunc(census.GetShapes(), id, func(s *pb.MotifShape, id uint64) int { return cmp.Compare(s.GetId(), id) })
	if !found {
		return nil
	}
	return census.GetShapes()[i]
}

func profiles(at place, size int32, shapes []*pb.MotifShape, trials []*trial, initial, census int) (all []profileFinding) {
	for _, null := range nulls {
		for _, s := range shapes {
			score := func(t *trial, census int) *pb.MotifProfileScore {
				return null.of(shapeIn(t.censuses[census], s.GetId()))
			}
			p := profileFinding{
				place: at, Size: size, Null: null.name, ID: s.GetId(), Name: s.GetName(), Matrix: s.GetMatrix(),
				Change:     over(trials, func(t *trial) float64 { return score(t, census).GetScore() - score(t, initial).GetScore() }),
				Normalised: over(trials, func(t *trial) float64 { return score(t, census).GetNormalised() }),
			}
			for _, t := range trials {
				own := score(t, census).GetScore()
				p.Scores = append(p.Scores, own)
				if own > 0 && !slices.ContainsFunc(t.censuses[census].GetShapes(), func(other *pb.MotifShape) bool { return null.of(other).GetScore() > own }) {
					p.Highest++
				}
			}
			p.Score = spreadOf(p.Scores)
			all = append(all, p)
		}
	}
	return all
}
