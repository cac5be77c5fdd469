package coordinator

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"

	"github.com/connectome/connectome/internal/etcd"
)

// compactInterval is how often etcd's history is dropped, and the least time between rewrites of a full etcd's file
// that nobody has asked for.
const compactInterval = 5 * time.Minute

// etcdSpace keeps etcd within its quota.
type etcdSpace struct {
	etcd *etcd.Client
	// site says that etcd is a site's own, whose upkeep is left to the site.
	site bool

	mu        sync.Mutex
	reclaimed time.Time
}

// compact drops etcd's history, which nothing here reads.
func (s *etcdSpace) compact(ctx context.Context) error {
	if s.site {
		return nil
	}
	return s.etcd.DropHistory(ctx)
}

// reclaim makes a full etcd take writes again, if it has not tried within interval.
func (s *etcdSpace) reclaim(ctx context.Context, interval time.Duration) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.site || time.Since(s.reclaimed) < interval {
		return nil
	}
	wasFull, err := s.etcd.Reclaim(ctx)
	if wasFull && err == nil {
		s.reclaimed = time.Now()
	}
	return err
}

// retry is [etcd.Client.Retry] for a write. If etcd is full, it reclaims what no record needs and tries once more.
func (s *etcdSpace) retry(ctx context.Context, write func(context.Context) error) error {
	err := s.etcd.Retry(ctx, write)
	if errors.Is(err, rpctypes.ErrNoSpace) {
		if failure := s.reclaim(ctx, compactInterval); failure != nil {
			return errors.Join(err, failure)
		}
		err = s.etcd.Retry(ctx, write)
	}
	if errors.Is(err, rpctypes.ErrNoSpace) {
		return fmt.Errorf("%w; make room with `connectome jobs collect`", err)
	}
	return err
}
