package coordinator

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"time"

	"go.etcd.io/etcd/api/v3/mvccpb"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"

	"github.com/connectome/connectome/internal/etcd"
	"github.com/connectome/connectome/proto/connectome/v1/services"
)

// Each coordinator holds a key in this folder, and the one with the oldest leads.
const candidateKeys = "coordinators/"

// standForElection leads whenever it may, until ctx ends or etcd refuses for good.
func (c *Coordinator) standForElection(ctx context.Context) error {
	space := &etcdSpace{etcd: c.etcd, site: c.config.Etcd.CA != ""}
	for {
		if err := space.reclaim(ctx, 0); err != nil && ctx.Err() == nil { // a full etcd grants no lease
			c.log.Warn("etcd may be full", "error", err)
		}
		key := c.etcd.Key(candidateKeys + rand.Text())
		err := c.etcd.Hold(ctx, key, c.address, func(ctx context.Context) error {
			revision, err := c.awaitTurn(ctx, key)
			if err != nil {
				return err
			}
			return c.lead(ctx, &records{etcd: c.etcd, space: space, blobs: c.blobs, location: c.Store(), leaderKey: key, term: revision})
		})
		if ctx.Err() != nil || !errors.Is(err, etcd.ErrLeaseLost) {
			return err
		}
		c.log.Warn("standing for election again", "cause", err)
	}
}

// awaitTurn returns the revision that created key, once no older candidate is left.
func (c *Coordinator) awaitTurn(ctx context.Context, key string) (revision int64, err error) {
	elected, leader := errors.New("elected"), ""
	var since time.Time
	err = c.etcd.Follow(ctx, c.etcd.Key(candidateKeys), func(candidates []*mvccpb.KeyValue) error {
		switch slices.IndexFunc(candidates, func(kv *mvccpb.KeyValue) bool { return string(kv.Key) == key }) {
		case -1:
			return etcd.ErrLeaseLost
		case 0:
			revision = candidates[0].CreateRevision
			return elected
		}
		if first := candidates[0]; string(first.Key) != leader {
			leader, since = string(first.Key), time.Now()
			c.log.Info("standing by", "leader", string(first.Value))
		}
		return c.checkStore(ctx, leader, &since)
	})
	if errors.Is(err, elected) {
		return revision, nil
	}
	return 0, err
}

// setTerm opens the services to callers or, with nil, closes them.
func (c *Coordinator) setTerm(t *term) {
	c.term.Store(t)
	serving := healthpb.HealthCheckResponse_NOT_SERVING
	if t != nil {
		serving = healthpb.HealthCheckResponse_SERVING
	}
	c.health.SetServingStatus(services.CoordinatorService_ServiceDesc.ServiceName, serving)
}
