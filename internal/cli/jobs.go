package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"google.golang.org/protobuf/proto"

	"github.com/connectome/connectome/client"
	"github.com/connectome/connectome/internal/table"
	"github.com/connectome/connectome/internal/word"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

type jobsCommand struct {
	controlFlags
	List    jobsList    `cmd:"" default:"1" help:"List the jobs, oldest first."`
	Show    jobsShow    `cmd:"" help:"Show a job and its stages."`
	Watch   jobsWatch   `cmd:"" help:"Follow a job to its end, and fail if it does."`
	Fetch   jobsFetch   `cmd:"" help:"Wait for a job, and write its result into a folder."`
	Cancel  jobsCancel  `cmd:"" help:"End a job. Its finished tasks are kept."`
	Collect jobsCollect `cmd:"" help:"Delete old jobs, with the results and blobs that only they need."`
}

func (*jobsCommand) Help() string {
	return `Examples:

    id=$(connectome run sweep.yaml --detach)
    connectome jobs watch $id
    connectome jobs fetch $id -o sweep
    connectome jobs collect --older-than 30d`
}

type jobArgument struct {
	ID string `arg:"" help:"The job's id."`
}

type jobsList struct{}

func (*jobsList) Run(ctx context.Context, con *console, p *jobsCommand) error {
	jobs, err := onCluster(&p.clusterFlags, con, func(c *client.Client) ([]*pb.Job, error) { return c.Jobs(ctx) })
	if err != nil {
		return err
	}
	rows, objects := table.New("", "id", "state", "tasks", "submitted", "label"), []any{}
	for _, j := range jobs {
		var done, total int64
		for _, stage := range j.GetStages() {
			done, total = done+stage.GetDone(), total+stage.GetTotal()
		}
		table.Add(rows, j.GetId(), withReason(j.GetState(), j.GetStatus()), fmt.Sprintf("%d/%d", done, total),
			j.GetSubmitted().AsTime().Local().Format(time.DateTime), cmp.Or(j.GetLabel(), j.GetKind()))
		objects = append(objects, jobObject(j))
	}
	return con.print(p.JSON, map[string]any{"jobs": objects}, rows)
}

type jobsShow struct{ jobArgument }

func (j *jobsShow) Run(ctx context.Context, con *console, p *jobsCommand) error {
	return p.show(con, func(c *client.Client) (*pb.Job, error) { return c.Job(ctx, j.ID) })
}

type jobsCancel struct{ jobArgument }

func (j *jobsCancel) Run(ctx context.Context, con *console, p *jobsCommand) error {
	return p.show(con, func(c *client.Client) (*pb.Job, error) { return c.Cancel(ctx, j.ID) })
}

type jobsWatch struct{ jobArgument }

func (j *jobsWatch) Run(ctx context.Context, con *console, p *jobsCommand) error {
	return p.show(con, func(c *client.Client) (*pb.Job, error) {
		if _, err := c.Watch(ctx, j.ID); err != nil {
			return nil, err
		}
		return c.Job(ctx, j.ID)
	})
}

func (p *jobsCommand) show(con *console, find func(*client.Client) (*pb.Job, error)) error {
	j, err := onCluster(&p.clusterFlags, con, find)
	if err != nil {
		return err
	}
	facts := table.New("")
	table.Add(facts, "id", j.GetId())
	table.Add(facts, "kind", j.GetKind())
	table.Add(facts, "label", j.GetLabel())
	table.Add(facts, "state", withReason(j.GetState(), j.GetStatus()+j.GetError()))
	table.Add(facts, "submitted", j.GetSubmitted().AsTime().Local().Format(time.DateTime))
	if j.GetEnded() != nil {
		table.Add(facts, "ended", j.GetEnded().AsTime().Local().Format(time.DateTime))
	}
	stages := table.New("", "stage", "tasks", "done", "reused")
	for _, s := range j.GetStages() {
		table.Add(stages, s.GetStage(), s.GetTotal(), s.GetDone(), s.GetReused())
	}
	return con.print(p.JSON, jobObject(j), facts, stages)
}

func jobObject(j *pb.Job) map[string]any {
	stages := []any{}
	for _, s := range j.GetStages() {
		stages = append(stages, map[string]any{"stage": s.GetStage(), "total": s.GetTotal(), "done": s.GetDone(), "reused": s.GetReused()})
	}
	object := map[string]any{
		"id": j.GetId(), "kind": j.GetKind(), "label": j.GetLabel(), "state": word.Of(j.GetState()),
		"status": j.GetStatus(), "error": j.GetError(), "submitted": j.GetSubmitted().AsTime(), "stages": stages,
	}
	if j.GetEnded() != nil {
		object["ended"] = j.GetEnded().AsTime()
	}
	return object
}

// printDetached prints the bare id, for a script to keep.
func (con *console) printDetached(asJSON bool, j *pb.Job) error {
	next := "the same command without --detach then finds its tasks done, and prints the result"
	if strings.HasSuffix(j.GetKind(), "Experiment") || j.GetKind() == string(proto.MessageName(&pb.SweepJob{}).Name()) {
		next = fmt.Sprintf("`connectome jobs fetch %s -o DIR` writes its results", j.GetId())
	}
	fmt.Fprintf(con.err, "The job is accepted. `connectome jobs watch %s` follows it, and %s.\n", j.GetId(), next)
	return con.print(asJSON, jobObject(j), table.New(j.GetId()))
}

type jobsFetch struct {
	jobArgument
	Output string `short:"o" required:"" help:"Folder for the results." placeholder:"DIR"`
}

func (j *jobsFetch) Run(ctx context.Context, con *console, p *jobsCommand) error {
	result, err := onCluster(&p.clusterFlags, con, func(c *client.Client) (proto.Message, error) { return c.Fetch(ctx, j.ID, j.Output) })
	if !isSaved(err) {
		return err
	}
	if experiment, ok := result.(*pb.ExperimentResult); ok {
		return errors.Join(con.printExperiment(p.JSON, experiment, j.Output), err)
	}
	path := filepath.Join(j.Output, "result.json")
	return con.print(p.JSON, map[string]any{"result": path}, table.New(path))
}

type jobsCollect struct {
	OlderThan span `required:"" help:"Delete the jobs that ended longer ago than this, such as 30d, 12h or 0s." placeholder:"TIME"`
}

func (j *jobsCollect) Run(ctx context.Context, con *console, p *jobsCommand) error {
	gone, err := onCluster(&p.clusterFlags, con, func(c *client.Client) (*pb.CollectResponse, error) {
		return c.Collect(ctx, time.Duration(j.OlderThan))
	})
	if err != nil {
		return err
	}
	counts := table.New("Deleted", "jobs", "tasks", "blobs", "size")
	table.Add(counts, gone.GetJobs(), gone.GetTasks(), gone.GetBlobs(), humanize.IBytes(uint64(gone.GetBytes())))
	return con.print(p.JSON, map[string]any{"jobs": gone.GetJobs(), "tasks": gone.GetTasks(), "blobs": gone.GetBlobs(), "bytes": gone.GetBytes()}, counts)
}
