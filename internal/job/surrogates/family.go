package surrogates

import (
	"fmt"
	"slices"

	"github.com/connectome/connectome/internal/job/settings"
	"github.com/connectome/connectome/internal/seed"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// Family is a kind of network, with its complete settings.
type Family struct {
	LSTM bool
	*pb.SurrogateSettings
}

// Name is the family's word in files and results.
func (f Family) Name() string {
	if f.LSTM {
		return "lstm"
	}
	return "mlp"
}

// Defaults returns the paper's settings, with a final fit of so many epochs.
func Defaults(epochs int64) *pb.SurrogateSettings {
	return &pb.SurrogateSettings{
		Width: []int64{2, 4, 8, 16, 32, 64, 128, 256}, Depth: []int64{1, 2, 3, 4, 5, 6, 7, 8},
		Epochs: &epochs, Batch: new(int64(200)), Rate: new(1e-3),
	}
}

// DefaultSearch returns the paper's.
func DefaultSearch() *pb.SurrogateSearch {
	return &pb.SurrogateSearch{Examples: new(int64(1000)), Epochs: new(int64(50)), Repeats: new(int64(30))}
}

// Bounds that both experiments share.
const (
	MostEpochs   = 100_000
	MostExamples = 10_000_000
	MostRepeats  = 1000
	// FewestNeurons is what a connectome needs to have both births and deaths.
	FewestNeurons = 3

	mostSearchFits = 100_000
)

var (
	familyLimits = settings.Limits{"width": {1, 4096}, "depth": {0, 32}, "epochs": {1, MostEpochs}, "batch": {1, MostExamples}, "rate": {1e-9, 1}}
	searchLimits = settings.Limits{"examples": {1, MostExamples}, "epochs": {1, MostEpochs}, "repeats": {1, MostRepeats}}
)

// Check sorts the family's grid, and returns an error that starts with key if the family or its search is out of bounds.
// compared says that the pick will be given to [Compare].
func (f Family) Check(key string, search *pb.SurrogateSearch, compared bool) error {
	if err := searchLimits.Check(search); err != nil {
		return fmt.Errorf("search.%w", err)
	}
	if err := familyLimits.Check(f.SurrogateSettings); err != nil {
		return fmt.Errorf("%s.%w", key, err)
	}
	f.Width, f.Depth = slices.Compact(slices.Sorted(slices.Values(f.Width))), slices.Compact(slices.Sorted(slices.Values(f.Depth)))
	grid := f.grid()
	if fits := int64(len(grid)) * search.GetRepeats(); fits > mostSearchFits {
		return fmt.Errorf("%s: its search has %d fits, and the limit is %d", key, fits, mostSearchFits)
	}
	if neurons := hiddenNeurons(grid[0]); compared && neurons < FewestNeurons {
		return fmt.Errorf("%s: its smallest network has %d hidden neurons, and a connectome needs %d; raise the least width or depth", key, neurons, FewestNeurons)
	}
	return nil
}

// grid lists the networks by depth, then width.
func (f Family) grid() (networks []*pb.Surrogate) {
	for _, depth := range f.GetDepth() {
		for _, width := range f.GetWidth() {
			networks = append(networks, &pb.Surrogate{Lstm: f.LSTM, Width: width, Depth: depth})
		}
	}
	return networks
}

// Largest returns the costliest network that the search can pick.
func (f Family) Largest() *pb.Surrogate {
	return &pb.Surrogate{Lstm: f.LSTM, Width: slices.Max(f.GetWidth()), Depth: slices.Max(f.GetDepth())}
}

// Schedule returns the family's way to train for so many epochs.
func (f Family) Schedule(epochs int64) *pb.FitSchedule {
	return &pb.FitSchedule{Epochs: epochs, Batch: f.GetBatch(), Rate: f.GetRate()}
}

// Untrained returns a network of s's shape, with the initial weights of the random stream that labels name.
func Untrained(s *pb.Surrogate, base uint64, labels ...any) *pb.Surrogate {
	return &pb.Surrogate{Lstm: s.GetLstm(), Width: s.GetWidth(), Depth: s.GetDepth(), Seed: seed.Derive(base, labels...)}
}
