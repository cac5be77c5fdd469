package cli

import (
	"errors"
	"os"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/connectome/connectome/internal/etcd"
	"github.com/connectome/connectome/internal/logging"
	"github.com/connectome/connectome/internal/monitor"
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
