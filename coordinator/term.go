package coordinator

import (
	"context"
	"sync"

	"github.com/hashicorp/go-hclog"
	"golang.org/x/sync/errgroup"

	"github.com/connectome/connectome/internal/rpc"
)

// A term is one unbroken time as the leader.
type term struct {
	// ctx ends with the term.
	ctx     context.Context
	log     hclog.Logger
	metrics *metrics
	records *records
	tasks   *dispatcher

	// collecting lets one collection run at a time. It begins only while no job is between the check of its inputs and
	// its record, which is when accepting is held for reading.
	collecting sync.Mutex
	accepting  sync.RWMutex
	// admission orders the changes of jobs' states, each with its write to etcd.
	admission sync.Mutex
	// mu guards unfinished, which changes only under admission too.
	mu         sync.Mutex
	unfinished []*activeJob // oldest first
}

// lead runs a term, until ctx ends or a write shows that another coordinator leads.
func (c *Coordinator) lead(ctx context.Context, r *records) error {
	ctx, r.depose = context.WithCancelCause(ctx)
	defer r.depose(nil)
	if err := r.establish(ctx); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	t := &term{ctx: ctx, log: c.log, metrics: c.metrics, records: r, tasks: newDispatcher(ctx, r, c.metrics, c.log)}
	members := newMembership(c, t)
	group.Go(func() error { return members.follow(ctx) })
	group.Go(func() error { return t.tasks.keepTime(ctx) })
	group.Go(func() error { return r.keepProbe(ctx) })
	group.Go(func() error { return t.tasks.commit(ctx) })
	group.Go(func() error { return t.keepCompact(ctx) })
	group.Go(func() error {
		members.awaitGreetings(ctx) // jobs size their tasks by the workers that they find
		if err := t.resume(ctx); err != nil {
			return err
		}
		c.log.Info("leading", "term", r.term)
		c.setTerm(t)
		defer c.setTerm(nil)
		<-ctx.Done()
		return context.Cause(ctx)
	})
	_ = group.Wait() // the first failure is the context's cause
	return context.Cause(ctx)
}

func (t *term) keepCompact(ctx context.Context) error {
	for rpc.Pause(ctx, compactInterval) {
		if err := t.records.space.compact(ctx); err != nil && ctx.Err() == nil {
			t.log.Warn("etcd was not compacted", "error", err)
		}
	}
	return nil
}
