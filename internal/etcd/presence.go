package etcd

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"go.etcd.io/etcd/api/v3/mvccpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
)

// ErrLeaseLost means that etcd has dropped this process's key, or may have.
var ErrLeaseLost = errors.New("the lease in etcd ran out")

// Hold keeps a key in etcd while use runs, and returns what use does. The context of use ends when the lease is lost.
func (c *Client) Hold(ctx context.Context, key, value string, use func(context.Context) error) error {
	var lease clientv3.LeaseID
	if err := c.Retry(ctx, func(ctx context.Context) error {
		granted, err := c.Grant(ctx, int64(math.Ceil(c.lease.Seconds())))
		if err == nil {
			lease = granted.ID
		}
		return awaitSpace(err)
	}); err != nil {
		return err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer func() {
		cancel(nil)
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		_, _ = c.Revoke(ctx, lease) // else it runs out
	}()
	go func() { cancel(c.renew(ctx, lease)) }()
	if err := c.Retry(ctx, func(ctx context.Context) error {
		_, err := c.Put(ctx, key, value, clientv3.WithLease(lease))
		return awaitSpace(err)
	}); errors.Is(err, rpctypes.ErrLeaseNotFound) {
		return ErrLeaseLost
	} else if err != nil {
		return err
	}
	return use(ctx)
}

// renew returns when the lease is lost. Unlike etcd's KeepAlive, it does not stay with a frozen member until then.
func (c *Client) renew(ctx context.Context, lease clientv3.LeaseID) error {
	interval := c.lease / 5
	ticks := time.NewTicker(interval)
	defer ticks.Stop()
	for renewed := time.Now(); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-ticks.C:
		}
		limited, cancel := context.WithTimeout(ctx, interval)
		_, err := c.KeepAliveOnce(limited, lease)
		cancel()
		if err == nil {
			renewed = time.Now()
		} else if errors.Is(err, rpctypes.ErrLeaseNotFound) || time.Since(renewed) > c.lease {
			return fmt.Errorf("%w: %w", ErrLeaseLost, err)
		}
	}
}

// Follow calls see with the keys under prefix, oldest first: at once, after each change, and now and then regardless,
// since a watch on a frozen member just goes quiet. It returns when see or etcd fails, or ctx ends.
func (c *Client) Follow(ctx context.Context, prefix string, see func([]*mvccpb.KeyValue) error) error {
	for {
		response, err := c.Do(ctx, clientv3.OpGet(prefix, clientv3.WithPrefix(), clientv3.WithSort(clientv3.SortByCreateRevision, clientv3.SortAscend)))
		if err != nil {
			return err
		}
		if err := see(response.Get().Kvs); err != nil {
			return err
		}
		limited, cancel := context.WithTimeout(ctx, c.lease/5)
		changes := c.Watch(clientv3.WithRequireLeader(limited), prefix, clientv3.WithPrefix(), clientv3.WithRev(response.Get().Header.Revision+1))
		if change := <-changes; len(change.Events) == 0 {
			<-limited.Done()
		}
		cancel()
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
}
