package cli

import (
	"context"

	"github.com/dustin/go-humanize"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/connectome/connectome/client"
	"github.com/connectome/connectome/internal/table"
	"github.com/connectome/connectome/internal/word"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

type workersCommand struct{ controlFlags }

func (*workersCommand) Help() string {
	return `Examples:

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
