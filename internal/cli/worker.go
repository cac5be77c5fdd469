package cli

import (
	"context"
	"io"
	"os"
	"runtime/debug"

	"github.com/hashicorp/go-hclog"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/connectome/connectome/internal/machine"
	"github.com/connectome/connectome/worker"
)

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
	return `On SIGTERM a worker finishes its tasks and then leaves.

Examples:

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
