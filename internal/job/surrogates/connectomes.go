package surrogates

import (
	"context"
	"fmt"

	"google.golang.org/protobuf/proto"

	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/job/topology"
	"github.com/connectome/connectome/internal/report"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// Distance is the balanced topological distance from a circuit's functional connectome to a surrogate's.
type Distance struct {
	Subject
	Trained  bool    `json:"trained"`
	Distance float64 `json:"distance"`
	Births   float64 `json:"births"`
	Deaths   float64 `json:"deaths"`
	// Silent is the share of the surrogate's neurons that never vary, and CircuitSilent the circuit's. Each is a birth at 0.
	Silent        float64 `json:"silent"`
	CircuitSilent float64 `json:"circuit_silent"`
}

// Comparison is one circuit's connectome beside those of its surrogates.
type Comparison struct {
	Distances []Distance
	// quantiles has a chart of the births and one of the deaths.
	quantiles [2]report.Chart
}

// ProbeExamples returns how many of the last test examples give a connectome that many samples, if there are enough.
func ProbeExamples(samples, bins int64, sizes *pb.SplitSizes) int64 {
	return min((samples+bins-1)/bins, sizes.GetTest())
}

// Compare takes a circuit's activations on its last test examples, and its fits. It records each surrogate on the same
// examples, before and after training.
func Compare(ctx context.Context, r job.Runner, activations *pb.Array, fits []*Fit) (c Comparison, err error) {
	name, test := fits[0].Circuit, fits[0].Data.Test
	probe := last(test, activations.GetShape()[0]/int64(shapeOf(test).Bins))
	names := []string{"circuit"}
	var tasks []job.Task[*pb.ProbeTask]
	for _, f := range fits {
		untrained := proto.CloneOf(f.Trained)
		untrained.Weights = nil
		for i, network := range []*pb.Surrogate{f.Trained, untrained} {
			names = append(names, []string{"", "untrained "}[i]+f.Family.Name())
			c.Distances = append(c.Distances, Distance{Subject: f.Subject(), Trained: i == 0})
			memory := Memory(network, shapeOf(probe), probe.GetCount()) + 4*activations.GetShape()[0]*hiddenNeurons(network)
			tasks = append(tasks, job.Task[*pb.ProbeTask]{Name: f.Name(), Spec: &pb.ProbeTask{Surrogate: network, Pairs: probe}, Memory: memory})
		}
	}
	recorded, err := probing.Run(ctx, r, "probing", tasks)
	if err != nil {
		return c, err
	}
	var members []*pb.Member
	for i, values := range append([]*pb.Array{activations}, recorded...) {
		defer r.Release(values.GetBlob())
		graph := &pb.Graph{Nodes: values.GetShape()[1], Source: &pb.Graph_Activations{Activations: &pb.Activations{Values: values}}}
		members = append(members, &pb.Member{Name: fmt.Sprint(name, " ", names[i]), Graph: graph})
	}
	set, err := topology.Prepare(ctx, r, members, pb.Method_METHOD_BALANCED)
	if err != nil {
		return c, err
	}
	defer set.Release()
	distances, err := set.Distances(ctx, 2)
	if err != nil {
		return c, err
	}
	silent := func(i int) float64 {
		return float64(len(set.Notes(i).GetDead())) / float64(members[i].GetGraph().GetNodes())
	}
	for i := range c.Distances {
		d := &c.Distances[i]
		d.Distance, d.Births, d.Deaths = distances.Total[i+1], distances.Births[i+1], distances.Deaths[i+1]
		d.Silent, d.CircuitSilent = silent(i+1), silent(0)
	}
	c.quantiles, err = quantileCharts(ctx, set, name, names)
	return c, err
}

// quantileCharts draws the circuit in black, and each family in a colour of its own, dashed before training.
func quantileCharts(ctx context.Context, set *topology.Set, circuit string, names []string) (charts [2]report.Chart, err error) {
	for i, name := range names {
		parts, err := set.Summarize(ctx, i, 200, false)
		if err != nil {
			return charts, err
		}
		for k, part := range parts {
			series := report.Series{Name: name, Y: part.GetValues(), Colour: (i + 1) / 2}
			for _, rank := range part.GetRanks() {
				series.X = append(series.X, (float64(rank)+0.5)/float64(part.GetCount()))
			}
			if i == 0 {
				series.Colour = report.Black
			} else if i%2 == 0 {
				series.Style = report.Dashed
			}
			if k == 0 { // the deaths' chart has room for the legend
				series.Name = ""
			}
			charts[k] = report.Chart{
				Title: circuit + ": " + part.GetName(), Series: append(charts[k].Series, series), LegendLeft: true,
				X: report.Axis{Label: "quantile"}, Y: report.Axis{Label: "absolute correlation", Max: 1},
			}
		}
	}
	return charts, nil
}
