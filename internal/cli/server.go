package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"runtime/debug"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/connectome/connectome/coordinator"
	"github.com/connectome/connectome/internal/etcd"
	"github.com/connectome/connectome/internal/logging"
	"github.com/connectome/connectome/internal/machine"
	"github.com/connectome/connectome/internal/monitor"
	"github.com/connectome/connectome/worker"
)

// serverFlags belong to every command that serves.
type serverFlags struct {
	certsFlag
	LogLevel string `group:"Watching" enum:",trace,debug,info,warn,error" default:"" env:"CONNECTOME_LOG_LEVEL" help:"trace, debug, info, warn or error (default: info)." placeholder:"LEVEL"`
	LogJSON  bool   `group:"Watching" env:"CONNECTOME_LOG_JSON" help:"Log one JSON object a line."`
	Metrics  string `group:"Watching" help:"Serve /metrics and /healthz here, in plain HTTP." placeholder:"HOST:PORT"`
}

// serve calls run with the process's logger and its registry of metrics.
func (f *serverFlags) serve(con *console, name string, run func(hclog.Logger, prometheus.Registerer) error) error {
	log := hclog.New(&hclog.LoggerOptions{Name: name, Output: con.err, Level: hclog.LevelFromString(f.LogLevel), JSONFormat: f.LogJSON})
	logging.CaptureGRPC(log)
	registry := prometheus.NewRegistry()
	if f.Metrics != "" {
		stop, err := monitor.Serve(f.Metrics, registry, log)
		if err != nil {
			return err
		}
		defer stop()
	}
	err := run(log, registry)
	if _, said := errors.AsType[exitCode](err); err != nil && !said && f.LogJSON {
		log.Error("stopping", "error", err)
		return exitCode(1)
	}
	return err
}

// etcdFlags say how to use an etcd, apart from where it is.
type etcdFlags struct {
	EtcdPrefix string `group:"etcd" default:"/connectome" help:"Start of this cluster's keys." placeholder:"PREFIX"`
	Lease      span   `group:"etcd" default:"10s" help:"How long this process may be silent before it counts as lost."`
	EtcdCA     string `group:"etcd" name:"etcd-ca" type:"existingfile" help:"Authority of a site's own etcd." placeholder:"FILE"`
	EtcdCert   string `group:"etcd" type:"existingfile" and:"etcd-pair" help:"Certificate to show a site's own etcd." placeholder:"FILE"`
	EtcdKey    string `group:"etcd" type:"existingfile" and:"etcd-pair" help:"Its key." placeholder:"FILE"`
	EtcdUser   string `group:"etcd" help:"User in a site's own etcd. The password is read from CONNECTOME_ETCD_PASSWORD." placeholder:"NAME"`
}

func (f *etcdFlags) config(endpoints []string) (etcd.Config, error) {
	switch {
	case time.Duration(f.Lease) < 2*time.Second:
		return etcd.Config{}, errors.New("--lease must be 2s or more, which is the least that etcd grants")
	case f.EtcdCert != "" && f.EtcdCA == "":
		return etcd.Config{}, errors.New("--etcd-cert needs --etcd-ca")
	case f.EtcdCA != "" && len(endpoints) == 0:
		return etcd.Config{}, errors.New("--etcd-ca needs --etcd")
	}
	return etcd.Config{
		Endpoints: endpoints, Prefix: f.EtcdPrefix, Lease: time.Duration(f.Lease),
		CA: f.EtcdCA, Cert: f.EtcdCert, Key: f.EtcdKey, User: f.EtcdUser, Password: os.Getenv("CONNECTOME_ETCD_PASSWORD"),
	}, nil
}

const (
	defaultListen     = "127.0.0.1:7460"
	defaultEtcdListen = "127.0.0.1:7461"
	defaultData       = "connectome-data"
)

type coordinatorCommand struct {
	Listen     string   `help:"Where clients call (default: 127.0.0.1:7460)." placeholder:"HOST:PORT"`
	Advertise  string   `help:"How workers reach --listen (default: that address, or this host's name)." placeholder:"HOST[:PORT]"`
	Data       string   `help:"Folder for the embedded etcd and the default store (default: connectome-data)." placeholder:"DIR"`
	Store      string   `help:"Keep blobs in this shared folder, or in s3://BUCKET/PREFIX (default: blobs, in --data)." placeholder:"URL"`
	Etcd       []string `group:"etcd" xor:"etcd" help:"Use this etcd, and embed none." placeholder:"HOST:PORT"`
	EtcdListen string   `group:"etcd" xor:"etcd" help:"Where the embedded etcd serves workers (default: 127.0.0.1:7461)." placeholder:"HOST:PORT"`
	etcdFlags
	serverFlags
}

func (*coordinatorCommand) Help() string {
	return `Examples:

    connectome coordinator --data cluster
    connectome coordinator --data cluster --listen :7460 --etcd-listen :7461
    connectome coordinator --listen :7460 --etcd etcd1:2379,etcd2:2379,etcd3:2379 --store /shared/blobs`
}

func (c *coordinatorCommand) Run(ctx context.Context, con *console) error {
	registry, err := c.config(c.Etcd)
	if err != nil {
		return err
	}
	debug.SetMemoryLimit(machine.Memory(0))
	return c.serve(con, "coordinator", func(log hclog.Logger, metrics prometheus.Registerer) error {
		server, err := coordinator.Open(ctx, coordinator.Config{
			Listen: cmp.Or(c.Listen, defaultListen), Advertise: c.Advertise, Data: cmp.Or(c.Data, defaultData), Store: c.Store, Certs: c.Certs,
			Etcd: registry, EtcdListen: cmp.Or(c.EtcdListen, defaultEtcdListen), Log: log, Metrics: metrics,
		})
		if err != nil {
			return err
		}
		return errors.Join(server.Serve(ctx), server.Close())
	})
}

type workerCommand struct {
	Listen    string   `default:"127.0.0.1:0" help:"Where the coordinator calls. Use :0 when that is on another host."`
	Advertise string   `help:"How the coordinator reaches --listen (default: that address, or this host's name)." placeholder:"HOST[:PORT]"`
	Slots     uint16   `help:"Tasks to run at once (default: one for each core)." placeholder:"N"`
	Memory    byteSize `help:"Memory to use, such as 4GiB (default: three quarters of the machine's)." placeholder:"SIZE"`
	Store     string   `help:"The coordinator's shared folder or bucket, to use directly (default: blobs travel through the coordinator)." placeholder:"URL"`
	Scratch   string   `type:"existingdir" help:"Folder in which uploads to a bucket wait (default: the temporary folder)." placeholder:"DIR"`
	Etcd      []string `group:"etcd" help:"The etcd to register in (default: 127.0.0.1:7461)." placeholder:"HOST:PORT"`
	etcdFlags
	serverFlags
	// Tethered is how `up` makes sure that its workers end with it, even if it is killed.
	Tethered bool `hidden:"" help:"Stop at once when standard input closes."`
}

func (*workerCommand) Help() string {
	return `On SIGTERM a worker finishes its tasks and then leaves. Examples:

    connectome worker --etcd 127.0.0.1:7461
    connectome worker --etcd login1:7461 --listen :0 --store /shared/blobs`
}

func (w *workerCommand) Run(ctx context.Context, con *console) error {
	if len(w.Etcd) == 0 {
		w.Etcd = []string{defaultEtcdListen}
	}
	registry, err := w.config(w.Etcd)
	if err != nil {
		return err
	}
	if w.Tethered {
		go func() {
			_, _ = io.Copy(io.Discard, os.Stdin)
			os.Exit(0)
		}()
	}
	memory := machine.Memory(int64(w.Memory))
	debug.SetMemoryLimit(memory)
	return w.serve(con, "worker", func(log hclog.Logger, metrics prometheus.Registerer) error {
		return worker.Run(ctx, worker.Config{
			Listen: w.Listen, Advertise: w.Advertise, Slots: int(w.Slots), Memory: memory, Store: w.Store, Scratch: w.Scratch,
			Certs: w.Certs, Etcd: registry, Log: log, Metrics: metrics,
		})
	})
}
