// Package coordinator accepts jobs, shards them over the workers that are registered in etcd, and keeps what is done.
//
// It knows no kind of job: it runs the functions that the program has linked. Of several coordinators that share an etcd
// and a store, one leads. All that a leader holds in memory belongs to its term, and the next rebuilds it from etcd.
package coordinator

import (
	"context"
	"errors"
	"net"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/hashicorp/go-hclog"
	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"
	"google.golang.org/grpc/health"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection"

	"github.com/connectome/connectome/internal/certs"
	"github.com/connectome/connectome/internal/etcd"
	"github.com/connectome/connectome/internal/rpc"
	"github.com/connectome/connectome/internal/store"
	"github.com/connectome/connectome/internal/store/locate"
	"github.com/connectome/connectome/internal/store/remote"
	"github.com/connectome/connectome/proto/connectome/v1/services"
)

// Config sets up a coordinator.
type Config struct {
	// Listen is where clients call, and Advertise, if set, how workers reach that.
	Listen, Advertise string
	// Data is the folder for the embedded etcd and the default store.
	Data string
	// Store is a folder or an s3:// URL. The default is the folder blobs in Data.
	Store string
	// Certs is the folder of credentials, which is filled if it has none. The default is the user's own.
	Certs string
	// Etcd is embedded if it has no endpoints, and then serves workers at EtcdListen.
	Etcd       etcd.Config
	EtcdListen string
	// EtcdQuota is the bytes that the embedded etcd may hold. The default is 8 GiB.
	EtcdQuota int64

	Log hclog.Logger
	// Metrics may be nil.
	Metrics prometheus.Registerer
}

// Coordinator has its ports and its files open.
type Coordinator struct {
	config   Config
	log      hclog.Logger
	identity *certs.Identity
	listener net.Listener
	address  string
	server   *grpc.Server
	health   *health.Server
	blobs    store.Managed
	etcd     *etcd.Client
	embedded *embeddedEtcd // nil if etcd is external
	metrics  *metrics
	term     atomic.Pointer[term] // nil in a standby
	closers  []func() error
}

// Open prepares a coordinator, which the caller must Close.
func Open(ctx context.Context, config Config) (*Coordinator, error) {
	c := &Coordinator{config: config, log: config.Log, health: health.NewServer()}
	c.metrics = newMetrics(config.Metrics, c.term.Load)
	for _, step := range []func(context.Context) error{c.loadIdentity, c.listen, c.openEtcd, c.openStore, c.makeServer} {
		if err := step(ctx); err != nil {
			return nil, errors.Join(err, c.Close())
		}
	}
	return c, nil
}

func (c *Coordinator) loadIdentity(context.Context) error {
	dir, err := certs.Dir(c.config.Certs)
	if err != nil {
		return err
	}
	if made, err := certs.Ensure(dir); err != nil {
		return err
	} else if made {
		c.log.Info("made the cluster's credentials", "folder", dir)
	}
	c.identity, err = certs.Load(dir, certs.Coordinator)
	return err
}

func (c *Coordinator) listen(context.Context) (err error) {
	if c.listener, c.address, err = rpc.Listen(c.config.Listen, c.config.Advertise); err == nil {
		c.closers = append(c.closers, c.listener.Close)
	}
	return err
}

func (c *Coordinator) openEtcd(ctx context.Context) (err error) {
	if len(c.config.Etcd.Endpoints) > 0 {
		if c.etcd, err = etcd.Connect(c.config.Etcd, c.identity, c.log); err == nil {
			c.closers = append(c.closers, c.etcd.Close)
		}
		return err
	}
	if c.embedded, err = embedEtcd(ctx, c.config, c.identity); err != nil {
		return err
	}
	c.etcd, c.closers = c.embedded.client, append(c.closers, c.embedded.close)
	return nil
}

func (c *Coordinator) openStore(ctx context.Context) (err error) {
	if c.blobs, err = locate.Open(ctx, c.Store(), ""); err == nil {
		c.closers = append(c.closers, c.blobs.Close)
	}
	return err
}

func (c *Coordinator) makeServer(context.Context) error {
	secured, err := c.identity.ServerConfig(certs.Client, certs.Worker, certs.Coordinator)
	if err != nil {
		return err
	}
	c.server = rpc.NewServer(secured, maxSpecSize, c.admit)
	services.RegisterCoordinatorServiceServer(c.server, service{c: c})
	services.RegisterBlobServiceServer(c.server, remote.Server{Store: c.blobs})
	healthpb.RegisterHealthServer(c.server, c.health)
	reflection.Register(c.server)
	c.setTerm(nil)
	return nil
}

// Address returns where clients and workers reach the coordinator.
func (c *Coordinator) Address() string { return c.address }

// Etcd returns the endpoints at which workers register.
func (c *Coordinator) Etcd() []string {
	if c.embedded != nil {
		return []string{c.embedded.address}
	}
	return c.config.Etcd.Endpoints
}

// Store returns the folder or URL of the store.
func (c *Coordinator) Store() string {
	if c.config.Store != "" {
		return c.config.Store
	}
	return filepath.Join(c.config.Data, "blobs")
}

// ReadyWorkers returns how many workers take this coordinator's tasks, or -1 while it does not lead.
func (c *Coordinator) ReadyWorkers() int {
	if t := c.term.Load(); t != nil {
		return len(t.tasks.ready())
	}
	return -1
}

// Serve stands for election and answers calls until ctx ends. Unfinished jobs wait in etcd for the next leader.
func (c *Coordinator) Serve(ctx context.Context) error {
	c.log.Info("coordinator listening", "listen", c.listener.Addr().String(), "advertise", c.address, "etcd", strings.Join(c.Etcd(), ","))
	group, running := errgroup.WithContext(ctx)
	group.Go(func() error { return c.server.Serve(c.listener) })
	group.Go(func() error {
		defer c.server.Stop() // every call is safe to repeat, so none is waited for
		return c.standForElection(running)
	})
	if c.embedded != nil {
		group.Go(func() error { return c.embedded.watch(running) })
	}
	if err := group.Wait(); ctx.Err() == nil {
		return err
	}
	return nil
}

// Close frees the ports and files. Serve must have returned.
func (c *Coordinator) Close() (err error) {
	for _, closer := range slices.Backward(c.closers) {
		if failure := closer(); !errors.Is(failure, net.ErrClosed) && !errors.Is(failure, context.Canceled) {
			err = errors.Join(err, failure)
		}
	}
	return err
}
