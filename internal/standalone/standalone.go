// Package standalone runs a whole cluster on this machine: etcd and the coordinator in this process, and workers as its
// children, which share the coordinator's store.
package standalone

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/hashicorp/go-hclog"
	"golang.org/x/sync/errgroup"

	"github.com/connectome/connectome/coordinator"
	"github.com/connectome/connectome/internal/machine"
)

// Config sets up a cluster. The running program must be one that has the command `worker`.
type Config struct {
	Coordinator coordinator.Config
	Workers     int
	// Slots and Memory are each worker's. Zero gives each an equal share of the machine.
	Slots       int
	Memory      int64
	WorkerFlags []string
}

// Run calls use with the coordinator's address once every worker is ready. When it returns, no process is left.
func Run(ctx context.Context, config Config, use func(ctx context.Context, address string) error) error {
	server, err := coordinator.Open(ctx, config.Coordinator)
	if err != nil {
		return err
	}
	shares := max(config.Workers, 1)
	args := slices.Concat([]string{
		"worker", "--tethered", "--etcd=" + server.Etcd()[0], "--store=" + server.Store(), "--certs=" + config.Coordinator.Certs,
		fmt.Sprint("--slots=", cmp.Or(config.Slots, (machine.Threads(0)+shares-1)/shares)),
		fmt.Sprint("--memory=", cmp.Or(config.Memory, machine.Memory(0)/int64(shares))),
	}, config.WorkerFlags)

	// The coordinator stops first, so that it does not take the workers' end for a fault.
	serving, stop := context.WithCancel(ctx)
	defer stop()
	working, dismiss := context.WithCancel(context.WithoutCancel(ctx))
	defer dismiss()
	group, serving := errgroup.WithContext(serving)
	group.Go(func() error {
		defer dismiss()
		return server.Serve(serving)
	})
	ready := make(chan struct{})
	for range config.Workers {
		group.Go(func() error { return keepWorker(working, serving.Done(), ready, args, config.Coordinator.Log) })
	}
	for server.ReadyWorkers() < config.Workers && serving.Err() == nil {
		time.Sleep(2 * time.Millisecond)
	}
	close(ready)
	if err = context.Cause(serving); err == nil {
		err = use(serving, server.Address())
	}
	stop()
	return errors.Join(cmp.Or(group.Wait(), err), server.Close())
}

// keepWorker runs a worker until ctx ends. It starts it again when it dies, unless that is before ready, or after stopping.
func keepWorker(ctx context.Context, stopping, ready <-chan struct{}, args []string, log hclog.Logger) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	for {
		cmd := exec.CommandContext(ctx, program, args...)
		cmd.Args[0], cmd.Stderr = os.Args[0], os.Stderr
		if _, err := cmd.StdinPipe(); err != nil { // the tether
			return err
		}
		err := cmd.Run()
		select {
		case <-stopping:
			return nil
		case <-time.After(100 * time.Millisecond): // a terminal's interrupt may reach the worker first
		}
		select {
		case <-ready:
			log.Warn("a worker has ended, and is started again", "cause", cmp.Or(err, errors.New("it was told to")))
		default:
			return fmt.Errorf("a worker could not start: %w", err)
		}
	}
}
