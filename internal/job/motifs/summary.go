package motifs

import (
	"cmp"
	"math"
	"slices"

	"github.com/connectome/connectome/internal/motif"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// A shape gathers its classes' scores under each null model.
type shape struct {
	*pb.MotifShape
	scores [2][]motif.Score
}

// summarise spells out the classes, scores them, and groups them by shape.
func (w *work) summarise(network *motif.Network, classes []motif.Class, ensembles []*motif.Ensemble, coloured bool) *pb.MotifCensus {
	census := &pb.MotifCensus{
		Size: w.GetSize(), Nodes: w.GetGraph().GetNodes(), Edges: int64(network.Edges), Undirected: w.GetGraph().GetUndirected(),
		Sample: w.sample, Coloured: coloured,
	}
	var shapes []*shape
	byPattern, met := map[motif.Pattern]*shape{}, float64(motif.Total(classes))
	for i, class := range classes {
		pattern := network.Pattern(class.Code)
		outline := pattern.Shape()
		s := byPattern[outline]
		if s == nil {
			s = &shape{MotifShape: &pb.MotifShape{Matrix: outline.String(), Id: outline.ID(), Name: outline.Name()}}
			byPattern[outline], shapes = s, append(shapes, s)
		}
		found := &pb.MotifClass{Matrix: pattern.String(), Id: s.GetId(), Name: s.GetName(), Count: class.Count, Concentration: float64(class.Count) / met}
		if w.keep != nil {
			found.Count = uint64(math.Round(float64(class.Count) / w.sample))
		}
		for null, into := range []**pb.MotifScore{&found.Fanmod, &found.Layered}[:len(ensembles)] {
			score := ensembles[null].Score(i, found.GetConcentration())
			s.scores[null] = append(s.scores[null], score)
			if *into = (&pb.MotifScore{Mean: score.Mean, Std: score.Std, P: score.P}); !math.IsNaN(score.Z) {
				(*into).Z = &score.Z
			}
		}
		s.Classes++
		s.Count += found.GetCount()
		census.Total += found.GetCount()
		census.Classes = append(census.Classes, found)
	}
	slices.SortFunc(census.Classes, func(a, b *pb.MotifClass) int {
		return cmp.Or(cmp.Compare(b.GetCount(), a.GetCount()), cmp.Compare(a.GetMatrix(), b.GetMatrix()))
	})
	slices.SortFunc(shapes, func(a, b *shape) int { return cmp.Compare(a.GetId(), b.GetId()) })

	var profiles [2][]*pb.MotifProfileScore
	var descriptions [2]*pb.MotifEnsemble
	for null := range profiles {
		profiles[null] = make([]*pb.MotifProfileScore, len(shapes))
		if null < len(ensembles) {
			profiles[null], descriptions[null] = profile(shapes, null, census.GetColoured()), describe(ensembles[null], w.sweeps)
		}
	}
	census.Fanmod, census.Layered = descriptions[0], descriptions[1]
	for i, s := range shapes {
		s.Fanmod, s.Layered = profiles[0][i], profiles[1][i]
		census.Shapes = append(census.Shapes, s.MotifShape)
	}
	return census
}

func profile(shapes []*shape, null int, coloured bool) []*pb.MotifProfileScore {
	scores := make([]*pb.MotifProfileScore, len(shapes))
	var length float64
	for i, s := range shapes {
		scores[i] = &pb.MotifProfileScore{Score: motif.ShapeScore(s.scores[null], coloured)}
		for _, class := range s.scores[null] {
			if class.P < motif.Significance {
				scores[i].Significant++
			}
		}
		length += scores[i].GetScore() * scores[i].GetScore()
	}
	for _, s := range scores {
		if length > 0 {
			s.Normalised = s.GetScore() / math.Sqrt(length)
		}
	}
	return scores
}
