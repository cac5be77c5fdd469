package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/connectome/connectome/coordinator"
	"github.com/connectome/connectome/internal/standalone"
)

type upCommand struct {
	Command    []string `arg:"" optional:"" help:"After --, a command to run with CONNECTOME_COORDINATOR set. The cluster then has free ports and a temporary folder, and ends with it."`
	Workers    uint16   `default:"2" help:"Worker processes."`
	Slots      uint16   `help:"Tasks that each worker runs at once (default: an equal share of the cores)." placeholder:"N"`
	Memory     byteSize `help:"Memory for each worker (default: an equal share of three quarters of the machine's)." placeholder:"SIZE"`
	Listen     string   `help:"Where clients call (default: 127.0.0.1:7460)." placeholder:"HOST:PORT"`
	EtcdListen string   `default:"127.0.0.1:0" help:"Where etcd serves workers. Fix it to add workers of your own."`
	Data       string   `help:"Folder for jobs and blobs (default: connectome-data)." placeholder:"DIR"`
	Store      string   `help:"Keep blobs in this folder, or in s3://BUCKET/PREFIX (default: blobs, in --data)." placeholder:"URL"`
	serverFlags
}

func (*upCommand) Help() string {
	return `Examples:

    connectome up --workers 4
    connectome up --workers 2 -- connectome run examples/mnist.yaml -o mnist`
}

func (u *upCommand) Run(ctx context.Context, con *console) error {
	if len(u.Command) > 0 {
		if _, err := exec.LookPath(u.Command[0]); err != nil {
			return err
		}
		u.Listen, u.LogLevel = cmp.Or(u.Listen, "127.0.0.1:0"), cmp.Or(u.LogLevel, "warn")
		if u.Data == "" {
			dir, err := os.MkdirTemp("", "connectome-up-")
			if err != nil {
				return err
			}
			defer func() { _ = os.RemoveAll(dir) }()
			u.Data = dir
		}
	}
	return u.serve(con, "coordinator", func(log hclog.Logger, metrics prometheus.Registerer) error {
		return standalone.Run(ctx, standalone.Config{
			Coordinator: coordinator.Config{
				Listen: cmp.Or(u.Listen, defaultListen), EtcdListen: u.EtcdListen, Data: cmp.Or(u.Data, defaultData), Store: u.Store,
				Certs: u.Certs, Log: log, Metrics: metrics,
			},
			Workers: int(u.Workers), Slots: int(u.Slots), Memory: int64(u.Memory),
			WorkerFlags: []string{"--log-level=" + u.LogLevel, fmt.Sprint("--log-json=", u.LogJSON)},
		}, func(ctx context.Context, address string) error {
			if len(u.Command) > 0 {
				return u.runCommand(ctx, con, address)
			}
			fmt.Fprintf(con.out, "The cluster is ready. To use it:\n\n    export CONNECTOME_COORDINATOR=%s\n\n", address)
			<-ctx.Done()
			return nil
		})
	})
}

// runCommand passes on the command's exit code.
func (u *upCommand) runCommand(ctx context.Context, con *console, address string) error {
	cmd := exec.CommandContext(ctx, u.Command[0], u.Command[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, con.out, con.err
	cmd.Env = append(os.Environ(), "CONNECTOME_COORDINATOR="+address)
	if u.Certs != "" {
		dir, err := filepath.Abs(u.Certs)
		if err != nil {
			return err
		}
		cmd.Env = append(cmd.Env, "CONNECTOME_CERTS="+dir)
	}
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, 5*time.Second
	err := cmd.Run()
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		return exitCode(exit.ExitCode())
	} else if err != nil {
		return fmt.Errorf("%s: %w", u.Command[0], err)
	}
	return nil
}
