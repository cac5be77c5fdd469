package client_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"google.golang.org/protobuf/proto"

	"github.com/connectome/connectome/client/local"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// runAndRead runs an experiment in a temporary folder, and parses its results.json.
func runAndRead(spec proto.Message, results any) error {
	dir, err := os.MkdirTemp("", "experiment")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // temporary
	if _, err := local.New(local.Options{}).RunExperiment(context.Background(), spec, dir); err != nil {
		return err
	}
	text, err := os.ReadFile(filepath.Join(dir, "results.json"))
	if err != nil {
		return err
	}
	return json.Unmarshal(text, results)
}

func ExampleClient_RunExperiment_circuits() {
	spec := &pb.CircuitsExperiment{
		Circuits:   map[string]*pb.CircuitSettings{"feedback": {Width: new(int64(32))}},
		Sequences:  &pb.SplitSizes{Training: new(int64(200)), Validation: new(int64(20)), Test: new(int64(50))},
		Surrogates: &pb.SurrogateFamilies{Lstm: &pb.SurrogateSettings{Width: []int64{32}, Depth: []int64{1}, Epochs: new(int64(10)), Batch: new(int64(5)), Rate: new(0.01)}},
		Studies:    []pb.CircuitStudy{pb.CircuitStudy_CIRCUIT_STUDY_SURROGATES},
	}
	var results struct {
		Surrogates []struct {
			Circuit, Family string
			Test            float64 `json:"test_mse"`
			Baseline        float64 `json:"baseline_mse"`
		}
	}
	if err := runAndRead(spec, &results); err != nil {
		log.Fatal(err)
	}
	for _, s := range results.Surrogates {
		fmt.Println(s.Circuit, s.Family, "beats the mean:", s.Test < 0.7*s.Baseline)
	}
	// Output: feedback lstm beats the mean: true
}

func ExampleClient_RunExperiment_placeCells() {
	spec := &pb.PlaceCellsExperiment{
		Arena:        &pb.ArenaSettings{Grid: new(int64(20))},
		Environments: []*pb.Environment{{Barriers: []*pb.Barrier{{From: []float64{1600, 0}, To: []float64{1600, 800}}}}},
		PlaceCells:   &pb.PlaceCellSettings{Count: new(int64(1))},
		Surrogate:    &pb.SurrogateSettings{Width: []int64{32}, Depth: []int64{1}, Epochs: new(int64(10))},
	}
	var results struct {
		Maps []struct {
			Environment int
			SSIM        float64
		}
	}
	if err := runAndRead(spec, &results); err != nil {
		log.Fatal(err)
	}
	for _, m := range results.Maps {
		fmt.Println("environment", m.Environment, "is similar:", m.SSIM > 0.6)
	}
	// Output:
	// environment 0 is similar: true
	// environment 1 is similar: true
}
