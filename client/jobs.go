package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
	"github.com/connectome/connectome/proto/connectome/v1/services"
)

var errNoCluster = errors.New("only a client from Dial has a cluster")

// JobError is the end of a cluster's job that failed or was cancelled.
type JobError struct{ Job *pb.Job }

func (e *JobError) Error() string {
	if e.Job.GetState() == pb.JobState_JOB_STATE_CANCELLED {
		return fmt.Sprintf("job %s was cancelled", e.Job.GetId())
	}
	return e.Job.GetError()
}

// Detached is the error of a method that has submitted its job and, as [Client.Detach] asks, has not waited for it.
type Detached struct{ Job *pb.Job }

func (d *Detached) Error() string { return fmt.Sprintf("job %s runs in the cluster", d.Job.GetId()) }

// cluster returns nil for a local client.
func (c *Client) cluster() *cluster {
	k, _ := c.backend.(*cluster)
	return k
}

// Upload stores data in the cluster, for a spec to name. Data that is there already is not sent.
func (c *Client) Upload(ctx context.Context, data []byte) (*pb.Blob, error) {
	if c.cluster() == nil {
		return nil, errNoCluster
	}
	blob := store.Name(data)
	if err := c.cluster().upload(ctx, blob, data); err != nil {
		return nil, err
	}
	return blob, nil
}

// Download writes a blob of the cluster to w.
func (c *Client) Download(ctx context.Context, w io.Writer, blob *pb.Blob) error {
	if c.cluster() == nil {
		return errNoCluster
	}
	return store.Copy(ctx, w, c.cluster(), blob)
}

// Submit returns once the cluster has made the job durable. Submitting an equal job again is harmless.
func (c *Client) Submit(ctx context.Context, spec proto.Message) (*pb.Job, error) {
	return c.cluster().submit(ctx, spec, c.sessionOptions(""))
}

func (k *cluster) submit(ctx context.Context, spec proto.Message, o SessionOptions) (*pb.Job, error) {
	wrapped, err := anypb.New(spec)
	if err != nil {
		return nil, err
	}
	request := &pb.SubmitJobRequest{
		Spec: wrapped, Label: strings.ToValidUTF8(o.Label, "?"), Options: &pb.JobOptions{NoCache: o.NoCache, MaxWorkers: uint32(max(o.MaxWorkers, 0))},
	}
	response, err := ask(ctx, k, request, services.CoordinatorServiceClient.SubmitJob)
	return response.GetJob(), err
}

// Watch tells [Client.Progress] of a job until it ends, and returns its result or a [*JobError].
func (c *Client) Watch(ctx context.Context, id string) (proto.Message, error) {
	if c.cluster() == nil {
		return nil, errNoCluster
	}
	return c.cluster().watch(ctx, id, c.Progress)
}

func (k *cluster) watch(ctx context.Context, id string, progress func(*pb.Progress)) (proto.Message, error) {
	var last *pb.WatchJobResponse
	if err := k.call(ctx, func(ctx context.Context, conn *grpc.ClientConn) error {
		stream, err := services.NewCoordinatorServiceClient(conn).WatchJob(ctx, &pb.WatchJobRequest{Id: id})
		for err == nil && last.GetJob().GetEnded() == nil {
			var next *pb.WatchJobResponse
			if next, err = stream.Recv(); err == nil {
				k.heard()
				tellProgress(progress, last.GetJob(), next.GetJob())
				last = next
			}
		}
		return err
	}); err != nil {
		return nil, err
	}
	if last.GetJob().GetState() != pb.JobState_JOB_STATE_SUCCEEDED {
		return nil, &JobError{last.GetJob()}
	}
	return last.GetResult().UnmarshalNew()
}

// tellProgress reports each stage that has changed. A new status goes with the last stage, or with the job before it has one.
func tellProgress(progress func(*pb.Progress), before, now *pb.Job) {
	if progress == nil {
		return
	}
	stages, newStatus := now.GetStages(), now.GetStatus() != before.GetStatus()
	if len(stages) == 0 && newStatus {
		stages = []*pb.Progress{{Stage: "job " + now.GetId()}}
	}
	for i, stage := range stages {
		known := slices.ContainsFunc(before.GetStages(), func(old *pb.Progress) bool { return proto.Equal(old, stage) })
		if !known || (newStatus && i == len(stages)-1) {
			stage = proto.CloneOf(stage)
			stage.Status = now.GetStatus()
			progress(stage)
		}
	}
}

// Cancel ends a job, unless it has ended. Its finished tasks are kept.
func (c *Client) Cancel(ctx context.Context, id string) (*pb.Job, error) {
	response, err := ask(ctx, c.cluster(), &pb.CancelJobRequest{Id: id}, services.CoordinatorServiceClient.CancelJob)
	return response.GetJob(), err
}

// Job returns a job as it is now.
func (c *Client) Job(ctx context.Context, id string) (*pb.Job, error) {
	response, err := ask(ctx, c.cluster(), &pb.GetJobRequest{Id: id}, services.CoordinatorServiceClient.GetJob)
	return response.GetJob(), err
}

// Jobs returns the cluster's jobs, oldest first.
func (c *Client) Jobs(ctx context.Context) ([]*pb.Job, error) {
	response, err := ask(ctx, c.cluster(), &pb.ListJobsRequest{}, services.CoordinatorServiceClient.ListJobs)
	return response.GetJobs(), err
}

// Workers returns the cluster's registered workers.
func (c *Client) Workers(ctx context.Context) ([]*pb.Worker, error) {
	response, err := ask(ctx, c.cluster(), &pb.ListWorkersRequest{}, services.CoordinatorServiceClient.ListWorkers)
	return response.GetWorkers(), err
}

// Collect deletes the jobs that ended longer ago than age, with all that only they need.
func (c *Client) Collect(ctx context.Context, age time.Duration) (*pb.CollectResponse, error) {
	return ask(ctx, c.cluster(), &pb.CollectRequest{OlderThan: durationpb.New(age)}, services.CoordinatorServiceClient.Collect)
}
