package main

import (
	"context"
	"fmt"
	"math"
	"path/filepath"
	"time"

	"github.com/connectome/connectome/internal/arrayio"
	"github.com/connectome/connectome/internal/nn"
	"github.com/connectome/connectome/internal/place"
	"github.com/connectome/connectome/internal/seed"
)

func init() {
	areas["circuits"] = func(b *bench) {
		compareLSTM(b, 64, 1.5)
		compareLSTM(b, 256, 1)
		compareBoundaryMap(b)
	}
}

// compareLSTM takes the same steps from the same weights on both sides, and times the fastest step.
func compareLSTM(b *bench, width int, target float64) {
	const sequences, bins, channels, steps = 200, 50, 16, 8
	random := seed.Rand(1)
	data := nn.Data{Values: make([]float32, sequences*bins*channels), Targets: make([]float32, sequences*bins*channels)}
	for i := range data.Values {
		data.Values[i] = float32(random.IntN(10))
		data.Targets[i] = data.Values[max(0, i-channels)]/4 - 1
	}
	network := must(nn.New(nn.Architecture{Input: nn.Features(channels), Steps: bins, Hidden: []int{width, width}, LSTM: true, Outputs: channels}, 1))
	check(arrayio.Save(filepath.Join(b.dir, "lstm.npz"), arrayio.Slice("state", network.State()),
		arrayio.Slice("inputs", data.Values, sequences, bins, channels), arrayio.Slice("targets", data.Targets, sequences, bins, channels)))

	ours, ourLoss, last := math.Inf(1), 0.0, time.Now()
	check(network.Train(context.Background(), data, nn.Training{
		Epochs: steps, Batch: sequences, Optimizer: nn.Adam{Rate: 1e-3},
		AfterEpoch: func(_ int, loss float64) error {
			ours, ourLoss, last = min(ours, time.Since(last).Seconds()), loss, time.Now()
			return nil
		},
	}))
	theirs := rival[struct{ Seconds, Loss float64 }](b, 1, "circuits.train_lstm", "lstm.npz", width, steps)
	agree("the last loss", ourLoss, theirs.Loss, 1e-4)
	b.report(fmt.Sprintf("LSTM of width %d, one step on 200 sequences of 50 bins, one core", width), "PyTorch", ours, theirs.Seconds, target)
}

func compareBoundaryMap(b *bench) {
	const side, count = 200, 100
	random := seed.Rand(1)
	cells := place.BoundaryCells{RadialWidth: 366, AngularWidth: 0.2, Rays: 360}
	for range count {
		cells.Tunings = append(cells.Tunings, place.Tuning{Distance: place.PaperSide * random.Float64(), Bearing: 2 * math.Pi * random.Float64()})
	}
	arena := place.NovelArenas(place.PaperSide, place.PaperSide)[9]
	var rates []float32
	ours := fastest(5, func() { rates = cells.Rates(arena, arena.Grid(side)) })
	check(arrayio.Save(filepath.Join(b.dir, "rates.npy"), arrayio.Slice("", rates, side*side, count)))
	theirs := rival[struct{ Seconds, Gap float64 }](b, 1, "circuits.map_boundary_cells", arena, cells, side, "rates.npy")
	agree("the largest gap between the maps, over their peak, plus 1", 1+theirs.Gap, 1, 1e-4)
	b.report("200 x 200 map of 100 boundary vector cells, one core", "NumPy", ours, theirs.Seconds, 5)
}
