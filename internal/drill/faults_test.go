//go:build unix

package drill

import (
	"context"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/hashicorp/go-hclog"
	clientv3 "go.etcd.io/etcd/client/v3"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/connectome/connectome/internal/certs"
	"github.com/connectome/connectome/internal/etcd"
	"github.com/connectome/connectome/internal/job"
	drillpb "github.com/connectome/connectome/proto/connectome/drill/v1"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

func TestALostWorkersTaskGoesToAnother(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGSTOP} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			r := newRig(t)
			r.coordinator()
			w, c := r.worker("--lease=2s"), r.dial()
			d, release := r.hold(newDrill(1, 1, 1, 0))
			finish := r.begin(c, d)
			r.awaitWorkers(c, 1, busy)
			w.signal(signal)
			r.worker()
			release()
			finish()
			r.awaitWorkers(c, 1, func(*pb.Worker) bool { return true })
			if signal == syscall.SIGSTOP {
				w.signal(syscall.SIGCONT)
				r.awaitWorkers(c, 2, ready)
			}
		})
	}
}

func TestAStragglerIsDuplicated(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.coordinator()
	frozen, c := r.worker("--lease=1h"), r.dial()
	r.worker()
	r.awaitWorkers(c, 2, ready)
	frozen.signal(syscall.SIGSTOP)
	r.begin(c, newDrill(1, 1, 4, 0))()
	r.awaitWorkers(c, 1, busy) // so its link had not been given up
}

func TestAWorkerDrains(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.coordinator()
	w, c := r.worker(), r.dial()
	d, release := r.hold(newDrill(1, 1, 3, 0))
	finish := r.begin(c, d)
	r.awaitWorkers(c, 1, busy)
	w.signal(syscall.SIGTERM)
	r.awaitWorkers(c, 1, func(w *pb.Worker) bool { return w.GetState() == pb.WorkerState_WORKER_STATE_DRAINING })
	release()
	if code := w.wait(); code != 0 {
		t.Errorf("the worker's exit code is %d", code)
	}
	r.awaitDone(c, 1)
	if done, _ := tally(r.lastJob(c)); done != 1 {
		t.Error("the worker went on taking tasks")
	}
	r.worker("--slots=2")
	finish()
}

func TestAKillerFailsItsJobAndSparesTheCluster(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.coordinator()
	var workers []*node
	for range 5 {
		workers = append(workers, r.worker("--slots=2", "--lease=3s"))
	}
	c, killer := r.dial(), newDrill(1, 1, 6, 50)
	r.awaitWorkers(c, 5, ready)
	killer.Mishap = drillpb.Mishap_MISHAP_EXIT
	innocent := r.begin(c, newDrill(2, 3, 8, 50))
	_, err := r.run(c, killer)
	wantError(t, err, "step 1: 3 workers died")
	innocent()
	if alive := slices.DeleteFunc(workers, func(w *node) bool { return w.ended() }); len(alive) != 2 {
		t.Errorf("%d workers of 5 are alive", len(alive))
	}
}

func TestUnfitWorkersAreRefused(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.coordinator()
	newer := r.newNode("worker", nil)
	newer.env = append(newer.env, "DRILL_PROGRAM=newer connectome")
	newer.start().await("the worker's algorithms are version")
	r.worker("--store", t.TempDir()).await("--store is not the coordinator's")
	c := r.dial()
	finish := r.begin(c, newDrill(1, 1, 2, 0))
	eventually(t, "the reason", func() bool { return strings.HasPrefix(r.lastJob(c).GetStatus(), "waiting for a worker (2 refused") })
	r.command("workers").start().await("refused: the worker's algorithms")
	r.worker()
	finish()
}

func TestARestartedCoordinatorResumes(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	coordinator := r.coordinator()
	r.worker()
	c := r.dial()
	c.NoCache = true // which must not forget the job's own tasks
	d, release := r.hold(newDrill(1, 2, 3, 0))
	finish := r.begin(c, d)
	r.awaitDone(c, 3)
	second := r.command("coordinator", "--listen=127.0.0.1:0", "--etcd-listen=127.0.0.1:0", "--data", r.dir+"/data").start()
	second.await("another coordinator is using this folder")
	coordinator.kill()
	coordinator.start()
	release()
	finish()
	if _, reused := tally(r.lastJob(c)); reused < 3 {
		t.Errorf("%d tasks were reused", reused)
	}
}

// This job waits at the gate that its spec names, and returns the slots that it was told of.
var _ = job.DefineJob(func(ctx context.Context, r job.Runner, gate *wrapperspb.StringValue) (*wrapperspb.Int64Value, error) {
	slots := r.Capacity().Slots
	_, err := steps.Run(ctx, r, "waiting", []job.Task[*drillpb.Step]{{Spec: &drillpb.Step{Gate: gate.GetValue()}}})
	return wrapperspb.Int64(int64(slots)), err
})

func TestAResumedJobKeepsItsSizing(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	coordinator := r.coordinator()
	first, c := r.worker("--memory=1GiB"), r.dial()
	d, release := r.hold(&drillpb.Drill{})
	spec := wrapperspb.String(d.GetGate())
	id := must(c.Submit(r.ctx, spec)).GetId()
	r.awaitWorkers(c, 1, busy)
	coordinator.kill()
	first.kill()
	coordinator.start()
	r.worker("--memory=1GiB", "--slots=3")
	release()
	resumed := must(c.Watch(r.ctx, id)).(*wrapperspb.Int64Value).GetValue()
	must(c.Submit(r.ctx, spec))
	if anew := must(c.Watch(r.ctx, id)).(*wrapperspb.Int64Value).GetValue(); resumed != 1 || anew != 3 {
		t.Errorf("the job saw %d slots when it was resumed, and %d when it was submitted again", resumed, anew)
	}
}

func TestAStandbyTakesOverFromAFrozenLeader(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.etcdMembers(1)
	leader := r.coordinator("--lease=4s")
	leader.await("leading")
	standby := r.coordinator()
	standby.await("standing by")
	r.worker("--store", r.blobs())
	c := r.dial()
	d, release := r.hold(newDrill(1, 2, 3, 0))
	finish := r.begin(c, d)
	r.awaitDone(c, 3)
	leader.signal(syscall.SIGSTOP)
	standby.await("resuming a job")
	release()
	finish()
	leader.signal(syscall.SIGCONT)
	leader.await("standing by")

	standby.signal(syscall.SIGTERM)
	r.begin(c, newDrill(2, 1, 2, 0))()
	if code := standby.wait(); code != 0 {
		t.Errorf("the coordinator's exit code is %d", code)
	}
}

func TestAStandbyWithAnotherStoreGivesUp(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.etcdMembers(1)
	r.coordinator().await("leading")
	sharing := r.coordinator("--lease=2s")
	if r.coordinator("--lease=2s", "--store", t.TempDir()).await("is not the leader's store"); sharing.ended() {
		t.Error("the standby that shares the store gave up too")
	}
}

func TestAJobThatMayKillCoordinatorsCanBeCancelled(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	coordinator, c := r.coordinator(), r.dial()
	id := must(c.Submit(r.ctx, &drillpb.Drill{Rounds: 1, Width: 1})).GetId()
	for range 5 {
		coordinator.kill()
		coordinator.start().await("leading")
	}
	eventually(t, "the reason", func() bool { return strings.Contains(r.lastJob(c).GetStatus(), "5 coordinators have stopped") })
	if j := must(c.Cancel(r.ctx, id)); j.GetState() != pb.JobState_JOB_STATE_CANCELLED || len(j.GetStages()) > 0 {
		t.Errorf("the job is %v", j)
	}
}

// The leader's key goes without its knowing, as when its lease runs out during a pause.
func TestADeposedLeaderWritesNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.etcdMembers(1)
	leader := r.coordinator("--lease=1h")
	leader.await("leading")
	c, direct := r.dial(), r.dialEtcd(certs.Coordinator)
	must(c.Upload(r.ctx, input))
	must(direct.Do(r.ctx, clientv3.OpDelete(direct.Key("coordinators/"), clientv3.WithPrefix())))
	must(direct.Do(r.ctx, clientv3.OpPut(direct.Key("coordinators/usurper"), "elsewhere")))
	ctx, cancel := context.WithCancel(r.ctx)
	refused := make(chan error)
	go func() {
		_, err := c.Submit(ctx, newDrill(1, 1, 1, 0))
		refused <- err
	}()
	leader.await("standing by")
	cancel()
	wantError(t, <-refused, "canceled")
	if jobs := must(direct.Do(r.ctx, clientv3.OpGet(direct.Key("jobs/"), clientv3.WithPrefix()))).Get(); jobs.Count > 0 {
		t.Errorf("etcd has %v", jobs.Kvs)
	}

	// Nor does any coordinator write over another format.
	must(direct.Do(r.ctx, clientv3.OpPut(direct.Key("format"), "2")))
	must(direct.Do(r.ctx, clientv3.OpDelete(direct.Key("coordinators/usurper"))))
	if leader.await(`is "2", and this version reads format 1`); leader.wait() != 1 {
		t.Error("the coordinator did not fail")
	}
}

func (r *rig) dialEtcd(role certs.Role) *etcd.Client {
	c := must(etcd.Connect(etcd.Config{Endpoints: r.etcd}, must(certs.Load(r.certs, role)), hclog.NewNullLogger()))
	r.t.Cleanup(func() { _ = c.Close() })
	return c
}
