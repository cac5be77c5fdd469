package surrogates

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/report"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// Trial is a network's validation error over the search's repeats.
type Trial struct {
	Subject
	Width int64   `json:"width"`
	Depth int64   `json:"depth"`
	Mean  float64 `json:"validation_mse"`
	Std   float64 `json:"std"`
}

// searched returns the networks that the search tries: none, if there is no choice.
func (f Family) searched() []*pb.Surrogate {
	if grid := f.grid(); len(grid) > 1 {
		return grid
	}
	return nil
}

func searchAll(ctx context.Context, r job.Runner, fits []*Fit, search *pb.SurrogateSearch, seed uint64) error {
	var tasks []job.Task[*pb.FitTask]
	for _, f := range fits {
		training, schedule := First(f.Data.Training, search.GetExamples()), f.Family.Schedule(search.GetEpochs())
		for _, network := range f.Family.searched() {
			for repeat := range search.GetRepeats() {
				name := fmt.Sprintf("%s of width %d and depth %d, repeat %d", f.Name(), network.GetWidth(), network.GetDepth(), repeat+1)
				tasks = append(tasks, FitTask(name, &pb.FitTask{
					Surrogate: Untrained(network, seed, "search", repeat), Schedule: schedule, Training: training, Scored: f.Data.Validation,
				}))
			}
		}
	}
	results, err := Fitting.Run(ctx, r, "searching", tasks)
	if err != nil {
		return err
	}
	errors := make([]float64, search.GetRepeats())
	for _, f := range fits {
		for _, network := range f.Family.searched() {
			for repeat := range errors {
				errors[repeat], results = results[0].GetMse(), results[1:]
			}
			mean, std := report.MeanStd(errors)
			f.Search = append(f.Search, Trial{f.Subject(), network.GetWidth(), network.GetDepth(), mean, std})
		}
	}
	return nil
}

func (f *Fit) searchErrors() (errors []float64) {
	for _, t := range f.Search {
		errors = append(errors, t.Mean)
	}
	return errors
}

func (f *Fit) pick() *pb.Surrogate {
	if f.Search == nil {
		return f.Family.Largest()
	}
	return f.Family.grid()[floats.MinIdx(f.searchErrors())]
}
