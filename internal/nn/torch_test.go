package nn

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/connectome/connectome/internal/kernel"
)

// pattern and probe are those of testdata/reference.py.
func pattern(count, salt int) []float32 {
	values := make([]float32, count)
	for k := range values {
		i := k + 1000*salt
		values[k] = float32((i*i*31+i*7919)%8191)/4096 - 1
	}
	return values
}

func probe(values []float32) []float64 {
	var product float64
	for i, p := range pattern(len(values), 5) {
		product += float64(p) * float64(values[i])
	}
	return []float64{float64(values[0]), float64(values[1]), float64(values[2]), product / math.Sqrt(float64(len(values)))}
}

// patternData returns pixels of which half are zero.
func patternData(a Architecture, examples int, regression bool) Data {
	var d Data
	rows := examples * a.steps()
	for _, v := range pattern(rows*a.Input.Size(), 90) {
		d.Pixels = append(d.Pixels, uint8(max(v, 0)*256))
	}
	if regression {
		d.Targets = pattern(rows*a.Outputs, 91)
		return d
	}
	for i := range rows {
		d.Labels = append(d.Labels, int32(i%a.Outputs))
	}
	return d
}

func patternState(a Architecture) []float32 { return saltedState(a, 0) }

func saltedState(a Architecture, salt int) (state []float32) {
	for i, tensor := range must(New(a, 0)).Tensors() {
		for _, v := range pattern(len(tensor.Values), salt+i) {
			if len(tensor.Shape) > 1 {
				state = append(state, float32(float64(v)*2/math.Sqrt(float64(len(tensor.Values)/tensor.Shape[0]))))
			} else {
				state = append(state, 0.5+v/4)
			}
		}
	}
	return state
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func checkClose(t *testing.T, what string, got, want []float64, tolerance float64) {
	t.Helper()
	size := max(slices.Max(want), -slices.Min(want))
	if !slices.EqualFunc(got, want, func(g, w float64) bool { return math.Abs(g-w) <= tolerance*size+3e-7 }) {
		t.Errorf("%v: %s is %.7g, want %.7g", kernel.Active(), what, got, want)
	}
}

func TestStepsAgreeWithPyTorch(t *testing.T) {
	var references map[string]struct {
		Torch                        string
		Salt, Examples               int
		Decay, Loss                  float64
		Regression                   bool
		Losses, Outputs, Activations []float64
		Changes                      []struct {
			Name  string
			Shape []int
			Probe []float64
		}
	}
	if err := json.Unmarshal(must(os.ReadFile("testdata/reference.json")), &references); err != nil {
		t.Fatal(err)
	}
	wide := Architecture{Input: Features(150), Hidden: []int{270, 20}, Outputs: 5, Slope: 0.1}
	for name, a := range map[string]Architecture{
		"vanilla":    wide,
		"l2":         wide,
		"batchnorm":  {Input: Features(70), Hidden: []int{128, 9}, Outputs: 3, Slope: 0.1, BatchNorm: true},
		"regression": {Input: Features(6), Hidden: []int{17}, Outputs: 4},

		"convolution":           {Input: Shape{3, 11, 14}, Blocks: [][]int{{16, 20}, {33}}, Hidden: []int{12}, Outputs: 4, Slope: 0.1},
		"convolution-batchnorm": {Input: Shape{1, 8, 8}, Blocks: [][]int{{5, 18}}, Hidden: []int{7}, Outputs: 3, Slope: 0.1, BatchNorm: true},
	} {
		t.Run(name, func(t *testing.T) {
			want := references[name]
			if a.Torch() != want.Torch {
				t.Fatalf("got %s, want %s", a.Torch(), want.Torch)
			}
			d := patternData(a, want.Examples, want.Regression)
			for range kernel.Levels {
				n := must(Restore(a, saltedState(a, want.Salt)))
				before := n.Tensors()
				var losses []float64
				err := n.Train(t.Context(), d, Training{
					Epochs: len(want.Losses), Batch: want.Examples, Optimizer: SGD{0.01, 0.9, want.Decay},
					AfterEpoch: func(_ int, loss float64) error { losses = append(losses, loss); return nil },
				})
				if err != nil || len(before) != len(want.Changes) {
					t.Fatalf("%d tensors, error %v", len(before), err)
				}
				checkClose(t, "training loss", losses, want.Losses, 1e-5)
				checkClose(t, "loss", []float64{must(n.Evaluate(t.Context(), d)).Loss}, []float64{want.Loss}, 1e-5)
				checkClose(t, "outputs", probe(must(n.Outputs(t.Context(), d))), want.Outputs, 1e-5)
				checkClose(t, "activations", probe(must(n.Activations(t.Context(), d, true)).Values), want.Activations, 1e-5)
				for i, tensor := range n.Tensors() {
					change := want.Changes[i]
					if tensor.Name != change.Name || !slices.Equal(tensor.Shape, change.Shape) {
						t.Fatalf("got %s %v, want %s %v", tensor.Name, tensor.Shape, change.Name, change.Shape)
					}
					for j, v := range before[i].Values {
						tensor.Values[j] -= v
					}
					checkClose(t, "change of "+tensor.Name, probe(tensor.Values), change.Probe, 1e-4)
				}
			}
		})
	}
}
