package coordinator

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize"
	"google.golang.org/protobuf/proto"

	"github.com/connectome/connectome/internal/job"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// enlist shows a worker that is registered but not yet ready.
func (d *dispatcher) enlist(l *link) {
	d.mu.Lock()
	defer d.mu.Unlock()
	l.worker.State, l.worker.Reason = pb.WorkerState_WORKER_STATE_UNREACHABLE, "connecting"
	d.links[l.worker.GetInstance()] = l
}

func (d *dispatcher) delist(l *link) {
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.links, l.worker.GetInstance())
	d.scheduler.Gone(l.worker.GetInstance())
	d.act()
}

// join starts sending tasks over a link's new stream.
func (d *dispatcher) join(l *link, s stream) {
	d.mu.Lock()
	defer d.mu.Unlock()
	l.stream, l.worker.State, l.worker.Reason = s, pb.WorkerState_WORKER_STATE_READY, ""
	d.scheduler.Join(l.worker.GetInstance(), int(l.worker.GetSlots()), l.worker.GetMemory())
	d.act()
	close(d.joined)
	d.joined = make(chan struct{})
}

// leave gives the tasks of a link's stream to others.
func (d *dispatcher) leave(l *link, crashed bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	l.worker.State = pb.WorkerState_WORKER_STATE_UNREACHABLE
	d.scheduler.Leave(l.worker.GetInstance(), crashed)
	d.act()
}

// explain records why a worker is not ready, and reports whether that is news.
func (d *dispatcher) explain(l *link, state pb.WorkerState, reason string) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	news := l.worker.GetReason() != reason
	l.worker.State, l.worker.Reason = state, reason
	return news
}

// workers returns the registered workers, by address.
func (d *dispatcher) workers() []*pb.Worker {
	d.mu.Lock()
	defer d.mu.Unlock()
	var workers []*pb.Worker
	for name, l := range d.links {
		w := proto.CloneOf(l.worker)
		w.Running = int32(d.scheduler.Running(name))
		workers = append(workers, w)
	}
	slices.SortFunc(workers, func(a, b *pb.Worker) int { return cmp.Compare(a.GetAddress(), b.GetAddress()) })
	return workers
}

func (d *dispatcher) ready() []*pb.Worker {
	return slices.DeleteFunc(d.workers(), func(w *pb.Worker) bool { return w.GetState() != pb.WorkerState_WORKER_STATE_READY })
}

func (d *dispatcher) queued() int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.scheduler.Queued()
}

// obstacle says why a job's tasks cannot start, if that is for want of the right worker.
func (d *dispatcher) obstacle(id string) string {
	d.mu.Lock()
	defer d.mu.Unlock()
	counts := map[pb.WorkerState]int{}
	for _, l := range d.links {
		counts[l.worker.GetState()]++
	}
	refused, unreachable := counts[pb.WorkerState_WORKER_STATE_REFUSED], counts[pb.WorkerState_WORKER_STATE_UNREACHABLE]
	switch shortage := d.scheduler.Shortage(id); {
	case len(d.links) == 0:
		return "waiting for a worker"
	case len(d.links) == refused+unreachable:
		return fmt.Sprintf("waiting for a worker (%d refused, %d unreachable: see `connectome workers`)", refused, unreachable)
	case shortage > 0:
		return fmt.Sprintf("waiting for a worker with %s of memory", humanize.IBytes(uint64(shortage)))
	}
	return ""
}

// capacity waits for a worker, and returns what the largest maxWorkers offer, or all if that is 0.
func (d *dispatcher) capacity(ctx context.Context, maxWorkers int) job.Capacity {
	for {
		d.mu.Lock()
		joined := d.joined
		d.mu.Unlock()
		if ready := d.ready(); len(ready) > 0 {
			return capacityOf(ready, cmp.Or(maxWorkers, len(ready)))
		}
		select {
		case <-joined:
		case <-ctx.Done(): // any figure will do for a job that is ending
			return job.Capacity{Slots: 1, Memory: 1 << 30, SlotMemory: 1 << 30}
		}
	}
}

func capacityOf(workers []*pb.Worker, maxWorkers int) job.Capacity {
	slices.SortFunc(workers, func(a, b *pb.Worker) int { return cmp.Compare(b.GetSlots(), a.GetSlots()) })
	c := job.Capacity{Memory: math.MaxInt64, SlotMemory: math.MaxInt64}
	for i, w := range workers {
		if i < maxWorkers {
			c.Slots += int(w.GetSlots())
		}
		c.Memory, c.SlotMemory = min(c.Memory, w.GetMemory()), min(c.SlotMemory, w.GetMemory()/int64(w.GetSlots()))
	}
	return c
}
