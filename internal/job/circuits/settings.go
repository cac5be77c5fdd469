package circuits

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/connectome/connectome/internal/circuit"
	"github.com/connectome/connectome/internal/job/settings"
	"github.com/connectome/connectome/internal/job/surrogates"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

var paperCircuits = []string{"feed-forward", "skip", "feedback", "complex"}

// recordedName is the circuit's name in the results for a recording.
const recordedName = "recorded"

// paperSpelling turns "Feed_Forward" into "feed-forward", and leaves a name of the user's own as it is.
func paperSpelling(name string) string {
	if plain := strings.ReplaceAll(strings.ToLower(name), "_", "-"); slices.Contains(paperCircuits, plain) {
		return plain
	}
	return name
}

func paperCircuit(name string) *pb.CircuitSettings {
	return &pb.CircuitSettings{
		MixedTransfer: new(true), SignedWeights: new(true), FeedForward: new(true), Sparse: new(true),
		Skip: new(name == "skip" || name == "complex"), Feedback: new(name == "feedback" || name == "complex"), Lateral: new(name == "complex"),
		Inputs: new(int64(16)), Width: new(int64(256)), Layers: new(int64(5)), Outputs: new(int64(16)), RecurrentGain: new(1.0),
	}
}

func sharedDefaults() *pb.CircuitsExperiment {
	return &pb.CircuitsExperiment{
		Seed: new(uint64(1)), Bins: new(int64(50)), Probe: new(int64(10_000)), Search: surrogates.DefaultSearch(),
		Studies: []pb.CircuitStudy{pb.CircuitStudy_CIRCUIT_STUDY_CONNECTOMES, pb.CircuitStudy_CIRCUIT_STUDY_SIZES},
		Sizes:   &pb.SizeStudy{Epochs: new(int64(1000))},
	}
}

func simulatedDefaults() *pb.CircuitsExperiment {
	d := sharedDefaults()
	d.Circuits = map[string]*pb.CircuitSettings{}
	for _, name := range paperCircuits {
		d.Circuits[name] = &pb.CircuitSettings{}
	}
	d.Sequences = &pb.SplitSizes{Training: new(int64(10_000)), Validation: new(int64(1000)), Test: new(int64(1000))}
	d.Noise = new(0.01)
	d.Studies = append(d.Studies, pb.CircuitStudy_CIRCUIT_STUDY_PLASTICITY, pb.CircuitStudy_CIRCUIT_STUDY_TRANSFER)
	logSigmas := []float64{-7, -6, -5, -4, -3, -2, -1, 0, 1, 2, 3, 4}
	d.Plasticity = &pb.PlasticityStudy{LogSigmas: logSigmas, Repeats: new(int64(30))}
	d.Transfer = &pb.TransferStudy{LogSigmas: logSigmas, Repeats: new(int64(30)), Epochs: new(int64(30))}
	return d
}

const (
	mostChannels = 4096
	mostCircuits = 100
	// mostPoints is how many sizes, or deviations, a study may list.
	mostPoints = 100
)

var limits = settings.Limits{
	"circuits.inputs": {1, mostChannels}, "circuits.outputs": {1, mostChannels},
	"circuits.width": {1, 4096}, "circuits.layers": {circuit.FewestLayers, 32}, "circuits.recurrent_gain": {0, 1e6},
	"bins": {1, 10_000}, "noise": {0, 100}, "probe": {2, surrogates.MostExamples}, "studies": {1, float64(len(pb.CircuitStudy_name) - 1)},
	"sequences.training": {2, surrogates.MostExamples}, "sequences.validation": {1, surrogates.MostExamples}, "sequences.test": {2, surrogates.MostExamples},
	"sizes.sequences": {1, surrogates.MostExamples}, "sizes.epochs": {1, surrogates.MostEpochs},
	"plasticity.log_sigmas": {-30, 10}, "plasticity.repeats": {1, surrogates.MostRepeats},
	"transfer.log_sigmas": {-30, 10}, "transfer.repeats": {1, surrogates.MostRepeats},
	"transfer.epochs": {1, surrogates.MostEpochs}, "transfer.sequences": {1, surrogates.MostExamples},
}

// An experiment is a spec that has been completed and checked.
type experiment struct {
	*pb.CircuitsExperiment
	// names has the paper's circuits first.
	names    []string
	families []surrogates.Family
}

func newExperiment(spec *pb.CircuitsExperiment) (*experiment, error) {
	if err := limits.Check(spec); err != nil {
		return nil, err
	}
	e := &experiment{}
	complete := e.completeSimulated
	if spec.GetRecorded() != nil {
		complete = e.completeRecorded
	}
	if err := complete(spec); err != nil {
		return nil, err
	}
	if err := e.completeFamilies(); err != nil {
		return nil, err
	}
	return e, e.completeStudies()
}

func (e *experiment) completeSimulated(spec *pb.CircuitsExperiment) error {
	e.CircuitsExperiment = settings.Complete(spec, simulatedDefaults())
	if len(e.Circuits) > mostCircuits {
		return fmt.Errorf("circuits lists %d, and the limit is %d", len(e.Circuits), mostCircuits)
	}
	listed := e.Circuits
	e.Circuits = map[string]*pb.CircuitSettings{}
	for _, key := range slices.Sorted(maps.Keys(listed)) {
		name, base := paperSpelling(key), paperSpelling(cmp.Or(listed[key].GetBase(), key))
		if !slices.Contains(paperCircuits, base) {
			return fmt.Errorf("circuits.%s: its name or its base must be one of %s", name, strings.Join(paperCircuits, ", "))
		} else if e.Circuits[name] != nil {
			return fmt.Errorf("circuits lists %s twice", name)
		}
		e.Circuits[name] = settings.Complete(listed[key], paperCircuit(base))
	}
	for _, name := range slices.Concat(paperCircuits, slices.Sorted(maps.Keys(e.Circuits))) {
		if e.Circuits[name] != nil && !slices.Contains(e.names, name) {
			e.names = append(e.names, name)
		}
	}
	return nil
}

func (e *experiment) completeRecorded(spec *pb.CircuitsExperiment) error {
	defaults := sharedDefaults()
	if len(spec.GetCircuits()) > 0 || spec.Noise != nil {
		return errors.New("recorded stands in for the simulated circuits, so leave out circuits and noise")
	}
	layout, err := layoutOf(spec.GetRecorded(), int(cmp.Or(spec.GetBins(), defaults.GetBins())))
	if err != nil {
		return err
	}
	if spec.Bins != nil && int(spec.GetBins()) != layout.Bins {
		return fmt.Errorf("bins is %d, but the recorded sequences have %d", spec.GetBins(), layout.Bins)
	}
	if layout.Inputs+layout.Outputs < surrogates.FewestNeurons {
		defaults.Studies = []pb.CircuitStudy{pb.CircuitStudy_CIRCUIT_STUDY_SIZES}
	}
	total, given := int64(layout.sequences), spec.GetSequences()
	validation, test := cmp.Or(given.GetValidation(), max(1, total/10)), cmp.Or(given.GetTest(), max(2, total/10))
	defaults.Bins, defaults.Sequences = new(int64(layout.Bins)), &pb.SplitSizes{Training: new(max(2, total-validation-test)), Validation: &validation, Test: &test}
	e.CircuitsExperiment, e.names = settings.Complete(spec, defaults), []string{recordedName}

	switch needed := surrogates.Total(e.Sequences); {
	case needed > layout.sequences:
		return fmt.Errorf("recorded: training, validation and test take %d sequences of %d bins, and there are %d; %s", needed, layout.Bins, total, timeFirst)
	case e.runs(pb.CircuitStudy_CIRCUIT_STUDY_PLASTICITY) || e.runs(pb.CircuitStudy_CIRCUIT_STUDY_TRANSFER) || e.Plasticity != nil || e.Transfer != nil:
		return errors.New("plasticity and transfer change a circuit's weights, and a recording has none, so leave out those studies and keys")
	case e.runs(pb.CircuitStudy_CIRCUIT_STUDY_CONNECTOMES) && layout.Inputs+layout.Outputs < surrogates.FewestNeurons:
		return fmt.Errorf("studies: a connectome needs %d recorded channels", surrogates.FewestNeurons)
	}
	return nil
}

func (e *experiment) completeFamilies() error {
	given := e.GetSurrogates()
	both := given.GetMlp() == nil && given.GetLstm() == nil
	e.Surrogates = &pb.SurrogateFamilies{}
	if both || given.GetMlp() != nil {
		e.Surrogates.Mlp = settings.Complete(given.GetMlp(), surrogates.Defaults(250))
		e.families = append(e.families, surrogates.Family{SurrogateSettings: e.Surrogates.Mlp})
	}
	if both || given.GetLstm() != nil {
		e.Surrogates.Lstm = settings.Complete(given.GetLstm(), surrogates.Defaults(1000))
		e.families = append(e.families, surrogates.Family{LSTM: true, SurrogateSettings: e.Surrogates.Lstm})
	}
	for _, f := range e.families {
		if err := f.Check("surrogates."+f.Name(), e.Search, e.runs(pb.CircuitStudy_CIRCUIT_STUDY_CONNECTOMES)); err != nil {
			return err
		}
	}
	return nil
}

func ascending[T cmp.Ordered](values []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(values)))
}

func (e *experiment) completeStudies() error {
	if len(e.Focus) == 0 {
		if e.Focus = e.names; slices.Contains(e.names, "complex") {
			e.Focus = []string{"complex"}
		}
	}
	for i, name := range e.Focus {
		if e.Focus[i] = paperSpelling(name); !slices.Contains(e.names, e.Focus[i]) {
			return fmt.Errorf("focus: %q is not one of %s", name, strings.Join(e.names, ", "))
		}
	}

	training := e.Sequences.GetTraining()
	if len(e.Sizes.Sequences) == 0 {
		e.Sizes.Sequences = slices.DeleteFunc([]int64{1, 5, 10, 50, 100, 200, 400, 800, 1600, 3200, 6400}, func(n int64) bool { return n > training })
	}
	e.Sizes.Sequences = ascending(e.Sizes.Sequences)
	if largest := slices.Max(e.Sizes.Sequences); largest > training && e.runs(pb.CircuitStudy_CIRCUIT_STUDY_SIZES) {
		return fmt.Errorf("sizes.sequences has %d, but there are only %d training sequences", largest, training)
	}
	if e.Recorded == nil {
		e.Plasticity.LogSigmas, e.Transfer.LogSigmas = ascending(e.Plasticity.LogSigmas), ascending(e.Transfer.LogSigmas)
		e.Transfer.Sequences = new(min(training, cmp.Or(e.Transfer.GetSequences(), training)))
	}
	if max(len(e.Sizes.Sequences), len(e.Plasticity.GetLogSigmas()), len(e.Transfer.GetLogSigmas())) > mostPoints {
		return fmt.Errorf("sizes.sequences and each log_sigmas may list at most %d values", mostPoints)
	}
	return nil
}

func (e *experiment) runs(study pb.CircuitStudy) bool { return slices.Contains(e.Studies, study) }

// probe returns how many of the last test sequences the connectomes are made on.
func (e *experiment) probe() int64 {
	if !e.runs(pb.CircuitStudy_CIRCUIT_STUDY_CONNECTOMES) {
		return 0
	}
	return surrogates.ProbeExamples(e.GetProbe(), e.GetBins(), e.Sequences)
}

func (e *experiment) shape(name string) surrogates.Shape {
	if c := e.Circuits[name]; c != nil {
		return surrogates.Shape{Bins: int(e.GetBins()), Inputs: int(c.GetInputs()), Outputs: int(c.GetOutputs())}
	}
	layout, _ := layoutOf(e.Recorded, int(e.GetBins())) // newExperiment has seen it succeed
	return layout.Shape
}
