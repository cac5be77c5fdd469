package cli

import (
	"context"
	"errors"

	"github.com/dustin/go-humanize"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/connectome/connectome/client"
	"github.com/connectome/connectome/internal/table"
	"github.com/connectome/connectome/internal/word"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

type certsFlag struct {
	Certs string `group:"Cluster" env:"CONNECTOME_CERTS" help:"Folder of credentials (default: connectome/certs in your configuration folder)." placeholder:"DIR"`
}

// clusterFlags belong to every command that may call a cluster.
type clusterFlags struct {
	Coordinator string `group:"Cluster" env:"CONNECTOME_COORDINATOR" help:"Use the cluster with these coordinators." placeholder:"HOST:PORT,..."`
	certsFlag
}

// onCluster calls use with a client of the cluster that the flags name.
func onCluster[T any](f *clusterFlags, con *console, use func(*client.Client) (T, error)) (T, error) {
	if f.Coordinator == "" {
		return *new(T), errors.New("name a cluster with --coordinator HOST:PORT, or with CONNECTOME_COORDINATOR")
	}
	c, err := client.Dial(f.Coordinator, client.DialOptions{Certs: f.Certs})
	if err != nil {
		return *new(T), err
	}
	return withClient(c, con, use)
}

// controlFlags belong to the commands that ask a cluster about itself.
type controlFlags struct {
	JSON bool `help:"Print one JSON object instead of tables."`
	clusterFlags
}

type workersCommand struct{ controlFlags }

func (*workersCommand) Help() string {
	return `Example:

    connectome workers --coordinator 127.0.0.1:7460`
}

func (w *workersCommand) Run(ctx context.Context, con *console) error {
	workers, err := onCluster(&w.clusterFlags, con, func(c *client.Client) ([]*pb.Worker, error) { return c.Workers(ctx) })
	if err != nil {
		return err
	}
	rows, objects := table.New("", "address", "slots", "memory", "running", "finished", "state"), []any{}
	for _, w := range workers {
		table.Add(rows, w.GetAddress(), w.GetSlots(), humanize.IBytes(uint64(w.GetMemory())), w.GetRunning(), w.GetFinished(), withReason(w.GetState(), w.GetReason()))
		objects = append(objects, map[string]any{
			"address": w.GetAddress(), "slots": w.GetSlots(), "memory": w.GetMemory(), "version": w.GetVersion(),
			"running": w.GetRunning(), "finished": w.GetFinished(), "state": word.Of(w.GetState()), "reason": w.GetReason(),
		})
	}
	return con.print(w.JSON, map[string]any{"workers": objects}, rows)
}

func withReason(state protoreflect.Enum, reason string) string {
	if reason == "" {
		return word.Of(state)
	}
	return word.Of(state) + ": " + reason
}
