package coordinator

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"
	"google.golang.org/protobuf/types/known/anypb"

	"github.com/connectome/connectome/coordinator/internal/schedule"
	"github.com/connectome/connectome/internal/mailbox"
	"github.com/connectome/connectome/internal/rpc"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// A dispatcher takes each task from its first request to its durable result, and carries out the scheduler's decisions.
type dispatcher struct {
	ctx      context.Context // the term's
	log      hclog.Logger
	records  *records
	metrics  *metrics
	finished *mailbox.Mailbox[*flight] // results to commit

	mu        sync.Mutex
	scheduler *schedule.Scheduler
	serial    uint64
	flights   map[string]*flight // by digest
	scheduled map[uint64]*flight // those that the scheduler has
	links     map[string]*link   // by the worker's instance
	// joined is closed and replaced when a worker becomes ready.
	joined chan struct{}
}

// A flight is a task that somebody waits for. All who ask for one digest meanwhile share it.
type flight struct {
	digest  string
	task    schedule.Task
	spec    *anypb.Any
	waiters []waiter
	result  *pb.Record
}

// A waiter is one task of one batch. Its channel has room for the whole batch.
type waiter struct {
	index   int
	answers chan<- answer
}

type answer struct {
	index  int
	result []byte
	reused bool
	err    error
	// urgent says that the job should end without waiting for its other tasks.
	urgent bool
}

func newDispatcher(ctx context.Context, r *records, m *metrics, log hclog.Logger) *dispatcher {
	return &dispatcher{
		ctx: ctx, log: log, records: r, metrics: m, finished: mailbox.New[*flight](), scheduler: schedule.New(),
		flights: map[string]*flight{}, scheduled: map[uint64]*flight{}, links: map[string]*link{}, joined: make(chan struct{}),
	}
}

// request sees to it that the one waiter of each flight gets an answer: from an equal flight, from etcd, or from a worker.
func (d *dispatcher) request(flights []*flight) {
	var fresh []*flight
	d.mu.Lock()
	for _, f := range flights {
		if equal := d.flights[f.digest]; equal != nil {
			equal.waiters = append(equal.waiters, f.waiters...)
			continue
		}
		d.serial++
		f.task.ID, d.flights[f.digest], fresh = d.serial, f, append(fresh, f)
	}
	d.mu.Unlock()

	err := d.recall(fresh)

	d.mu.Lock()
	defer d.mu.Unlock()
	for _, f := range fresh {
		if err != nil || f.result != nil || len(f.waiters) == 0 {
			d.land(f, answer{result: f.result.GetMessage(), reused: true, err: err, urgent: true})
			continue
		}
		d.scheduled[f.task.ID] = f
		d.scheduler.Add(f.task)
	}
	d.act()
}

// withdraw says that a batch no longer waits for these digests. Tasks that nobody else waits for are stopped.
func (d *dispatcher) withdraw(answers chan<- answer, digests []string, from int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, digest := range digests[from:] {
		f := d.flights[digest]
		if f == nil {
			continue
		}
		f.waiters = slices.DeleteFunc(f.waiters, func(w waiter) bool { return w.answers == answers && w.index >= from })
		if len(f.waiters) == 0 && d.scheduled[f.task.ID] != nil {
			d.scheduler.Drop(f.task.ID)
			d.land(f, answer{})
		}
	}
	d.act()
}

// land answers a flight's waiters and forgets it. All but the first have reused its result. The caller holds mu.
func (d *dispatcher) land(f *flight, a answer) {
	delete(d.flights, f.digest)
	delete(d.scheduled, f.task.ID)
	for _, w := range f.waiters {
		a.index = w.index
		w.answers <- a
		a.reused = true
	}
}

// act carries out the scheduler's decisions. The caller holds mu.
func (d *dispatcher) act() {
	for _, a := range d.scheduler.Decide() {
		f, l := d.scheduled[a.Task], d.links[a.Worker]
		switch a.Verb {
		case schedule.Start:
			l.outbox.Put(order{start: &pb.Assignment{Id: a.Task, Spec: f.spec, Memory: f.task.Memory}})
		case schedule.Stop:
			l.outbox.Put(order{cancel: a.Task})
		case schedule.Fail:
			d.land(f, answer{err: errors.New(a.Reason), urgent: true})
		case schedule.Dismiss:
			l.hangUp(errDrained)
		}
	}
}

// report takes in a worker's message.
func (d *dispatcher) report(l *link, message *pb.WorkResponse) {
	d.mu.Lock()
	defer d.mu.Unlock()
	name := l.worker.GetInstance()
	if message.GetDraining() {
		l.worker.State = pb.WorkerState_WORKER_STATE_DRAINING
		d.scheduler.Drain(name)
	}
	for _, id := range message.GetVacated() {
		d.scheduler.Vacate(name, id)
	}
	for _, o := range message.GetOutcomes() {
		d.scheduler.Report(name, o.GetId(), o.GetFailure() != pb.Failure_FAILURE_INTERRUPTED)
		f := d.scheduled[o.GetId()]
		if f == nil { // withdrawn, or settled by a duplicate
			continue
		}
		d.metrics.count(o.GetFailure())
		switch o.GetFailure() {
		case pb.Failure_FAILURE_UNSPECIFIED:
			l.worker.Finished++
			delete(d.scheduled, o.GetId())
			f.spec, f.result = nil, &pb.Record{Message: o.GetResult(), Blobs: o.GetBlobs(), Job: f.task.Job}
			d.finished.Put(f)
		case pb.Failure_FAILURE_INTERRUPTED:
			d.log.Warn("a task will run again", "job", f.task.Job, "worker", l.worker.GetAddress(), "cause", o.GetError())
		default:
			d.land(f, answer{err: taskError{o}})
		}
	}
	d.act()
}

// A taskError is a failed outcome. It wraps the store's cause that the error wrapped in the worker.
type taskError struct{ outcome *pb.Outcome }

func (e taskError) Error() string { return e.outcome.GetError() }

func (e taskError) Unwrap() error {
	return map[pb.Failure]error{pb.Failure_FAILURE_LOST_INPUT: store.ErrLost, pb.Failure_FAILURE_DISK_FULL: store.ErrFull}[e.outcome.GetFailure()]
}

func (d *dispatcher) keepTime(ctx context.Context) error {
	for start := time.Now(); rpc.Pause(ctx, 250*time.Millisecond); {
		d.mu.Lock()
		d.scheduler.Tick(time.Since(start))
		d.act()
		d.mu.Unlock()
	}
	return nil
}
