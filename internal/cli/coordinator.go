package cli

import (
	"cmp"
	"context"
	"errors"
	"runtime/debug"

	"github.com/hashicorp/go-hclog"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/connectome/connectome/coordinator"
	"github.com/connectome/connectome/internal/machine"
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
