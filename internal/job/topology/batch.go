package topology

import (
	"context"

	"google.golang.org/protobuf/proto"

	"github.com/connectome/connectome/internal/job"
)

// A batch is the tasks of one stage, each with what becomes of its result.
type batch[Spec, Result proto.Message] struct {
	tasks []job.Task[Spec]
	then  []func(Result) error
}

func (b *batch[Spec, Result]) add(name string, spec Spec, memory int64, then func(Result) error) {
	b.tasks, b.then = append(b.tasks, job.Task[Spec]{Name: name, Spec: spec, Memory: memory}), append(b.then, then)
}

// run hands out the results in the tasks' order.
func (b *batch[Spec, Result]) run(ctx context.Context, r job.Runner, kind job.TaskKind[Spec, Result], stage string) error {
	if len(b.tasks) == 0 {
		return nil
	}
	results, err := kind.Run(ctx, r, stage, b.tasks)
	for i := 0; i < len(results) && err == nil; i++ {
		err = b.then[i](results[i])
	}
	return err
}
