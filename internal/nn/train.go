package nn

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/connectome/connectome/internal/kernel"
	"github.com/connectome/connectome/internal/seed"
)

// ErrDiverged is wrapped by the error of a run whose loss or parameters stop being finite.
var ErrDiverged = errors.New("training diverged")

// Training describes a run. Its first epochs do not depend on how many follow.
type Training struct {
	Epochs int
	// Batch is the number of examples in a step. The last batch of an epoch may be smaller; with batch norm, a last
	// example that would be alone joins the batch before.
	Batch     int
	Optimizer Optimizer
	// Seed decides the shuffle of each epoch, and dropout.
	Seed uint64
	// AfterEpoch, if set, gets the number of epochs done and the mean loss of the last one's batches. It may evaluate
	// and save the network, which changes nothing in the run. Its error ends the run.
	AfterEpoch func(epochs int, loss float64) error
}

// Validate reports why the run cannot start.
func (t Training) Validate() error {
	switch {
	case t.Epochs < 0:
		return fmt.Errorf("the number of epochs cannot be %d", t.Epochs)
	case t.Batch < 1:
		return fmt.Errorf("a batch needs at least one example, not %d", t.Batch)
	case t.Optimizer == nil:
		return errors.New("training needs an optimizer")
	}
	return t.Optimizer.validate()
}

// A trainer is the state of one run.
type trainer struct {
	*Network
	Training
	data    *Data
	learned []*parameter
	pass    pass
	// descent is set if layers may apply the optimizer themselves.
	descent *kernel.Descent
	count   int
	// tails is scratch for the moments of what a layer has not updated.
	tails [][]float32
}

// Train fits the network, from its present parameters and with a fresh optimizer.
func (n *Network) Train(ctx context.Context, d Data, t Training) error {
	if err := t.Validate(); err != nil {
		return err
	}
	samples, err := n.samples(&d, true)
	if err != nil {
		return err
	}
	if n.architecture.BatchNorm && min(t.Batch, len(samples))*n.architecture.steps() < 2 {
		return errors.New("batch norm needs at least two examples in a batch")
	}
	r := n.startTraining(&d, t)
	defer r.release()
	shuffler := seed.Rand(t.Seed, "shuffle")
	for epoch := 1; epoch <= t.Epochs; epoch++ {
		shuffler.Shuffle(len(samples), func(i, j int) { samples[i], samples[j] = samples[j], samples[i] })
		var loss float64
		kernel.WithoutDenormals(func() { loss, err = r.epoch(ctx, samples) })
		if errors.Is(err, ErrDiverged) {
			return fmt.Errorf("%w in epoch %d: try a lower learning rate, and check that the data is finite and of moderate size", err, epoch)
		}
		if err == nil && t.AfterEpoch != nil {
			err = t.AfterEpoch(epoch, loss)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (n *Network) startTraining(d *Data, t Training) *trainer {
	r := &trainer{Network: n, Training: t, data: d, tails: make([][]float32, t.Optimizer.moments())}
	r.pass = n.newPass(seed.Rand(t.Seed, "dropout"))
	if sgd, ok := t.Optimizer.(SGD); ok {
		r.descent = new(sgd.descent())
	}
	for _, p := range n.parameters {
		if p.role == statisticRole {
			continue
		}
		r.learned = append(r.learned, p)
		p.gradient, p.moments = kernel.Aligned[float32](len(p.values)), make([][]float32, t.Optimizer.moments())
		for i := range p.moments {
			p.moments[i] = kernel.Aligned[float32](len(p.values))
		}
	}
	return r
}

// newPass returns a pass for training, or for evaluation if random is nil.
func (n *Network) newPass(random *rand.Rand) pass {
	return pass{steps: n.architecture.steps(), training: random != nil, random: random}
}

func (r *trainer) release() {
	for _, p := range r.learned {
		p.gradient, p.moments = nil, nil
	}
}

func (r *trainer) epoch(ctx context.Context, samples []int32) (loss float64, err error) {
	for rest := samples; len(rest) > 0; {
		size := min(r.Batch, len(rest))
		if r.architecture.BatchNorm && len(rest) == size+1 {
			size++
		}
		sum, err := r.addGradients(ctx, rest[:size])
		if err != nil {
			return 0, err
		}
		if loss += sum; !finite(loss) {
			return 0, ErrDiverged
		}
		r.update()
		rest = rest[size:]
	}
	for _, p := range r.parameters {
		if slices.ContainsFunc(p.values, func(v float32) bool { return !finite(float64(v)) }) {
			return 0, ErrDiverged
		}
	}
	return loss / float64(len(samples)*r.pass.steps), nil
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// addGradients takes a batch through the layers and back, and returns the sum of its losses.
func (r *trainer) addGradients(ctx context.Context, batch []int32) (loss float64, err error) {
	chunks := (len(batch) + r.chunk - 1) / r.chunk
	if r.architecture.BatchNorm {
		chunks = 1
	}
	r.pass.descent = nil
	if chunks == 1 {
		r.pass.descent = r.descent
	}
	for c := range chunks {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		samples := batch[c*len(batch)/chunks : (c+1)*len(batch)/chunks]
		r.pass.examples, r.pass.first, r.pass.last = len(samples), c == 0, c == chunks-1
		x := r.gather(r.data, samples)
		for _, l := range r.layers {
			x = l.forward(x, &r.pass)
		}
		loss += r.loss(x, r.data, samples, 1/float32(len(batch)*r.pass.steps))
		dy := r.dy
		for _, l := range slices.Backward(r.layers) {
			dy = l.backward(dy, &r.pass)
		}
	}
	return loss, nil
}

func (r *trainer) update() {
	r.count++
	for _, p := range r.learned {
		for i, moment := range p.moments {
			r.tails[i] = moment[p.updated:]
		}
		r.Optimizer.step(p.values[p.updated:], p.gradient[p.updated:], r.tails, r.count)
	}
}
