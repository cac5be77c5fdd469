// Package bench runs the runtime experiment: the time of one distance between two modular graphs, as they grow.
// Its folder peers holds the program that times rivals.
package bench

import (
	"context"
	"fmt"
	"math"

	"github.com/connectome/connectome/internal/report"
	"github.com/connectome/connectome/internal/table"
	"github.com/connectome/connectome/internal/word"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// Point is one measurement.
type Point struct {
	Method string `json:"method"`
	// Workers is 0 for this process alone.
	Workers  int     `json:"workers"`
	Nodes    int64   `json:"nodes"`
	Edges    int64   `json:"edges"`
	Seconds  float64 `json:"seconds"`
	Distance float64 `json:"distance"`
}

// Curve names the series that the point belongs to.
func (p Point) Curve() string {
	switch p.Workers {
	case 0:
		return p.Method
	case 1:
		return p.Method + ", 1 worker"
	default:
		return fmt.Sprintf("%s, %d workers", p.Method, p.Workers)
	}
}

// Experiment gathers points.
type Experiment struct {
	Seed     uint64
	MaxNodes int64
	// Limit is the most seconds that one distance may take.
	Limit float64
	// Note hears of each point, and why each series ends.
	Note   func(string)
	Points []Point
}

// Sizes returns the numbers of nodes: 30, 60, 125, and doubling from there to most.
func Sizes(most int64) (sizes []int64) {
	for n := int64(30); n <= most; n *= 2 {
		if n == 120 {
			n = min(125, most)
		}
		sizes = append(sizes, n)
	}
	return sizes
}

// WorkerCounts returns 1 to most, or beyond 4 the powers of two and most.
func WorkerCounts(most int) (counts []int) {
	for n := 1; n <= most; n++ {
		if n <= 4 || n&(n-1) == 0 || n == most {
			counts = append(counts, n)
		}
	}
	return counts
}

// A Timer runs one job.
type Timer func(context.Context, *pb.RuntimeJob) (*pb.Runtime, error)

// Series adds one method's points in one place, until the next would pass the limit or does not fit.
func (e *Experiment) Series(ctx context.Context, method pb.Method, workers int, timer Timer) error {
	previous := math.Inf(1)
	for i, nodes := range Sizes(e.MaxNodes) {
		p := Point{Method: word.Of(method), Workers: workers, Nodes: nodes, Edges: nodes * (nodes - 1) / 2}
		result, err := fastest(ctx, timer, &pb.RuntimeJob{Nodes: nodes, Seed: e.Seed, Method: method, LimitSeconds: e.Limit})
		switch {
		case err != nil && (i == 0 || ctx.Err() != nil):
			return err
		case err != nil:
			e.Note(fmt.Sprintf("%s ends before %d nodes: %v", p.Curve(), nodes, err))
			return nil
		case !result.GetFinished():
			e.Note(fmt.Sprintf("%s ends before %d nodes, which take over %g s", p.Curve(), nodes, e.Limit))
			return nil
		}
		p.Seconds, p.Distance = result.GetSeconds(), result.GetDistance()
		for _, other := range e.Points {
			if other.Method == p.Method && other.Nodes == nodes && math.Abs(other.Distance-p.Distance) > 1e-9*p.Distance {
				return fmt.Errorf("at %d nodes, %s gives the distance %v, but %s gives %v", nodes, other.Curve(), other.Distance, p.Curve(), p.Distance)
			}
		}
		e.Points = append(e.Points, p)
		e.Note(fmt.Sprintf("%s: %d nodes in %.3g s", p.Curve(), nodes, p.Seconds))
		// Twice the nodes are four times the edges, and the Rips methods grow faster still.
		if p.Seconds > e.Limit/64 && p.Seconds*max(4, p.Seconds/previous) > e.Limit {
			return nil
		}
		previous = p.Seconds
	}
	return nil
}

// fastest repeats a quick job, since its time is noisy.
func fastest(ctx context.Context, timer Timer, spec *pb.RuntimeJob) (best *pb.Runtime, err error) {
	const maxRuns, enoughSeconds = 5, 0.5
	for run, total := 0, 0.0; run < maxRuns && total < enoughSeconds; run++ {
		result, err := timer(ctx, spec)
		if err != nil || !result.GetFinished() {
			return result, err
		}
		if total += result.GetSeconds(); best == nil || result.GetSeconds() < best.GetSeconds() {
			best = result
		}
	}
	return best, nil
}

// Table has a row for each point.
func (e *Experiment) Table() *pb.Table {
	t := table.New("", "method", "workers", "nodes", "edges", "seconds", "distance")
	for _, p := range e.Points {
		table.Add(t, p.Method, p.Workers, p.Nodes, p.Edges, fmt.Sprintf("%.4g", p.Seconds), p.Distance)
	}
	return t
}

// Figure plots time by edges on logarithmic axes: the methods side by side, and the workers side by side.
func (e *Experiment) Figure() report.Figure {
	chart := func(title string, wanted func(Point) bool) report.Chart {
		c := report.Chart{Title: title, X: report.Axis{Label: "edges", Log: true}, Y: report.Axis{Label: "seconds", Log: true}, LegendBottom: true}
		for _, p := range e.Points {
			if !wanted(p) {
				continue
			}
			if len(c.Series) == 0 || c.Series[len(c.Series)-1].Name != p.Curve() {
				c.Series = append(c.Series, report.Series{Name: p.Curve(), Style: report.LinePoints})
			}
			s := &c.Series[len(c.Series)-1]
			s.X, s.Y = append(s.X, float64(p.Edges)), append(s.Y, p.Seconds)
		}
		return c
	}
	charts := []report.Chart{chart("One distance, by method", func(p Point) bool { return p.Workers == 0 })}
	if last := len(e.Points) - 1; last >= 0 && e.Points[last].Workers > 0 {
		charts = append(charts, chart("By workers", func(p Point) bool { return p.Method == e.Points[last].Method }))
	}
	return report.Figure{Charts: charts}
}
