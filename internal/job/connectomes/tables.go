package connectomes

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/connectome/connectome/internal/report"
	"github.com/connectome/connectome/internal/table"
	"github.com/connectome/connectome/internal/word"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// purityTable has a row for each group and a column for each method, with the paper's row under any that it has.
func (p *protocol) purityTable(title string, studies []*study) (*pb.Table, []report.Mark) {
	var groups []string
	byGroup := map[string][]finding{}
	for _, s := range studies {
		for _, f := range s.findings {
			groups, byGroup[f.Group] = append(groups, f.Group), append(byGroup[f.Group], f)
		}
	}
	t := table.New(title, "group", "source")
	for _, method := range p.spec.GetMethods() {
		t.Columns = append(t.Columns, word.Of(method))
	}
	var marks []report.Mark
	addRows := func(group string, ours, papers []string) {
		// Purities of one width compare as text, and so those that print alike tie.
		best, _, _ := strings.Cut(slices.Max(ours), " ")
		for m, cell := range ours {
			if strings.HasPrefix(cell, best) {
				marks = append(marks, report.Mark{Row: len(t.GetRows()), Column: 2 + m, Emphasis: report.Strong})
			}
		}
		t.Rows = append(t.Rows, &pb.Row{Cells: append([]string{group, "this run"}, ours...)})
		if slices.Max(papers) != "" {
			marks = append(marks, nextRow(t, report.Muted)...)
			t.Rows = append(t.Rows, &pb.Row{Cells: append([]string{group, "paper"}, papers...)})
		}
	}
	groups = distinct(groups)
	methods := len(p.spec.GetMethods())
	ourSums, paperSums, paperCounts := make([]float64, methods), make([]float64, methods), make([]int, methods)
	for _, group := range groups {
		ours, papers := make([]string, methods), make([]string, methods)
		for m, f := range byGroup[group] {
			ours[m], papers[m] = fmt.Sprintf("%.2f ± %.2f", f.Mean, f.Std), p.besidePaper(f)
			var mean float64
			n, _ := fmt.Sscan(papers[m], &mean)
			ourSums[m], paperSums[m], paperCounts[m] = ourSums[m]+f.Mean, paperSums[m]+mean, paperCounts[m]+n
		}
		addRows(group, ours, papers)
	}
	if len(studies) > 1 {
		ours, papers := make([]string, methods), make([]string, methods)
		for m := range methods {
			if ours[m] = fmt.Sprintf("%.3f", ourSums[m]/float64(len(groups))); paperCounts[m] == len(groups) {
				papers[m] = fmt.Sprintf("%.3f", paperSums[m]/float64(len(groups)))
			}
		}
		addRows("(mean)", ours, papers)
	}
	return t, marks
}

// nextRow marks the whole of the row that t is about to get.
func nextRow(t *pb.Table, emphasis report.Emphasis) (marks []report.Mark) {
	for column := range t.GetColumns() {
		marks = append(marks, report.Mark{Row: len(t.GetRows()), Column: column, Emphasis: emphasis})
	}
	return marks
}

var hyperparameterColumns = []string{"epochs", "slope", "batch", "rate", "momentum", "dropout", "lambda"}

func (h hyperparameters) cells() []any {
	plain := func(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }
	return []any{h.Epochs, plain(h.Slope), h.Batch, plain(h.Rate), plain(h.Momentum), plain(h.Dropout), plain(h.Lambda)}
}

func (p *protocol) networksTable() *pb.Table {
	t := table.New("Test accuracy and hyperparameters", append([]string{"strategy", "accuracy"}, hyperparameterColumns...)...)
	for _, s := range p.strategies {
		mean, std := stat.PopMeanStdDev(s.accuracies(s.epochs), nil)
		table.Add(t, append([]any{s.name, fmt.Sprintf("%.4f ± %.4f", mean, std)}, hyperparametersOf(s.chosen, s.epochs).cells()...)...)
	}
	return t
}

func (p *protocol) accuraciesTable() *pb.Table {
	t := table.New("", "strategy", "network", "accuracy")
	for _, s := range p.strategies {
		for _, n := range s.networks {
			table.Add(t, s.name, n.name, n.final().GetAccuracy())
		}
	}
	return t
}

func (p *protocol) searchTable() (*pb.Table, []report.Mark) {
	var marks []report.Mark
	title := fmt.Sprintf("Accuracy over %d stratified folds of the training set", len(p.data.folds))
	t := table.New(title, slices.Concat([]string{"strategy"}, hyperparameterColumns, []string{"accuracy", "choice"})...)
	for _, s := range p.strategies {
		for _, score := range s.scores {
			accuracy, choice := fmt.Sprintf("%.4f ± %.4f", score.mean, score.std), ""
			if score.diverged {
				accuracy = "diverged"
			} else if score.candidate == s.chosen && score.epochs == s.epochs {
				choice, marks = "chosen", append(marks, nextRow(t, report.Strong)...)
			}
			table.Add(t, slices.Concat([]any{s.name}, hyperparametersOf(score.candidate, score.epochs).cells(), []any{accuracy, choice})...)
		}
	}
	return t, marks
}

// overall returns the findings on all of a study's members, one for each method.
func (s *study) overall() []finding {
	return slices.DeleteFunc(slices.Clone(s.findings), func(f finding) bool { return f.Group != s.group })
}

func (p *protocol) clustersTable() *pb.Table {
	t := table.New("", "study", "group", "method", "connectome", "label", "cluster")
	for _, s := range p.studies {
		for _, f := range s.overall() {
			for i, m := range s.members {
				table.Add(t, f.Study, f.Group, f.Method, m.GetName(), s.names[s.labels[i]], f.clusters[i])
			}
		}
	}
	return t
}

// tidyTable has a row for each purity and each accuracy. The epoch is empty at the end of training.
func (p *protocol) tidyTable(found results) *pb.Table {
	t := table.New("", "measure", "study", "group", "method", "epoch", "mean", "std", "best")
	add := func(epoch any, purity []finding, epochsOf func(*strategy) int32) {
		for _, f := range purity {
			table.Add(t, "purity", f.Study, f.Group, f.Method, epoch, f.Mean, f.Std, f.Best)
		}
		for _, s := range p.strategies {
			mean, std := stat.PopMeanStdDev(s.accuracies(epochsOf(s)), nil)
			table.Add(t, "accuracy", "", s.name, "", epoch, mean, std, "")
		}
	}
	add("", found.Purity, func(s *strategy) int32 { return s.epochs })
	for _, at := range found.Snapshots {
		add(at.Epoch, at.Purity, func(*strategy) int32 { return at.Epoch })
	}
	return t
}
