//go:build unix

package drill

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"
	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/connectome/connectome/client"
	"github.com/connectome/connectome/coordinator"
	"github.com/connectome/connectome/internal/certs"
	"github.com/connectome/connectome/internal/store"
	drillpb "github.com/connectome/connectome/proto/connectome/drill/v1"
)

func TestCollect(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.coordinator()
	w := r.worker()
	c := r.dial()
	r.begin(c, newDrill(1, 1, 3, 0))()
	r.begin(c, newDrill(2, 1, 3, 0))()
	if gone := must(c.Collect(r.ctx, time.Hour)); gone.GetJobs()+gone.GetTasks()+gone.GetBlobs() > 0 {
		t.Errorf("young jobs lost %v", gone)
	}

	// An unfinished job keeps the tasks that it has reused from an old one, and old blobs that it reads.
	w.kill()
	unfinished := r.begin(c, newDrill(1, 2, 3, 0))
	eventually(t, "the second round", func() bool { return len(r.lastJob(c).GetStages()) == 2 })
	stranger := filepath.Join(r.blobs(), "notes.txt")
	check(os.WriteFile(stranger, nil, 0o600))
	for _, path := range must(filepath.Glob(filepath.Join(r.blobs(), "*"))) {
		check(os.Chtimes(path, time.Unix(0, 0), time.Unix(0, 0)))
	}
	// The blobs are the second job's three, and both results.
	if gone := must(c.Collect(r.ctx, 0)); gone.GetJobs() != 2 || gone.GetTasks() != 3 || gone.GetBlobs() != 5 {
		t.Errorf("collected %v", gone)
	}
	w.start()
	unfinished()
	r.command("jobs", "collect", "--older-than", "0d", "--json").start().await(`"jobs":1,"tasks":6`)
	if left := must(filepath.Glob(filepath.Join(r.blobs(), "*"))); len(left) != 3 || left[2] != stranger { // and the leader's probe, and the folder of clusters
		t.Errorf("the store has %v", left)
	}
	_, err := r.dialEtcd(certs.Coordinator).Do(r.ctx, clientv3.OpGet("any key", clientv3.WithRev(2)))
	wantError(t, err, "has been compacted")
}

func TestCollectSparesTheBlobsOfAnotherCluster(t *testing.T) {
	t.Parallel()
	ours, theirs, shared := newRig(t), newRig(t), t.TempDir()
	other := theirs.coordinator("--store", shared)
	blob := must(theirs.dial().Upload(theirs.ctx, input))
	enrolment := filepath.Join(shared, store.ClustersFolder, "*")
	eventually(t, "an enrolment", func() bool { return len(must(filepath.Glob(enrolment))) == 1 })
	theirFile := must(filepath.Glob(enrolment))[0]
	other.kill()

	ours.coordinator("--store", shared)
	c := ours.dial()
	_, err := c.Collect(ours.ctx, 0)
	wantError(t, err, "other clusters have used this store: "+filepath.Base(theirFile)+".", filepath.Dir(theirFile))
	must(os.Stat(filepath.Join(shared, blob.GetDigest())))

	check(os.Remove(theirFile))
	if gone := must(c.Collect(ours.ctx, 0)); gone.GetBlobs() != 2 { // with their leader's probe
		t.Errorf("collected %v", gone)
	}
}

func TestAnAcceptedJobKeepsItsInputsDuringCollections(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.coordinator()
	r.worker()
	c := r.dial()
	ctx, stop := context.WithCancel(r.ctx)
	var collecting sync.WaitGroup
	defer collecting.Wait()
	defer stop()
	collecting.Go(func() {
		for ctx.Err() == nil {
			_, _ = c.Collect(ctx, time.Hour)
		}
	})
	for i := range byte(60) {
		d := newDrill(1, 1, 1, 0)
		d.Step.Inputs[0] = must(c.Upload(r.ctx, []byte{i}))
		path := filepath.Join(r.blobs(), d.Step.Inputs[0].GetDigest())
		check(os.Chtimes(path, time.Unix(0, 0), time.Unix(0, 0)))
		if accepted, err := c.Submit(r.ctx, d); err != nil {
			wantError(t, err, "upload it first")
		} else {
			must(c.Watch(r.ctx, accepted.GetId()))
			must(os.Stat(path))
		}
	}
}

// smallEtcd runs a coordinator in this process, with an etcd of 2 MiB.
func (r *rig) smallEtcd() (_ *client.Client, stop func()) {
	server := must(coordinator.Open(r.ctx, coordinator.Config{
		Listen: "127.0.0.1:0", EtcdListen: "127.0.0.1:0", EtcdQuota: 2 << 20, Data: filepath.Join(r.dir, "data"), Certs: r.certs, Log: hclog.NewNullLogger(),
	}))
	r.etcd = server.Etcd()
	ctx, cancel := context.WithCancel(r.ctx)
	var serving sync.WaitGroup
	serving.Go(func() { check(server.Serve(ctx)) })
	stop = sync.OnceFunc(func() {
		cancel()
		serving.Wait()
		check(server.Close())
	})
	r.t.Cleanup(stop)
	return r.dialAt(server.Address()), stop
}

// fill submits and cancels jobs of 100 kB, whose seeds count from 0 in steps of stride, until count are in or one is refused.
func (r *rig) fill(c *client.Client, count, stride uint64) error {
	for i := range count {
		accepted, err := c.Submit(r.ctx, &drillpb.Drill{Seed: i * stride, Rounds: 1, Width: 1, Step: &drillpb.Step{}, Gate: strings.Repeat("x", 100_000)})
		if err != nil {
			return err
		}
		must(c.Cancel(r.ctx, accepted.GetId()))
		time.Sleep(15 * time.Millisecond) // etcd learns its size every 100 ms
	}
	return nil
}

func TestAnEtcdFullOfHistoryRecoversByItself(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	c, _ := r.smallEtcd()
	check(r.fill(c, 32, 0))
}

func TestAnEtcdFullOfJobsRecoversByCollecting(t *testing.T) {
	t.Parallel()
	for _, restart := range []bool{false, true} {
		r := newRig(t)
		c, stop := r.smallEtcd()
		wantError(t, r.fill(c, 100, 1), "database space exceeded", "jobs collect")
		if restart {
			stop()
			c, _ = r.smallEtcd()
		}
		r.worker()
		if gone := must(c.Collect(r.ctx, 0)); gone.GetJobs() < 10 {
			t.Errorf("collected %v", gone)
		}
		r.begin(c, newDrill(1, 2, 3, 0))()
	}
}
