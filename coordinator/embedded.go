package coordinator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.etcd.io/etcd/server/v3/embed"
	"go.etcd.io/etcd/server/v3/etcdserver/api/v3client"
	"go.etcd.io/etcd/server/v3/etcdserver/api/v3rpc"
	"go.etcd.io/etcd/server/v3/storage/datadir"
	"google.golang.org/grpc"

	"github.com/connectome/connectome/internal/certs"
	"github.com/connectome/connectome/internal/etcd"
	"github.com/connectome/connectome/internal/logging"
	"github.com/connectome/connectome/internal/rpc"
)

// defaultQuota is the most that etcd suggests.
const defaultQuota = 8 << 30

// An embeddedEtcd is a cluster of one member inside the coordinator. It opens no port of its own making: its gRPC service
// is served here, so that it checks roles like every other link, and has no HTTP side.
type embeddedEtcd struct {
	lock    *flock.Flock
	member  *embed.Etcd
	server  *grpc.Server
	address string
	client  *etcd.Client
}

func embedEtcd(ctx context.Context, config Config, id *certs.Identity) (_ *embeddedEtcd, err error) {
	if err := os.MkdirAll(config.Data, 0o700); err != nil {
		return nil, err
	}
	e := &embeddedEtcd{lock: flock.New(filepath.Join(config.Data, "lock"))}
	if locked, err := e.lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, fmt.Errorf("%s: another coordinator is using this folder; a standby needs --etcd and --store", config.Data)
	}
	defer func() {
		if err != nil {
			_ = e.close()
		}
	}()
	if err := e.start(ctx, config); err != nil {
		return nil, fmt.Errorf("%s: etcd: %w", config.Data, err)
	}
	secured, err := id.ServerConfig(certs.Worker, certs.Coordinator)
	if err != nil {
		return nil, err
	}
	listener, address, err := rpc.Listen(config.EtcdListen, "")
	if err != nil {
		return nil, fmt.Errorf("--etcd-listen: %w", err)
	}
	e.address, e.server = address, v3rpc.Server(e.member.Server, secured, nil, rpc.Pings)
	go func() { _ = e.server.Serve(listener) }()

	// The lock shows that no earlier leader lives, and no standby can outlive this etcd, so a short lease would gain nothing.
	config.Etcd.Lease, config.Etcd.Endpoints = 5*time.Minute, []string{address}
	inner := v3client.New(e.member.Server)
	inner.Maintenance = defragmenter{inner.Maintenance, e.member}
	e.client = etcd.Wrap(inner, config.Etcd, config.Log)
	_, err = e.client.Do(ctx, clientv3.OpDelete(e.client.Key(candidateKeys), clientv3.WithPrefix()))
	return e, err
}

func (e *embeddedEtcd) start(ctx context.Context, config Config) (err error) {
	c := embed.NewConfig()
	c.Name, c.Dir = "connectome", filepath.Join(config.Data, "etcd")
	c.InitialCluster = c.InitialClusterFromName(c.Name)
	c.ListenPeerUrls, c.ListenClientUrls = nil, nil
	c.TickMs, c.ElectionMs = 20, 100 // a lone member need not wait for votes
	c.QuotaBackendBytes = cmp.Or(config.EtcdQuota, defaultQuota)
	if database, err := os.Stat(datadir.ToBackendFileName(c.Dir)); err == nil {
		// A full one needs room to elect this coordinator, or nobody could collect.
		c.QuotaBackendBytes = max(c.QuotaBackendBytes, database.Size()+c.QuotaBackendBytes/16)
	}
	c.SnapshotCount, c.SnapshotCatchUpEntries = 500, 10 // entries are large, and stay in memory until a snapshot
	c.ZapLoggerBuilder = embed.NewZapLoggerBuilder(logging.Zap(config.Log.Named("etcd")))
	if e.member, err = embed.StartEtcd(c); err != nil {
		return err
	}
	select {
	case <-e.member.Server.ReadyNotify():
		return nil
	case <-e.member.Server.StopNotify():
		return errEtcdStopped
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// A defragmenter mends etcd's in-process client, whose own Defragment panics for want of a health service to notify.
type defragmenter struct {
	clientv3.Maintenance
	member *embed.Etcd
}

func (d defragmenter) Defragment(context.Context, string) (*clientv3.DefragmentResponse, error) {
	return &clientv3.DefragmentResponse{}, d.member.Server.Defragment()
}

var errEtcdStopped = errors.New("the embedded etcd stopped")

// watch returns an error if etcd stops before ctx ends.
func (e *embeddedEtcd) watch(ctx context.Context) error {
	select {
	case <-e.member.Server.StopNotify():
		return errEtcdStopped
	case <-ctx.Done():
		return nil
	}
}

func (e *embeddedEtcd) close() error {
	if e.server != nil {
		e.server.Stop()
	}
	if e.client != nil {
		_ = e.client.Close() // an in-process client reports only that it is closed
	}
	if e.member != nil {
		e.member.Close()
	}
	return e.lock.Unlock()
}
