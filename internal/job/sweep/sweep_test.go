package sweep

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"

	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/job/jobtest"
	"github.com/connectome/connectome/internal/job/local"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

var (
	storing = job.DefineTask(1, func(ctx context.Context, blobs store.Store, text *wrapperspb.StringValue) (*pb.Blob, error) {
		return blobs.Put(ctx, []byte(text.GetValue()))
	})
	// leftovers has the blob that each point made and did not return.
	leftovers sync.Map

	_ = job.DefinePlan(func(context.Context, *job.Planner, *pb.File) error { return nil })
	// A File stands for an experiment that reads its blob, and then ends as its path says.
	_ = job.DefineJob(func(ctx context.Context, r job.Runner, spec *pb.File) (*pb.ExperimentResult, error) {
		task := job.Task[*wrapperspb.StringValue]{Spec: wrapperspb.String(spec.GetPath())}
		made := jobtest.Must(storing.Run(ctx, r, "storing", []job.Task[*wrapperspb.StringValue]{task, task}))
		leftovers.Store(spec.GetPath(), made[0])
		_, err := store.ReadAll(ctx, r, spec.GetBlob())
		err = errors.Join(err, map[string]error{"diverges": errors.New("diverged"), "loses": store.Lost(made[0])}[spec.GetPath()])
		if err != nil {
			return nil, err
		}
		return &pb.ExperimentResult{Files: []*pb.File{{Path: "kept", Blob: made[1]}}}, nil
	})
)

func sweepOver(t *testing.T, r job.Runner, endings ...string) (*pb.ExperimentResult, error) {
	spec, input := &pb.SweepJob{Keys: []string{"ending"}}, jobtest.Must(r.Put(t.Context(), []byte("shared")))
	for _, ending := range endings {
		spec.Points = append(spec.Points, &pb.SweepPoint{Values: []string{ending}, Experiment: jobtest.Must(anypb.New(&pb.File{Path: ending, Blob: input}))})
	}
	return run(t.Context(), r, spec)
}

func TestPointsLeaveOnlyTheirResults(t *testing.T) {
	r, endings := jobtest.Runner(t, local.Options{Threads: 1}), []string{"diverges", "a", "b", "c"}
	result := jobtest.Must(sweepOver(t, r, endings...))
	if want := []string{"ending=diverges: diverged"}; !slices.Equal(result.GetFailures(), want) {
		t.Errorf("the failures are %q", result.GetFailures())
	}
	files := map[string]string{}
	for _, file := range result.GetFiles() {
		files[file.GetPath()] = string(jobtest.Must(store.ReadAll(t.Context(), r, file.GetBlob())))
	}
	for i, ending := range endings {
		if got := files[fmt.Sprintf("points/ending=%s/kept", ending)]; i > 0 && got != ending {
			t.Errorf("%s wrote %q", ending, got)
		}
		blob, _ := leftovers.Load(ending)
		if _, err := store.ReadAll(t.Context(), r, blob.(*pb.Blob)); !errors.Is(err, store.ErrLost) {
			t.Errorf("%s holds on to a blob: %v", ending, err)
		}
	}
}

func TestALostBlobIsLeftToTheRunner(t *testing.T) {
	if _, err := sweepOver(t, jobtest.Runner(t, local.Options{}), "a", "loses"); !errors.Is(err, store.ErrLost) {
		t.Errorf("got %v", err)
	}
}
