package local_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/job/jobtest"
	"github.com/connectome/connectome/internal/job/local"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

var calls, running, mostRunning atomic.Int64

// echo stores its text, or fails or panics if the text says so.
var echo = job.DefineTask(1, func(ctx context.Context, blobs store.Store, spec *wrapperspb.StringValue) (*pb.Blob, error) {
	calls.Add(1)
	mostRunning.Store(max(mostRunning.Load(), running.Add(1)))
	defer running.Add(-1)
	switch spec.GetValue() {
	case "fail":
		return nil, errors.New("failed")
	case "panic":
		panic("lost")
	}
	return blobs.Put(ctx, []byte(spec.GetValue()))
})

func tasks(memory int64, texts ...string) []job.Task[*wrapperspb.StringValue] {
	list := make([]job.Task[*wrapperspb.StringValue], len(texts))
	for i, text := range texts {
		list[i] = job.Task[*wrapperspb.StringValue]{Name: fmt.Sprint("task ", i), Spec: wrapperspb.String(text), Memory: memory}
	}
	return list
}

// check runs the texts' tasks, and compares the results with the texts.
func check(t *testing.T, r job.Runner, memory int64, texts ...string) []*pb.Blob {
	t.Helper()
	blobs, err := echo.Run(t.Context(), r, "echo", tasks(memory, texts...))
	if err != nil {
		t.Error(err)
	}
	for i, blob := range blobs {
		if got, err := store.ReadAll(t.Context(), r, blob); err != nil || string(got) != texts[i] {
			t.Errorf("result %d is %q, %v", i, got, err)
		}
	}
	return blobs
}

func TestEqualTasksRunOnce(t *testing.T) {
	calls.Store(0)
	r := jobtest.Runner(t, local.Options{Threads: 4, Cache: t.TempDir()})
	var points sync.WaitGroup
	for range 3 {
		points.Go(func() { check(t, r, 0, "a", "b", "a", "c", "d") })
	}
	if points.Wait(); calls.Load() != 4 {
		t.Errorf("%d calls for 4 distinct tasks", calls.Load())
	}
}

func TestResumeRecomputesOnlyWhatIsMissing(t *testing.T) {
	dir := t.TempDir()
	first := jobtest.Must(local.New(local.Options{Cache: dir}))
	blobs := check(t, first, 0, "a", "b")
	if _, err := local.New(local.Options{Cache: dir}); err == nil || !strings.Contains(err.Error(), "another run") {
		t.Errorf("a second runner in the folder: %v", err)
	}
	jobtest.Must(0, first.Close())
	jobtest.Must(0, os.Remove(jobtest.Must(filepath.Glob(filepath.Join(dir, "*", blobs[0].GetDigest())))[0]))

	calls.Store(0)
	var last *pb.Progress
	check(t, jobtest.Runner(t, local.Options{Cache: dir, Progress: func(p *pb.Progress) { last = p }}), 0, "a", "b", "c")
	if calls.Load() != 2 || last.GetDone() != 3 || last.GetReused() != 1 {
		t.Errorf("%d calls, and the progress %v", calls.Load(), last)
	}
}

func TestFailuresAreNamed(t *testing.T) {
	r := jobtest.Runner(t, local.Options{Threads: 3, Memory: 100})
	for want, list := range map[string][]job.Task[*wrapperspb.StringValue]{
		"task 1: failed":      tasks(0, "a", "fail", "panic"),
		"task 0: panic: lost": tasks(0, "panic"),
		"task 0: needs 101 B": tasks(101, "a"),
	} {
		if _, err := echo.Run(t.Context(), r, "echo", list); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestMemoryBoundsWhatRunsAtOnce(t *testing.T) {
	mostRunning.Store(0)
	check(t, jobtest.Runner(t, local.Options{Threads: 8, Memory: 100, Cache: t.TempDir()}), 60, strings.Split("abcdefghijkl", "")...)
	if mostRunning.Load() != 1 {
		t.Errorf("%d tasks of 60 bytes ran at once in 100", mostRunning.Load())
	}
}
