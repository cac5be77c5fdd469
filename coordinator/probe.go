package coordinator

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/connectome/connectome/internal/rpc"
	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// A probe is a blob that a leader keeps in its store, by which workers and standbys tell that theirs is the same one.
func probeText(leaderKey string) []byte { return []byte("the store of " + leaderKey) }

// putProbe first enrols the cluster in the store, so that no other one collects there.
func (r *records) putProbe(ctx context.Context) (*pb.Blob, error) {
	text := probeText(r.leaderKey)
	blob := store.Name(text)
	if present, err := r.blobs.Has(ctx, blob); present || err != nil {
		return blob, err
	}
	host, _ := os.Hostname()
	note := fmt.Sprintf("The cluster with the prefix %s in etcd, led from %s since %s.\n", r.etcd.Key(""), host, time.Now().Format(time.RFC3339))
	if err := r.blobs.Enrol(ctx, r.cluster, note); err != nil {
		return nil, err
	}
	return r.blobs.Put(ctx, text)
}

func (r *records) keepProbe(ctx context.Context) error {
	for first := true; first || rpc.Pause(ctx, r.etcd.TTL()/2); first = false {
		_, _ = r.putProbe(ctx) // a store that fails says so to the jobs
	}
	return nil
}

// checkStore fails a standby that has long looked for its leader's probe in vain: it would lose the jobs' inputs.
// since is when it began to look, or zero once it has found the probe.
func (c *Coordinator) checkStore(ctx context.Context, leaderKey string, since *time.Time) error {
	if since.IsZero() {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, c.etcd.TTL()/5)
	defer cancel()
	switch present, err := c.blobs.Has(ctx, store.Name(probeText(leaderKey))); {
	case present:
		*since = time.Time{}
	case err == nil && time.Since(*since) > 3*c.etcd.TTL(): // so the leader is no dead one
		return fmt.Errorf("%s is not the leader's store; give every coordinator the same shared --store", c.Store())
	}
	return nil
}
