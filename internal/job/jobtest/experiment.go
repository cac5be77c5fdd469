package jobtest

import (
	"encoding/json"
	"slices"
	"testing"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"

	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// Parse fills spec from protobuf's text format, and returns it.
func Parse[Spec proto.Message](spec Spec, text string) Spec {
	return Must(spec, prototext.Unmarshal([]byte(text), spec))
}

// Results runs an experiment, and returns its results.json both parsed and as text.
func Results[T any](t *testing.T, r job.Runner, spec proto.Message) (results T, text string) {
	t.Helper()
	result, err := job.RunJob(t.Context(), r, spec)
	if err != nil {
		t.Fatal(err)
	}
	files := result.(*pb.ExperimentResult).GetFiles()
	at := slices.IndexFunc(files, func(f *pb.File) bool { return f.GetPath() == "results.json" })
	data := Must(store.ReadAll(t.Context(), r, files[at].GetBlob()))
	if err := json.Unmarshal(data, &results); err != nil {
		t.Fatal(err)
	}
	return results, string(data)
}
