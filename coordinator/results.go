package coordinator

import (
	"context"
	"errors"
	"slices"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"golang.org/x/sync/errgroup"

	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

const (
	// committers is how many batches of results may be on their way to etcd. Results gather while they are all busy.
	committers = 4
	// linger is how long results gather while the workers have other tasks to go on with. It saves most syncs of etcd.
	linger = 25 * time.Millisecond
	// storeCalls is how many calls to the store one batch makes at once, since each may cross a network.
	storeCalls = 16
)

// recall gives a result to each flight that has a record in etcd, if all its blobs are there.
func (d *dispatcher) recall(flights []*flight) error {
	names := make([]string, len(flights))
	for i, f := range flights {
		names[i] = taskKeys + f.digest
	}
	found, err := get[*pb.Record](d.ctx, d.records, names...)
	if err != nil {
		return err
	}
	var group errgroup.Group
	group.SetLimit(storeCalls)
	for i, record := range found {
		if record == nil {
			continue
		}
		group.Go(func() error {
			err := d.records.open(d.ctx, record)
			if err == nil {
				flights[i].result = record
				d.metrics.reused.Inc()
			} else if errors.Is(err, store.ErrLost) {
				d.log.Warn("a task's result is lost, and is computed again", "cause", err)
				return nil
			}
			return err
		})
	}
	return group.Wait()
}

// commit makes results durable, and only then gives them to their waiters. Their blobs were synced before they were reported.
func (d *dispatcher) commit(ctx context.Context) error {
	var group errgroup.Group
	group.SetLimit(committers)
	for ctx.Err() == nil {
		for batch := range slices.Chunk(d.gather(ctx), maxOperations) {
			group.Go(func() error {
				err := d.record(ctx, batch)
				d.mu.Lock()
				defer d.mu.Unlock()
				for _, f := range batch {
					d.land(f, answer{result: f.result.GetMessage(), err: err, urgent: true})
				}
				return nil
			})
		}
	}
	return group.Wait()
}

// gather waits for results, and for more of them while tasks are queued.
func (d *dispatcher) gather(ctx context.Context) []*flight {
	gathered := d.finished.Take(ctx)
	ctx, cancel := context.WithTimeout(ctx, linger)
	defer cancel()
	for ctx.Err() == nil && d.queued() > 0 {
		gathered = append(gathered, d.finished.Take(ctx)...)
	}
	return gathered
}

func (d *dispatcher) record(ctx context.Context, flights []*flight) error {
	operations := make([]clientv3.Op, len(flights))
	var group errgroup.Group
	group.SetLimit(storeCalls)
	for i, f := range flights {
		group.Go(func() error {
			record, err := d.records.pack(ctx, f.result, maxInlineTask)
			operations[i] = d.records.put(taskKeys+f.digest, record)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return d.records.write(ctx, operations...)
}
