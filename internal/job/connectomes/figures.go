package connectomes

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/report"
	"github.com/connectome/connectome/internal/store"
	"github.com/connectome/connectome/internal/word"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

const (
	// Past these sizes a picture says nothing more.
	mostPixels      = 400
	mostLabelsDrawn = 100
	mostLabelsNamed = 12
)

// meanConnectomes averages each label's connectomes, over blocks of neurons if there are many.
func meanConnectomes(ctx context.Context, blobs store.Reader, s *study) (report.Figure, error) {
	figure := report.Figure{Caption: "Each strategy's mean connectome, with the layers in order.", Columns: 4}
	nodes := int(s.members[0].GetGraph().GetNodes())
	side, highest := min(nodes, mostPixels), 0.0
	for label, name := range s.names {
		sums, counts := make([]float64, side*side), make([]float64, side*side)
		for _, item := range s.items(label) {
			if err := eachEdge(ctx, blobs, s.members[item].GetGraph(), func(i, j int, weight float32) {
				cell := i*side/nodes*side + j*side/nodes
				sums[cell], counts[cell] = sums[cell]+float64(weight), counts[cell]+1
			}); err != nil {
				return figure, err
			}
		}
		for cell := range sums {
			if i, j := cell/side, cell%side; i > j {
				sums[cell] = sums[j*side+i]
			} else {
				sums[cell] /= max(1, counts[cell])
			}
		}
		highest = max(highest, floats.Max(sums))
		hidden := report.Axis{Hidden: side < nodes}
		figure.Charts = append(figure.Charts, report.Chart{Title: name, X: hidden, Y: hidden, Heat: &report.Heat{Rows: side, Columns: side, Values: sums}})
	}
	for _, chart := range figure.Charts {
		chart.Heat.Max = highest
	}
	return figure, nil
}

// countsChart draws a square table with a row for each name. Each row adds up to total.
func countsChart(title string, columns report.Axis, names []string, counts []float64, total float64) report.Chart {
	heat := &report.Heat{Rows: len(names), Columns: len(names), Values: counts, Max: total, Counts: true, NoScale: true}
	chart := report.Chart{Title: title, X: report.Axis{Label: columns.Label}, Heat: heat}
	if len(names) <= mostLabelsNamed {
		chart.X, chart.Y.Names, heat.Numbers = columns, names, "%.0f"
	}
	return chart
}

// clusterFigure draws the confusion of labels and clusters for every method of one study, or for a few of several.
func clusterFigure(studies []*study, methods []pb.Method) report.Figure {
	figure := report.Figure{Caption: "Connectomes by label and cluster, in the trial with the least inertia.", Columns: 3, Height: 170}
	if len(studies) > 1 {
		best, _ := purest(studies, methods)
		methods = distinct([]pb.Method{best, methods[max(0, slices.Index(methods, pb.Method_METHOD_TOP))]})
		figure.Columns = 4
	}
	if len(studies[0].names) > 5 {
		figure.Height = 210
	}
	for _, method := range methods {
		for _, s := range studies {
			f := s.overall()[slices.IndexFunc(s.overall(), func(f finding) bool { return f.Method == word.Of(method) })]
			title := fmt.Sprintf("%s: purity %.2f", f.Method, f.Best)
			if s.kind == pb.Study_STUDY_CLASSES {
				title = s.group + ", " + title
			}
			total := float64(len(s.members) / len(s.names))
			figure.Charts = append(figure.Charts, countsChart(title, report.Axis{Label: "cluster", Hidden: true}, s.names, s.confusion(f.clusters), total))
		}
	}
	return figure
}

// purest returns the method with the best mean purity over the studies, and that purity.
func purest(studies []*study, methods []pb.Method) (pb.Method, float64) {
	sums := make([]float64, len(methods))
	for _, s := range studies {
		for m, f := range s.overall() {
			sums[m] += f.Mean
		}
	}
	return methods[floats.MaxIdx(sums)], floats.Max(sums) / float64(len(studies))
}

// confusion counts members by label and cluster. The clusters are in the order of their most common labels.
func (s *study) confusion(clusters []int) []float64 {
	k := len(s.names)
	byCluster := make([]float64, k*k)
	for i, cluster := range clusters {
		byCluster[cluster*k+s.labels[i]]++
	}
	columns := slices.Collect(slices.Chunk(byCluster, k))
	slices.SortStableFunc(columns, func(a, b []float64) int { return cmp.Compare(floats.MaxIdx(a), floats.MaxIdx(b)) })
	counts := make([]float64, k*k)
	for cell := range counts {
		counts[cell] = columns[cell%k][cell/k]
	}
	return counts
}

func (p *protocol) confusionFigure(ctx context.Context, blobs store.Reader) (report.Figure, error) {
	figure := report.Figure{Caption: "The networks' predictions on the test set, in percent of each true class.", Columns: 2, Height: 280}
	k := len(p.data.classes)
	for _, s := range p.strategies {
		counts := make([]float64, k*k)
		for _, n := range s.networks {
			predictions, err := array.Get[int32](ctx, blobs, n.final().GetPredictions())
			if err != nil {
				return figure, err
			}
			for i, predicted := range predictions {
				counts[int(p.data.testLabels[i])*k+int(predicted)]++
			}
		}
		for row := range slices.Chunk(counts, k) {
			floats.Scale(100/max(1, floats.Sum(row)), row)
		}
		figure.Charts = append(figure.Charts, countsChart(s.name, report.Axis{Label: "predicted class", Names: p.data.classes}, p.data.classes, counts, 100))
	}
	return figure, nil
}
