// Package worker registers in etcd, and runs the tasks that the leading coordinator sends.
//
// It knows no kind of task: it runs the functions that the program has linked. It keeps nothing that it cannot lose.
package worker

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"math"
	"net"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
	"google.golang.org/grpc"
	"google.golang.org/grpc/health"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection"
	"google.golang.org/protobuf/proto"

	"github.com/connectome/connectome/internal/certs"
	"github.com/connectome/connectome/internal/etcd"
	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/kernel"
	"github.com/connectome/connectome/internal/machine"
	"github.com/connectome/connectome/internal/rpc"
	"github.com/connectome/connectome/internal/store"
	"github.com/connectome/connectome/internal/store/locate"
	pb "github.com/connectome/connectome/proto/connectome/v1"
	"github.com/connectome/connectome/proto/connectome/v1/services"
)

// Config sets up a worker.
type Config struct {
	// Listen is where the coordinator calls, and Advertise, if set, how it reaches that.
	Listen, Advertise string
	// Slots and Memory bound the worker. Zero takes what the machine has.
	Slots  int
	Memory int64
	// Store is the coordinator's folder or s3:// URL. If it is empty, blobs travel through the coordinator.
	Store string
	// Scratch is where an upload to a bucket waits.
	Scratch string
	// Certs is the folder of credentials. The default is the user's own.
	Certs string
	Etcd  etcd.Config

	Log hclog.Logger
	// Metrics may be nil.
	Metrics prometheus.Registerer
}

type worker struct {
	services.UnimplementedWorkerServiceServer
	log      hclog.Logger
	identity *certs.Identity
	self     *pb.Worker
	shared   store.Managed // nil if blobs travel through the coordinator
	cache    *store.Cache
	// The coordinator keeps within these too, but tasks that an earlier leader sent may still be winding down.
	slots, memory *semaphore.Weighted
	// syncing bounds the tasks that have left their slots and wait for the disk.
	syncing  *semaphore.Weighted
	draining <-chan struct{}
	running  prometheus.Gauge
	finished prometheus.Counter

	mu      sync.Mutex
	current *session // the latest, which may have ended
	refusal string   // the last that was logged
}

// Run serves until ctx ends, and then drains: it takes no more tasks, and returns when those that it has are reported.
func Run(ctx context.Context, config Config) error {
	identity, err := certs.Load(config.Certs, certs.Worker)
	// The first coordinator may have been started in the same breath, and still be making the credentials.
	for tries := 0; errors.Is(err, fs.ErrNotExist) && tries < 20 && rpc.Pause(ctx, 100*time.Millisecond); tries++ {
		identity, err = certs.Load(config.Certs, certs.Worker)
	}
	if err != nil {
		return err
	}
	w := newWorker(config, identity, ctx.Done())
	if config.Store != "" {
		if w.shared, err = locate.Open(ctx, config.Store, config.Scratch); err != nil {
			return err
		}
		defer func() { _ = w.shared.Close() }()
	}
	registry, err := etcd.Connect(config.Etcd, identity, config.Log)
	if err != nil {
		return err
	}
	defer func() { _ = registry.Close() }()
	server, checks, err := w.newServer()
	if err != nil {
		return err
	}
	var listener net.Listener
	if listener, w.self.Address, err = rpc.Listen(config.Listen, config.Advertise); err != nil {
		return err
	}
	w.log.Info("worker listening", "listen", listener.Addr().String(), "advertise", w.self.GetAddress(), "slots", w.self.GetSlots())

	// The registration outlasts ctx, since the coordinator gives up on the tasks of a worker that has none.
	registered, unregister := context.WithCancel(context.WithoutCancel(ctx))
	defer unregister()
	group, failed := errgroup.WithContext(registered)
	group.Go(func() error { return server.Serve(listener) })
	group.Go(func() error { return w.register(failed, registry) })
	select {
	case <-ctx.Done():
		checks.Shutdown()
		w.awaitDismissal()
	case <-failed.Done():
	}
	unregister()
	server.Stop()
	if err := group.Wait(); ctx.Err() == nil {
		return err
	}
	return nil
}

func newWorker(config Config, identity *certs.Identity, draining <-chan struct{}) *worker {
	slots, budget := machine.Threads(config.Slots), machine.Memory(config.Memory)
	cached := budget / 8
	factory := promauto.With(config.Metrics)
	return &worker{
		log: config.Log, identity: identity, cache: store.NewCache(cached), draining: draining,
		self:  &pb.Worker{Instance: rand.Text(), Slots: int32(slots), Memory: budget - cached, Version: job.Version(kernel.Class())},
		slots: semaphore.NewWeighted(int64(slots)), memory: semaphore.NewWeighted(budget - cached),
		syncing:  semaphore.NewWeighted(32 + int64(slots)),
		running:  factory.NewGauge(prometheus.GaugeOpts{Name: "connectome_worker_tasks_running", Help: "Tasks that hold a slot."}),
		finished: factory.NewCounter(prometheus.CounterOpts{Name: "connectome_worker_tasks_total", Help: "Tasks that have ended, in any way."}),
	}
}

func (w *worker) newServer() (*grpc.Server, *health.Server, error) {
	secured, err := w.identity.ServerConfig(certs.Coordinator, certs.Worker)
	if err != nil {
		return nil, nil, err
	}
	server := rpc.NewServer(secured, math.MaxInt32, func(ctx context.Context, service string) error {
		if service == services.WorkerService_ServiceDesc.ServiceName {
			return rpc.RequireRole(ctx, certs.Coordinator)
		}
		return nil
	})
	checks := health.NewServer()
	services.RegisterWorkerServiceServer(server, w)
	healthpb.RegisterHealthServer(server, checks)
	reflection.Register(server)
	return server, checks, nil
}

// register keeps the worker in etcd until ctx ends or etcd refuses for good.
func (w *worker) register(ctx context.Context, registry *etcd.Client) error {
	value, err := proto.Marshal(w.self)
	if err != nil {
		return err
	}
	for {
		err := registry.Hold(ctx, registry.Key(etcd.Workers+w.self.GetAddress()), string(value), func(ctx context.Context) error {
			<-ctx.Done()
			return context.Cause(ctx)
		})
		if ctx.Err() != nil || !errors.Is(err, etcd.ErrLeaseLost) {
			return err
		}
		w.log.Warn("registering again", "cause", err)
	}
}

// awaitDismissal waits for the coordinator to hang up, which it does once every task is reported.
func (w *worker) awaitDismissal() {
	w.mu.Lock()
	s := w.current
	w.mu.Unlock()
	if s != nil && s.ctx.Err() == nil {
		w.log.Info("draining; a second signal stops at once")
		<-s.ctx.Done()
	}
}
