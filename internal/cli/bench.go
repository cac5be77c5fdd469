package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/connectome/connectome/client"
	"github.com/connectome/connectome/coordinator"
	"github.com/connectome/connectome/internal/bench"
	"github.com/connectome/connectome/internal/machine"
	"github.com/connectome/connectome/internal/standalone"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

type benchCommand struct {
	Output   string                `short:"o" default:"bench" help:"Folder for runtime.csv and runtime.svg." placeholder:"DIR"`
	Methods  []wordFlag[pb.Method] `default:"top,bd,wd,swk,hk,pi" help:"Methods to time in this process. The first is timed on workers too." placeholder:"METHOD"`
	MaxNodes uint32                `default:"64000" help:"Most nodes of a graph. The sizes double from 30."`
	Limit    time.Duration         `default:"1m" help:"Longest time for one distance. A series ends there."`
	Workers  *uint16               `help:"Time 1 to N workers, or none for 0 (default: one for each core, or all of --coordinator's)." placeholder:"N"`
	computeFlags
}

func (*benchCommand) Help() string {
	return `Each point is the distance between two complete float32 graphs, of 3 and of 5 modules. Drawing them is not timed.
Without --coordinator, the workers are processes of one slot on this machine.

Examples:

    connectome bench --limit 2s
    connectome bench --methods top --workers 8 -o scaling`
}

func (b *benchCommand) Run(ctx context.Context, con *console) error {
	if b.MaxNodes < 30 || b.Limit <= 0 || len(b.Methods) == 0 || b.Detach {
		return errors.New("bench needs a method, --max-nodes of at least 30 and a positive --limit, and cannot --detach")
	}
	if err := os.MkdirAll(b.Output, 0o777); err != nil {
		return err
	}
	e := &bench.Experiment{Seed: b.seed(), MaxNodes: int64(b.MaxNodes), Limit: b.Limit.Seconds()}
	here := b.computeFlags
	here.Coordinator = ""
	_, err := compute(&here, con, func(c *client.Client) (_ any, err error) {
		e.Note = c.Note
		for i := 0; i < len(b.Methods) && err == nil; i++ {
			err = e.Series(ctx, b.Methods[i].value, 0, c.TimeDistance)
		}
		return nil, err
	})
	if err == nil && (b.Workers == nil || *b.Workers > 0) {
		debug.FreeOSMemory() // for the workers
		err = b.onWorkers(ctx, con, e)
	}
	// What was measured is kept, even after an interrupt.
	if len(e.Points) > 0 {
		err = errors.Join(err,
			csvFile(filepath.Join(b.Output, "runtime.csv")).write(e.Table),
			plotFile(filepath.Join(b.Output, "runtime.svg")).write(e.Figure))
	}
	if err != nil {
		return err
	}
	return con.print(b.JSON, map[string]any{"points": e.Points}, e.Table())
}

func (b *benchCommand) onWorkers(ctx context.Context, con *console, e *bench.Experiment) error {
	asked := 0
	if b.Workers != nil {
		asked = int(*b.Workers)
	}
	measure := func(ctx context.Context, address string) error {
		_, err := onCluster(&clusterFlags{address, b.certsFlag}, con, func(c *client.Client) (any, error) {
			workers, err := c.Workers(ctx)
			if err == nil && len(workers) < max(asked, 1) {
				err = fmt.Errorf("%s has only %d workers", address, len(workers))
			}
			e.Note, c.Label = c.Note, "bench"
			for _, c.MaxWorkers = range bench.WorkerCounts(cmp.Or(asked, int(b.MaxWorkers), len(workers))) {
				if err == nil {
					err = e.Series(ctx, b.Methods[0].value, c.MaxWorkers, c.TimeDistance)
				}
			}
			return nil, err
		})
		return err
	}
	if b.Coordinator != "" {
		return measure(ctx, b.Coordinator)
	}
	dir, err := os.MkdirTemp(b.Scratch, "connectome-bench-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	workers := cmp.Or(asked, machine.Threads(int(b.Threads)))
	quiet := serverFlags{LogLevel: "warn"}
	return quiet.serve(con, "coordinator", func(log hclog.Logger, metrics prometheus.Registerer) error {
		return standalone.Run(ctx, standalone.Config{
			Coordinator: coordinator.Config{Listen: "127.0.0.1:0", EtcdListen: "127.0.0.1:0", Data: dir, Certs: b.Certs, Log: log, Metrics: metrics},
			Workers:     workers, Slots: 1, Memory: int64(b.Memory) / int64(workers), WorkerFlags: []string{"--log-level=warn"},
		}, measure)
	})
}
