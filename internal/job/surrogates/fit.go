package surrogates

import (
	"context"

	"github.com/connectome/connectome/internal/job"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// Fit is one family's surrogate of one circuit. The caller sets the first three fields, and [FitAll] the rest.
type Fit struct {
	Circuit string
	Family  Family
	Data    Splits

	// Search has a trial for each network of the grid, unless there is only one.
	Search []Trial
	// Trained is the pick, after the final fit.
	Trained *pb.Surrogate
	Score   Score
	// TrainingErrors and ValidationErrors have one value for each epoch of the final fit.
	TrainingErrors, ValidationErrors []float64
}

// Name tells the fit from the others.
func (f *Fit) Name() string { return f.Circuit + " " + f.Family.Name() }

// Subject starts each row of results.json.
type Subject struct {
	Circuit string `json:"circuit"`
	Family  string `json:"family"`
}

// Subject returns what f's results are about.
func (f *Fit) Subject() Subject { return Subject{f.Circuit, f.Family.Name()} }

// Score is the test error after the final fit. The baseline predicts the mean of the training targets.
type Score struct {
	Subject
	Width       int64   `json:"width"`
	Depth       int64   `json:"depth"`
	TestMSE     float64 `json:"test_mse"`
	BaselineMSE float64 `json:"baseline_mse"`
}

// FitAll picks each fit's width and depth by validation error, trains that network on all the training pairs, and tests it.
func FitAll(ctx context.Context, r job.Runner, fits []*Fit, search *pb.SurrogateSearch, seed uint64) error {
	if err := searchAll(ctx, r, fits, search, seed); err != nil {
		return err
	}
	var tasks []job.Task[*pb.FitTask]
	for _, f := range fits {
		f.Trained = Untrained(f.pick(), seed, "fit", f.Family.Name())
		tasks = append(tasks, FitTask(f.Name(), &pb.FitTask{
			Surrogate: f.Trained, Schedule: f.Family.Schedule(f.Family.GetEpochs()),
			Training: f.Data.Training, Watched: f.Data.Validation, Scored: f.Data.Test, KeepWeights: true,
		}))
	}
	results, err := Fitting.Run(ctx, r, "fitting", tasks)
	if err != nil {
		return err
	}
	for i, f := range fits {
		curves, err := Rows(ctx, r, results[i].GetCurves())
		if err != nil {
			return err
		}
		f.TrainingErrors, f.ValidationErrors, f.Trained.Weights = curves[0], curves[1], results[i].GetWeights()
		f.Score = Score{f.Subject(), f.Trained.GetWidth(), f.Trained.GetDepth(), results[i].GetMse(), results[i].GetBaselineMse()}
	}
	return nil
}
