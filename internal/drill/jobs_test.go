//go:build unix

package drill

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/connectome/connectome/client"
	"github.com/connectome/connectome/internal/store"
	drillpb "github.com/connectome/connectome/proto/connectome/drill/v1"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// One worker streams its blobs and one shares the folder.
func TestEndToEnd(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.coordinator()
	r.worker()
	r.worker("--store", r.blobs())
	c := r.dial()
	r.awaitWorkers(c, 2, ready)
	var last *pb.Progress
	c.Progress = func(p *pb.Progress) { last = p }
	d := newDrill(1, 2, 6, 0)
	d.Step.OutputSize, d.Step.Padding = 2_000_000, 5000 // several chunks, and results too large for etcd

	for _, want := range []struct {
		noCache bool
		reused  int64
	}{{false, 0}, {false, 6}, {true, 0}, {true, 0}} {
		c.NoCache = want.noCache
		r.begin(c, d)()
		if last.GetStage() != "round 1" || last.GetDone() != 6 || last.GetReused() != want.reused {
			t.Errorf("%+v: the last progress is %v", want, last)
		}
	}
	r.awaitWorkers(c, 2, func(w *pb.Worker) bool { return w.GetFinished() > 0 })
	if jobs := must(c.Jobs(r.ctx)); len(jobs) != 2 {
		t.Errorf("equal submissions made several jobs: %v", jobs)
	}
}

func TestJobsOutliveTheirClientAndWaitForWorkers(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.coordinator()
	c, d := r.dial(), newDrill(1, 2, 4, 0)
	_, err := c.Submit(r.ctx, d)
	wantError(t, err, "upload it first")
	must(c.Upload(r.ctx, input))
	id := must(c.Submit(r.ctx, d)).GetId()
	if again := must(c.Submit(r.ctx, d)); again.GetId() != id {
		t.Errorf("submitting twice gave %s and %s", id, again.GetId())
	}
	doomed := must(c.Submit(r.ctx, newDrill(2, 1, 4, 0))).GetId()
	check(c.Close())

	out := filepath.Join(r.dir, "out")
	fetch := r.command("jobs", "fetch", id, "-o", out).start()
	fetch.await("waiting for a worker")
	watch := r.command("jobs", "watch", doomed).start()
	r.command("jobs", "cancel", doomed).start().await(`state +cancelled`)
	if watch.await("was cancelled"); watch.wait() != 1 {
		t.Error("watching a cancelled job succeeds")
	}
	r.worker()
	want := undisturbed(t, d)
	if fetch.wait() != 0 || !bytes.Equal(must(os.ReadFile(filepath.Join(out, store.Name(want).GetDigest()))), want) {
		t.Error("fetch did not write the result")
	}
	r.command("jobs").start().await(id + ` +succeeded +8/8`)
}

func TestEqualTasksRunOnceAndSurviveACancelledJob(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.coordinator()
	c := r.dial()
	must(c.Upload(r.ctx, input))
	first := must(c.Submit(r.ctx, newDrill(1, 1, 4, 0))).GetId()
	eventually(t, "the first job's tasks", func() bool { return len(r.lastJob(c).GetStages()) > 0 })
	longer, longest := r.begin(c, newDrill(1, 2, 4, 0)), r.begin(c, newDrill(1, 3, 4, 0))
	eventually(t, "three jobs", func() bool { return len(must(c.Jobs(r.ctx))) == 3 })
	must(c.Cancel(r.ctx, first))
	r.worker("--slots=3")
	longer()
	longest()
	if ran := must(c.Workers(r.ctx))[0].GetFinished(); ran != 12 {
		t.Errorf("%d tasks ran, and 12 differ", ran)
	}
}

func TestCancelFreesTheSlots(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.coordinator()
	r.worker()
	c := r.dial()
	must(c.Upload(r.ctx, input))
	id := must(c.Submit(r.ctx, newDrill(1, 1, 4, time.Hour.Milliseconds()))).GetId()
	r.awaitWorkers(c, 1, busy)
	must(c.Cancel(r.ctx, id))
	r.begin(c, newDrill(2, 1, 2, 0))()
}

func TestAFailedTaskFailsOnlyItsJob(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.coordinator()
	w := r.worker("--memory=80MiB")
	c := r.dial()
	for mishap, want := range map[drillpb.Mishap]string{
		drillpb.Mishap_MISHAP_ERROR: "step 1: the step went wrong",
		drillpb.Mishap_MISHAP_PANIC: "step 1: panic: the step went wrong",
	} {
		d := newDrill(1, 2, 4, 0)
		d.Mishap = mishap
		_, err := r.run(c, d)
		wantError(t, err, want)
	}
	large := newDrill(1, 1, 1, 0)
	large.Step.Memory = 1 << 30
	must(c.Submit(r.ctx, large))
	eventually(t, "the reason", func() bool { return strings.Contains(r.lastJob(c).GetStatus(), "a worker with 1.0 GiB") })
	if r.begin(c, newDrill(1, 2, 4, 0))(); w.ended() {
		t.Error("the worker died")
	}
}

func TestDamagedBlobsAreMadeAgain(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.coordinator()
	r.worker()
	c, d := r.dial(), newDrill(1, 3, 3, 0)
	r.begin(c, d)()
	for how := range 3 {
		for _, path := range must(filepath.Glob(filepath.Join(r.blobs(), "*"))) {
			damage(path, how)
		}
		r.begin(c, d)()
	}
	want := undisturbed(t, d)
	digest := store.Name(want).GetDigest()
	damage(filepath.Join(r.blobs(), digest), 2)
	must(c.Fetch(r.ctx, r.lastJob(c).GetId(), r.dir))
	if !bytes.Equal(must(os.ReadFile(filepath.Join(r.dir, digest))), want) {
		t.Error("a damaged result was fetched")
	}
}

// An experiment's files are fetched side by side.
func TestReadersOfADamagedResultTellOfProgressInTurn(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.coordinator()
	r.worker()
	c := r.dial()
	var telling atomic.Int32
	c.Progress = func(*pb.Progress) {
		if telling.Add(1) > 1 {
			t.Error("Progress is called by two goroutines at once")
		}
		time.Sleep(20 * time.Millisecond)
		telling.Add(-1)
	}
	check(c.InSession(r.ctx, func(s client.Session) error {
		must(s.Put(r.ctx, input))
		blob := must(s.Execute(r.ctx, newDrill(1, 1, 1, 0))).(*drillpb.Product).GetBlob()
		damage(filepath.Join(r.blobs(), blob.GetDigest()), 0)
		var reading sync.WaitGroup
		for range 8 {
			reading.Go(func() {
				if _, err := store.ReadAll(r.ctx, s, blob); err != nil {
					t.Error(err)
				}
			})
		}
		reading.Wait()
		return nil
	}))
}
