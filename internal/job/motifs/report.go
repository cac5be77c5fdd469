package motifs

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/connectome/connectome/internal/motif/files"
	"github.com/connectome/connectome/internal/report"
	"github.com/connectome/connectome/internal/store"
	"github.com/connectome/connectome/internal/table"
	"github.com/connectome/connectome/internal/word"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

func (e *experiment) report(ctx context.Context, blobs store.Putter) (*pb.ExperimentResult, error) {
	f, err := e.findings()
	if err != nil {
		return nil, err
	}
	r := report.New(ctx, blobs, "Network motifs before and after training")
	r.Text(fmt.Sprintf("Each of %d seeds draws new data and, for each initialisation, one network, of which a copy is trained on each data set. "+
		"Numbers and error bars are the mean ± the standard deviation over seeds.", f.Seeds))
	if f.Sample < 1 {
		r.Text(fmt.Sprintf("Counts and scores are estimates from a sample of %g of the subgraphs.", f.Sample))
	}
	r.Heading("Data")
	r.Figure("covariances", e.covariances())
	r.Heading("Learning")
	r.Headline("learning", f.learningTable())
	r.Figure("learning", e.learningCurves())
	r.Heading("Weights")
	r.Table("weights", f.weightTable())
	r.Figure("weights", e.weightDensities())

	for _, size := range e.GetSizes() {
		r.Heading(fmt.Sprintf("Motifs of %d nodes", size))
		if size == e.GetSizes()[0] {
			r.Text(e.aboutScores())
		}
		leading := f.leadingShapes(size)
		if len(leading) == 0 {
			r.Text("No graph has a connected subgraph of this size.")
			continue
		}
		r.Headline(fmt.Sprint("scores-", size), f.scoreTable(size, leading[:min(2, len(leading))]))
		profile, changes, err := e.profileFigures(f, size, leading)
		if err != nil {
			return nil, err
		}
		r.Figure(fmt.Sprint("profiles-", size), profile)
		r.Figure(fmt.Sprint("changes-", size), changes)
		r.Table(fmt.Sprint("censuses-", size), f.censusTable(size))
	}
	e.addGraphs(r)
	return r.Finish(e.MotifsExperiment, f, f.tidy())
}

func (e *experiment) aboutScores() string {
	score := "A shape's score is the largest Z among its colourings with p < 0.05, or 0. Being a maximum, it is above 0 by chance alone. "
	if e.GetCensus().GetUncoloured() {
		score = "A shape's score is its Z. "
	}
	return score + "FANMOD's null model swaps any two edges of one colour, and so makes networks without layers. " +
		"The layered one swaps only inside a weight matrix. The initial networks are random, so they show what each null model gives without learning."
}

// addGraphs adds the first seed's graphs as edge lists.
func (e *experiment) addGraphs(r *report.Report) {
	for i, trials := range e.trials {
		for snapshot, state := range e.states() {
			r.File(fmt.Sprintf("graphs/%s-%s.txt", word.Of(e.GetInits()[i]), state), func(w io.Writer) error {
				g, err := trials[0].snapshots.graph(snapshot, e.GetCensus())
				if err != nil {
					return err
				}
				return files.WriteEdges(w, g)
			})
		}
	}
}

func (f *findings) learningTable() *pb.Table {
	t := table.New("Accuracy, and how soon it is perfect", "init", "data", "test accuracy", "seeds that fit every training row", "epochs until then")
	for _, l := range f.Learning {
		epochs := ""
		if l.Epochs != nil {
			epochs = l.Epochs.format(1)
		}
		table.Add(t, l.Init, l.Data, l.TestAccuracy.format(3), l.Perfect, epochs)
	}
	return t
}

func (f *findings) weightTable() *pb.Table {
	t := table.New("Weights, and the seeds in which their mean moved (Welch's test, p < 0.05)", "init", "snapshot", "deviation", "edges", "moved: all weights", "moved: edges")
	for _, w := range f.Weights {
		table.Add(t, w.Init, w.Snapshot, w.Std.format(3), w.Edges.format(0), w.Shifted, w.EdgesShifted)
	}
	return t
}

func (f *findings) censusTable(size int32) *pb.Table {
	t := table.New("Censuses, and the share of classes with p < 0.05", "init", "snapshot", "subgraphs", "classes", nulls[0].title, nulls[1].title)
	for _, c := range f.Censuses {
		if c.Size == size {
			table.Add(t, c.Init, c.Snapshot, c.Subgraphs.format(0), c.Classes.format(0), c.Significant[nulls[0].name].format(3), c.Significant[nulls[1].name].format(3))
		}
	}
	return t
}

// mostDrawn is how many shapes fit under a chart of half the page's width.
const mostDrawn = 10

// leadingShapes returns one finding for each of the shapes that score highest under FANMOD's null model, the highest first.
func (f *findings) leadingShapes(size int32) (shapes []profileFinding) {
	sums := map[uint64]float64{}
	for _, p := range f.Profiles {
		if p.Size != size || p.Null != nulls[0].name {
			continue
		}
		if _, seen := sums[p.ID]; !seen {
			shapes = append(shapes, p)
		}
		sums[p.ID] += p.Score.Mean
	}
	slices.SortStableFunc(shapes, func(a, b profileFinding) int { return cmp.Compare(sums[b.ID], sums[a.ID]) })
	return shapes[:min(mostDrawn, len(shapes))]
}

func (f *findings) profile(at place, null string, shape profileFinding) profileFinding {
	return f.Profiles[slices.IndexFunc(f.Profiles, func(p profileFinding) bool {
		return p.ID == shape.ID && p.Size == shape.Size && p.place == at && p.Null == null
	})]
}

func (f *findings) scoreTable(size int32, shapes []profileFinding) *pb.Table {
	t := table.New(fmt.Sprintf("The leading shapes of %d nodes, under FANMOD's null and the layered one", size), "init", "snapshot")
	for _, s := range shapes {
		t.Columns = append(t.Columns, strings.TrimSpace(fmt.Sprint(s.ID, " ", s.Name)), "highest in", "layered")
	}
	for _, w := range f.Weights {
		row := []any{w.Init, w.Snapshot}
		for _, s := range shapes {
			fanmod := f.profile(w.place, nulls[0].name, s)
			row = append(row, fanmod.Score.format(1), fmt.Sprintf("%d/%d", fanmod.Highest, f.Seeds), f.profile(w.place, nulls[1].name, s).Score.format(1))
		}
		table.Add(t, row...)
	}
	return t
}

func (f *findings) tidy() *pb.Table {
	t := table.New("", "size", "init", "snapshot", "null", "id", "name", "mean", "std", "change_mean", "change_std", "highest")
	for _, p := range f.Profiles {
		table.Add(t, p.Size, p.Init, p.Snapshot, p.Null, p.ID, p.Name, p.Score.Mean, p.Score.Std, p.Change.Mean, p.Change.Std, p.Highest)
	}
	return t
}
