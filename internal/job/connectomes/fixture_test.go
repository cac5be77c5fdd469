package connectomes

import (
	"encoding/json"
	"testing"

	"github.com/connectome/connectome/internal/array"
	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/job/jobtest"
	"github.com/connectome/connectome/internal/seed"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// stripes are 8 x 8 images of three classes. Each lights its own rows, all by one random amount, over noise.
func stripes(t testing.TB, blobs store.Putter) *pb.Dataset {
	t.Helper()
	const samples = 840
	rng, pixels, labels := seed.Rand(1), make([]uint8, samples*64), make([]int32, samples)
	for i := range labels {
		labels[i] = int32(i % 3)
		light := 100 + rng.IntN(100)
		for p := range 64 {
			if pixels[i*64+p] = uint8(rng.IntN(50)); p/8%3 == i%3 {
				pixels[i*64+p] += uint8(light)
			}
		}
	}
	return &pb.Dataset{
		Name: "stripes", Classes: []string{"a", "b", "c"},
		Inputs: &pb.ArrayFile{Array: jobtest.Must(array.Put(t.Context(), blobs, pixels, samples, 1, 8, 8))},
		Labels: &pb.ArrayFile{Array: jobtest.Must(array.Put(t.Context(), blobs, labels))},
	}
}

func small(t testing.TB, blobs store.Putter) *pb.ConnectomesExperiment {
	t.Helper()
	return &pb.ConnectomesExperiment{
		Dataset:    stripes(t, blobs),
		Network:    &pb.ClassifierSettings{Hidden: []int32{24, 12}, Slope: []float64{0.1}},
		Training:   &pb.ClassifierTraining{Epochs: []int32{4}, Batch: []int32{10}, Folds: new(int32(2))},
		Strategies: map[string]*pb.Strategy{"vanilla": {}, "batchnorm": {}},
		Networks:   new(int32(4)), Trials: new(int32(3)), Methods: []pb.Method{pb.Method_METHOD_TOP},
	}
}

// outputs runs an experiment, and returns its files and its parsed results.json.
func outputs(t *testing.T, r job.Runner, spec *pb.ConnectomesExperiment) (files map[string][]byte, found results) {
	t.Helper()
	result, err := run(t.Context(), r, spec)
	if err != nil {
		t.Fatal(err)
	}
	files = map[string][]byte{}
	for _, file := range result.GetFiles() {
		files[file.GetPath()] = jobtest.Must(store.ReadAll(t.Context(), r, file.GetBlob()))
	}
	if err := json.Unmarshal(files["results.json"], &found); err != nil {
		t.Fatal(err)
	}
	return files, found
}
