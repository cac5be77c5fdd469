package etcd

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
)

// defragmentPatience is for a member to copy a file of 8 GiB.
const defragmentPatience = 10 * time.Minute

// DropHistory compacts etcd up to its present revision.
func (c *Client) DropHistory(ctx context.Context, options ...clientv3.CompactOption) error {
	return c.Retry(ctx, func(ctx context.Context) error {
		now, err := c.Get(ctx, c.prefix, clientv3.WithCountOnly())
		if err != nil {
			return err
		}
		if _, err = c.Compact(ctx, now.Header.Revision, options...); errors.Is(err, rpctypes.ErrCompacted) {
			return nil
		}
		return err
	})
}

// Reclaim does nothing unless etcd has raised its alarm for want of space, and so refuses to put keys and grant leases.
// It then compacts, shrinks each member's file and disarms. If that made no room, the next write raises the alarm again.
func (c *Client) Reclaim(ctx context.Context) (wasFull bool, err error) {
	var raised *clientv3.AlarmResponse
	if err := c.Retry(ctx, func(ctx context.Context) (err error) {
		raised, err = c.AlarmList(ctx)
		return err
	}); err != nil {
		return false, err
	}
	alarms := slices.DeleteFunc(raised.Alarms, func(a *etcdserverpb.AlarmMember) bool { return a.Alarm != etcdserverpb.AlarmType_NOSPACE })
	if len(alarms) == 0 {
		return false, nil
	}
	c.log.Warn("etcd is full, and is compacted and defragmented")
	if err := c.DropHistory(ctx, clientv3.WithCompactPhysical()); err != nil {
		return true, err
	}
	for _, member := range c.members {
		limited, cancel := context.WithTimeout(ctx, defragmentPatience)
		_, err := c.Defragment(limited, member)
		cancel()
		if err != nil {
			return true, fmt.Errorf("etcd at %s: defragmenting: %w", member, err)
		}
	}
	return true, c.Retry(ctx, func(ctx context.Context) error {
		for _, alarm := range alarms {
			if _, err := c.AlarmDisarm(ctx, (*clientv3.AlarmMember)(alarm)); err != nil {
				return err
			}
		}
		return nil
	})
}

var errAwaitingSpace = errors.New("etcd is full; `connectome jobs collect` makes room")

// awaitSpace has [Client.Retry] outwait a full etcd.
func awaitSpace(err error) error {
	if errors.Is(err, rpctypes.ErrNoSpace) {
		return errAwaitingSpace
	}
	return err
}
