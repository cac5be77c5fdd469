package job

import (
	"context"

	"google.golang.org/protobuf/proto"

	"github.com/connectome/connectome/internal/store"
)

// Task is one piece of work for one core. It may run twice, even at once.
type Task[Spec proto.Message] struct {
	// Name starts the task's errors: "dropout network 3", or a user's file. It is no part of the digest.
	Name string
	Spec Spec
	// Memory is the most bytes that the task holds at once, or 0 if that is too few to plan for.
	Memory int64
}

// Runner runs the tasks of one job. It is safe for concurrent use.
type Runner interface {
	store.Store
	// Run returns the tasks' results in the tasks' order, or the error of one that failed, behind its name.
	// Earlier tasks start first, so put the long ones there. The stage labels the progress: "training".
	Run(ctx context.Context, stage string, tasks []Task[proto.Message]) ([]proto.Message, error)
	// Capacity helps a job to size its tasks. No result may depend on it.
	Capacity() Capacity
}

// Capacity is what a runner has to offer.
type Capacity struct {
	// Slots is how many tasks can run at once.
	Slots int
	// Memory is the budget, in bytes, of the smallest process that runs tasks. Its slots share it.
	Memory int64
	// SlotMemory is how much each task may hold if every slot is to be busy.
	SlotMemory int64
	// Disk is the free bytes for blobs made with Create.
	Disk int64
	// Resident says that Put keeps blobs in memory, where they count against the budget, and that reading them is free.
	Resident bool
}

// Within returns a runner that puts a label before each stage, to tell apart the parts of a job that run at once.
func Within(r Runner, label string) Runner { return within{r, label} }

type within struct {
	Runner
	label string
}

func (w within) Run(ctx context.Context, stage string, tasks []Task[proto.Message]) ([]proto.Message, error) {
	return w.Runner.Run(ctx, w.label+", "+stage, tasks)
}
