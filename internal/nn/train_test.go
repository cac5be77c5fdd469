package nn

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/connectome/connectome/internal/kernel"
)

var (
	everything = Architecture{Input: Features(90), Hidden: []int{140, 21}, Outputs: 3, Slope: 0.01, BatchNorm: true, Dropout: 0.2}
	usualRun   = Training{Epochs: 3, Batch: 50, Optimizer: SGD{0.01, 0.9, 0.001}, Seed: 4}
)

func trained(t *testing.T, a Architecture, d Data, run Training) *Network {
	t.Helper()
	n := must(New(a, 1))
	if err := n.Train(t.Context(), d, run); err != nil {
		t.Fatal(err)
	}
	return n
}

func TestVectorLevelsTrainTheSameBits(t *testing.T) {
	convolutional := everything
	convolutional.Input, convolutional.Blocks = Shape{2, 6, 9}, [][]int{{9, 19}, {4}}
	for _, a := range []Architecture{everything, convolutional} {
		states := map[kernel.Level][]float32{}
		for level := range kernel.Levels {
			states[level] = trained(t, a, patternData(a, 101, false), usualRun).State()
		}
		if wide, ok := states[kernel.AVX512]; ok && !slices.Equal(wide, states[kernel.AVX2]) {
			t.Errorf("AVX2 and AVX-512 differ on %s", a.Torch())
		}
	}
}

func TestChunksChangeOnlyRounding(t *testing.T) {
	a := Architecture{Input: Shape{2, 8, 8}, Blocks: [][]int{{4, 6}}, Hidden: []int{7}, Outputs: 3, Slope: 0.1}
	d, chunked := patternData(a, 70, false), must(New(a, 1))
	chunked.chunk = 7
	if err := chunked.Train(t.Context(), d, usualRun); err != nil {
		t.Fatal(err)
	}
	whole := trained(t, a, d, usualRun)
	checkClose(t, "the outputs", widened(must(chunked.Outputs(t.Context(), d))), widened(must(whole.Outputs(t.Context(), d))), 1e-5)
}

func TestLongRunPassesThroughShortOne(t *testing.T) {
	d, n := patternData(everything, 120, false), must(New(everything, 1))
	var midway []float32
	long := usualRun
	long.Epochs = 5
	long.AfterEpoch = func(epochs int, _ float64) error {
		if epochs == usualRun.Epochs {
			midway = n.State()
		}
		_, err := n.Evaluate(t.Context(), d)
		return err
	}
	if err := n.Train(t.Context(), d, long); err != nil {
		t.Fatal(err)
	}
	short := trained(t, everything, d, usualRun)
	if !slices.Equal(midway, short.State()) || slices.Equal(midway, n.State()) {
		t.Error("the third of five epochs is not the last of three")
	}
	if !slices.Equal(must(must(Restore(everything, midway)).Outputs(t.Context(), d)), must(short.Outputs(t.Context(), d))) {
		t.Error("the restored network has other outputs")
	}
	other := usualRun
	other.Seed++
	if slices.Equal(midway, trained(t, everything, d, other).State()) {
		t.Error("the seed changes nothing")
	}
}

func TestSamplesOfPixelsEqualACopyAsValues(t *testing.T) {
	picked := patternData(everything, 200, false)
	var copied Data
	for s := 199; s >= 0; s -= 3 {
		picked.Samples, copied.Labels = append(picked.Samples, int32(s)), append(copied.Labels, picked.Labels[s])
		for _, pixel := range picked.Pixels[s*90:][:90] {
			copied.Values = append(copied.Values, float32(pixel)/255)
		}
	}
	order := slices.Clone(picked.Samples)
	if !slices.Equal(trained(t, everything, picked, usualRun).State(), trained(t, everything, copied, usualRun).State()) {
		t.Error("the networks differ")
	}
	if !slices.Equal(order, picked.Samples) {
		t.Error("training shuffled the caller's samples")
	}
}

func TestLearnsExclusiveOr(t *testing.T) {
	d := Data{Values: []float32{-1, -1, -1, 1, 1, -1, 1, 1}, Labels: []int32{0, 1, 1, 0}}
	n := trained(t, Architecture{Input: Features(2), Hidden: []int{16}, Outputs: 2}, d, Training{Epochs: 100, Batch: 3, Optimizer: SGD{Rate: 0.1}})
	d.Labels, d.Samples = []int32{0, 1, 1, 1}, []int32{3, 1, 0, 2}
	if score := must(n.Evaluate(t.Context(), d)); score.Accuracy != 0.75 || !slices.Equal(score.Predictions, []int32{0, 1, 0, 1}) {
		t.Errorf("got %+v", score)
	}
}

func TestSequencesKeepTheirOrder(t *testing.T) {
	rows := Architecture{Input: Features(5), Hidden: []int{8}, Outputs: 2}
	sequences := rows
	sequences.Steps = 70
	d, a, b := patternData(sequences, 20, true), must(New(rows, 1)), must(New(sequences, 1))
	if !slices.Equal(must(a.Outputs(t.Context(), d)), must(b.Outputs(t.Context(), d))) {
		t.Error("the outputs differ")
	}
	if !slices.Equal(must(a.Activations(t.Context(), d, false)).Values, must(b.Activations(t.Context(), d, false)).Values) {
		t.Error("the activations differ")
	}
}

func TestNesterovFollowsKeras(t *testing.T) {
	// With an input and a target of zero, the bias b has the gradient 2b.
	a, d := Architecture{Input: Features(1), Outputs: 1}, Data{Values: []float32{0}, Targets: []float32{0}}
	b, v := float64(must(New(a, 1)).State()[1]), 0.0
	for step := range 5 {
		move := 0.1 / (1 + 0.5*float64(step)) * 2 * b
		v = 0.6*v - move
		b += 0.6*v - move
	}
	got := trained(t, a, d, Training{Epochs: 5, Batch: 1, Optimizer: Nesterov{0.1, 0.6, 0.5}}).State()[1]
	checkClose(t, "the bias", []float64{float64(got)}, []float64{b}, 1e-6)
}

func widened(values []float32) (wide []float64) {
	for _, v := range values {
		wide = append(wide, float64(v))
	}
	return wide
}

func TestInitialisations(t *testing.T) {
	a := Architecture{Input: Features(50), Hidden: []int{400}, Outputs: 30}
	glorot := math.Sqrt(2.0 / 450)
	for scheme, want := range map[Init]struct{ weights, bound, biases float64 }{
		Uniform:    {1 / math.Sqrt(150), 1 / math.Sqrt(50), 1 / math.Sqrt(150)},
		Normal:     {0.1, 1, 0.1},
		Orthogonal: {0.05, 1, 0.1},
		Glorot:     {glorot, 2 * glorot / cutDeviation, 0.1},
	} {
		a.Init = scheme
		tensors := must(New(a, 3)).Tensors()
		weights := widened(tensors[0].Values)
		checkClose(t, "the weights' moments", []float64{stat.Mean(weights, nil), stat.StdDev(weights, nil)}, []float64{0, want.weights}, 0.02)
		checkClose(t, "the biases' deviation", []float64{stat.StdDev(widened(tensors[1].Values), nil)}, []float64{want.biases}, 0.1)
		if max(slices.Max(weights), -slices.Min(weights)) > want.bound {
			t.Errorf("scheme %d passes its bound", scheme)
		}
		if scheme != Orthogonal {
			continue
		}
		for _, tall := range []mat.Matrix{mat.NewDense(400, 50, weights), mat.NewDense(30, 400, widened(tensors[2].Values)).T()} {
			if values := singularValues(tall); math.Abs(values[0]-1) > 1e-6 || math.Abs(values[len(values)-1]-1) > 1e-6 {
				t.Errorf("singular values %v", values)
			}
		}
	}
}

func singularValues(m mat.Matrix) []float64 {
	var svd mat.SVD
	svd.Factorize(m, mat.SVDNone)
	return svd.Values(nil)
}

func TestDivergenceAndCancellation(t *testing.T) {
	a := Architecture{Input: Features(90), Hidden: []int{128, 8}, Outputs: 3, Slope: 0.1}
	d, wild := patternData(a, 200, false), usualRun
	wild.Optimizer = SGD{Rate: 1e6}
	for level := range kernel.Levels {
		if err := must(New(a, 1)).Train(t.Context(), d, wild); !errors.Is(err, ErrDiverged) {
			t.Errorf("%v: got %v", level, err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := must(New(a, 1)).Train(ctx, d, usualRun); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for want, spoil := range map[string]func(*Architecture, *Data, *Training){
		"widths are [5 0 3]":    func(a *Architecture, _ *Data, _ *Training) { a.Hidden = []int{5, 0} },
		"parameters":            func(a *Architecture, _ *Data, _ *Training) { a.Hidden = []int{1 << 20, 1 << 20} },
		"slope":                 func(a *Architecture, _ *Data, _ *Training) { a.Slope = math.NaN() },
		"dropout":               func(a *Architecture, _ *Data, _ *Training) { a.Dropout = 1 },
		"too small for 1 block": func(a *Architecture, _ *Data, _ *Training) { a.Blocks = [][]int{{4}} },
		"no multiple":           func(_ *Architecture, d *Data, _ *Training) { d.Pixels = d.Pixels[1:] },
		"9 labels for 10":       func(_ *Architecture, d *Data, _ *Training) { d.Labels = d.Labels[1:] },
		"the label 3":           func(_ *Architecture, d *Data, _ *Training) { d.Labels[4] = 3 },
		"no example 10":         func(_ *Architecture, d *Data, _ *Training) { d.Samples = []int32{10} },
		"no examples":           func(_ *Architecture, d *Data, _ *Training) { d.Samples = []int32{} },
		"at least two":          func(_ *Architecture, _ *Data, r *Training) { r.Batch = 1 },
		"learning rate":         func(_ *Architecture, _ *Data, r *Training) { r.Optimizer = SGD{} },
	} {
		a, d, run := everything, patternData(everything, 10, false), usualRun
		spoil(&a, &d, &run)
		n, err := New(a, 1)
		if err == nil {
			err = n.Train(t.Context(), d, run)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
