package circuits

import (
	"context"
	"slices"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/circuit"
	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/job/surrogates"
	"github.com/connectome/connectome/internal/seed"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

var spiking = job.DefineTask(1, func(ctx context.Context, blobs store.Store, t *pb.SpikesTask) (*pb.Array, error) {
	neurons, bins, sequences := int(t.GetNeurons()), int(t.GetBins()), surrogates.Total(t.GetSequences())
	rates := circuit.DrawRates(neurons, seed.Rand(t.GetSeed(), "rates"))
	return array.Put(ctx, blobs, circuit.SpikeCounts(rates, sequences*bins, seed.Rand(t.GetSeed(), "spikes")), sequences, bins, neurons)
})

func design(c *pb.CircuitSettings) circuit.Design {
	return circuit.Design{
		Properties: circuit.Properties{
			MixedTransfer: c.GetMixedTransfer(), SignedWeights: c.GetSignedWeights(), FeedForward: c.GetFeedForward(),
			Skip: c.GetSkip(), Feedback: c.GetFeedback(), Sparse: c.GetSparse(), Lateral: c.GetLateral(),
		},
		Inputs: int(c.GetInputs()), Width: int(c.GetWidth()), Layers: int(c.GetLayers()), Outputs: int(c.GetOutputs()),
		RecurrentGain: c.GetRecurrentGain(),
	}
}

// simulationMemory bounds the bytes of a run: the weights twice, one bin's activity, the pairs, and the probe.
func simulationMemory(s *pb.Simulation, probe int64) int64 {
	c, sequences, bins := s.GetCircuit(), int64(surrogates.Total(s.GetSequences())), s.GetInputs().GetShape()[1]
	neurons, channels := (c.GetLayers()+2)*c.GetWidth(), c.GetInputs()+c.GetOutputs()
	return 4 * (2*neurons*(2*c.GetWidth()+channels) + sequences*(neurons+4*bins*channels) + probe*bins*neurons)
}

// respond runs c, which is the simulation's circuit or a changed copy, on the simulation's inputs.
func respond(ctx context.Context, blobs store.Reader, s *pb.Simulation, c *circuit.Circuit, probe int) (e surrogates.Examples, hidden []float32, err error) {
	e.Shape = surrogates.Shape{Bins: int(s.GetInputs().GetShape()[1]), Inputs: c.Inputs, Outputs: c.Outputs}
	if e.X, err = array.Get[float32](ctx, blobs, s.GetInputs()); err != nil {
		return e, nil, err
	}
	response, err := c.Run(ctx, circuit.Stimulus{Counts: e.X, Bins: e.Bins, Training: int(s.GetSequences().GetTraining()), Probe: probe})
	e.Y = response.Outputs
	return e, response.Hidden, err
}

var simulating = job.DefineTask(1, func(ctx context.Context, blobs store.Store, t *pb.SimulateTask) (*pb.CircuitData, error) {
	s := t.GetSimulation()
	c := circuit.New(design(s.GetCircuit()), s.GetSeed())
	examples, hidden, err := respond(ctx, blobs, s, c, int(t.GetProbe()))
	if err != nil {
		return nil, err
	}
	data := &pb.CircuitData{}
	if data.Diagnostics, err = diagnose(ctx, blobs, examples.Slice(0, int(s.GetSequences().GetTraining()))); err != nil {
		return nil, err
	}
	random := seed.Rand(s.GetSeed(), "noise")
	for i := range examples.Y {
		examples.Y[i] += float32(t.GetNoise() * random.NormFloat64())
	}
	return data, finish(ctx, blobs, data, examples, hidden, c.Layers*c.Width)
})

func diagnose(ctx context.Context, blobs store.Putter, training surrogates.Examples) (*pb.Array, error) {
	values := slices.Concat(circuit.Entropies(training.Y, training.Outputs), circuit.PrincipalVariances(training.Y, training.Outputs))
	return array.Put(ctx, blobs, values, 2, training.Outputs)
}

// finish stores the pairs, and the activations of that many neurons if there are any.
func finish(ctx context.Context, blobs store.Putter, data *pb.CircuitData, e surrogates.Examples, activations []float32, neurons int) (err error) {
	if data.Inputs, data.Targets, err = e.Put(ctx, blobs); err == nil && len(activations) > 0 {
		data.Activations, err = array.Put(ctx, blobs, activations, len(activations)/neurons, neurons)
	}
	return err
}
