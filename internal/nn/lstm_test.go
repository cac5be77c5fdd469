package nn

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/connectome/connectome/internal/kernel"
)

func TestLSTMAndAdamMatchPyTorch(t *testing.T) {
	var want struct {
		Names                       []string
		Inputs, Targets, Start, End []float32
		Losses                      []float64
	}
	text, err := os.ReadFile("testdata/lstm.json")
	if err != nil || json.Unmarshal(text, &want) != nil {
		t.Fatal("no reference:", err)
	}
	for level := range kernel.Levels {
		n, err := Restore(Architecture{Input: Features(3), Steps: 6, Hidden: []int{5, 5}, LSTM: true, Outputs: 2}, want.Start)
		if err != nil {
			t.Fatal(err)
		}
		// Copies of the sequences leave the mean gradient as it is, and take several passes.
		samples := slices.Repeat([]int32{0, 1, 2, 3}, n.chunk/2+1)
		err = n.Train(t.Context(), Data{Values: want.Inputs, Targets: want.Targets, Samples: samples}, Training{
			Epochs: len(want.Losses), Batch: len(samples), Optimizer: Adam{Rate: 0.02},
			AfterEpoch: func(epoch int, loss float64) error {
				if math.Abs(loss-want.Losses[epoch-1]) > 1e-6 {
					return fmt.Errorf("step %d has the loss %v, want %v", epoch, loss, want.Losses[epoch-1])
				}
				return nil
			},
		})
		if err != nil {
			t.Fatal(level, err)
		}
		for i, got := range n.State() {
			if math.Abs(float64(got-want.End[i])) > 1e-5 {
				t.Fatalf("%v: parameter %d is %v, want %v", level, i, got, want.End[i])
			}
		}
		if !slices.EqualFunc(n.Tensors(), want.Names, func(t Tensor, name string) bool { return t.Name == name }) {
			t.Errorf("the tensors are not named %v", want.Names)
		}
	}
}

func TestLSTMGradientsMatchFiniteDifferences(t *testing.T) {
	for _, c := range []struct{ width, steps int }{{3, 1}, {4, 7}, {kernel.StripWidth + 3, 4}} {
		checkGradients(t, Architecture{Input: Features(2), Steps: c.steps, Hidden: []int{c.width, 5}, LSTM: true, Outputs: 2, Slope: 0.3}, true)
	}
}

func BenchmarkLSTM(b *testing.B) {
	for _, width := range []int{16, 64, 128, 256} {
		b.Run(fmt.Sprint(width), func(b *testing.B) {
			a := Architecture{Input: Features(16), Steps: 50, Hidden: []int{width, width}, LSTM: true, Outputs: 16}
			n, _ := New(a, 1)
			if err := n.Train(b.Context(), patternData(a, 200, true), Training{Epochs: b.N, Batch: 200, Optimizer: Adam{Rate: 1e-3}}); err != nil {
				b.Fatal(err)
			}
			b.ReportMetric(6*200*a.Cost(1).MultiplyAdds*float64(b.N)/b.Elapsed().Seconds()/1e9, "GFLOP/s")
		})
	}
}
