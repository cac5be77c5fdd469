package coordinator

import (
	"context"
	"sync"
	"time"

	"go.etcd.io/etcd/api/v3/mvccpb"

	"github.com/connectome/connectome/internal/etcd"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// A membership keeps one link to each worker that is registered in etcd.
type membership struct {
	c     *Coordinator
	t     *term
	stops map[string]func() // by the worker's instance
	// greeted is closed once every worker of the first listing has been tried.
	greeted chan struct{}
}

func newMembership(c *Coordinator, t *term) *membership {
	return &membership{c: c, t: t, stops: map[string]func(){}, greeted: make(chan struct{})}
}

func (m *membership) follow(ctx context.Context) error {
	defer m.keepOnly(nil)
	var once sync.Once
	return m.c.etcd.Follow(ctx, m.c.etcd.Key(etcd.Workers), func(registered []*mvccpb.KeyValue) error {
		var tried sync.WaitGroup
		present := map[string]bool{}
		for _, kv := range registered {
			w, err := decode[*pb.Worker](kv.Key, kv.Value)
			if err != nil || w.GetSlots() < 1 || w.GetMemory() < 1 {
				m.c.log.Debug("ignoring a malformed registration", "key", string(kv.Key))
				continue
			}
			if present[w.GetInstance()] = true; m.stops[w.GetInstance()] == nil {
				tried.Add(1)
				m.start(ctx, w, sync.OnceFunc(tried.Done))
			}
		}
		m.keepOnly(present)
		once.Do(func() {
			go func() {
				tried.Wait()
				close(m.greeted)
			}()
		})
		return nil
	})
}

func (m *membership) start(ctx context.Context, w *pb.Worker, tried func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	l := &link{c: m.c, t: m.t, worker: w, log: m.c.log.With("worker", w.GetAddress())}
	var running sync.WaitGroup
	running.Go(func() { l.maintain(ctx, tried) })
	m.stops[w.GetInstance()] = func() {
		cancel(errUnregistered)
		running.Wait()
	}
}

func (m *membership) keepOnly(present map[string]bool) {
	for instance, stop := range m.stops {
		if !present[instance] {
			stop()
			delete(m.stops, instance)
		}
	}
}

// awaitGreetings waits until the workers that were there at the start have answered, but not for frozen ones.
func (m *membership) awaitGreetings(ctx context.Context) {
	select {
	case <-m.greeted:
	case <-time.After(time.Second):
	case <-ctx.Done():
	}
}
