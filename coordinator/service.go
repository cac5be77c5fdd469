package coordinator

import (
	"context"
	"errors"
	"fmt"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"

	"github.com/connectome/connectome/internal/certs"
	"github.com/connectome/connectome/internal/job"
	"github.com/connectome/connectome/internal/rpc"
	"github.com/connectome/connectome/internal/store"
	"github.com/connectome/connectome/internal/store/remote"
	pb "github.com/connectome/connectome/proto/connectome/v1"
	"github.com/connectome/connectome/proto/connectome/v1/services"
)

// watchInterval is how often a watcher hears of progress. It hears of the end at once.
const watchInterval = 100 * time.Millisecond

var errStandby = status.Error(codes.Unavailable, "this coordinator does not lead")

// admit decides who may call what. Health and reflection are open to every role.
func (c *Coordinator) admit(ctx context.Context, service string) error {
	switch service {
	case services.CoordinatorService_ServiceDesc.ServiceName:
		return rpc.RequireRole(ctx, certs.Client)
	case services.BlobService_ServiceDesc.ServiceName:
		// Workers call while a term begins. Clients wait for the leader, in case its store is its own.
		if c.term.Load() == nil && rpc.RequireRole(ctx, certs.Worker) != nil {
			return errStandby
		}
	}
	return nil
}

type service struct {
	services.UnimplementedCoordinatorServiceServer
	c *Coordinator
}

// inTerm answers a call as the leader. If the term ends meanwhile, the caller is sent to the next.
func inTerm[T any](ctx context.Context, c *Coordinator, answer func(context.Context, *term) (*T, error)) (*T, error) {
	t := c.term.Load()
	if t == nil {
		return nil, errStandby
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(t.ctx, cancel)()
	response, err := answer(ctx, t)
	if err != nil && t.ctx.Err() != nil {
		return nil, errStandby
	}
	return response, remote.Status(err)
}

func (s service) SubmitJob(ctx context.Context, request *pb.SubmitJobRequest) (*pb.SubmitJobResponse, error) {
	return inTerm(ctx, s.c, func(ctx context.Context, t *term) (*pb.SubmitJobResponse, error) {
		spec, err := checkSpec(request.GetSpec())
		if err != nil {
			return nil, status.Error(codes.InvalidArgument, err.Error())
		}
		t.accepting.RLock()
		defer t.accepting.RUnlock()
		if err := t.records.require(ctx, spec.GetBlobs()); errors.Is(err, store.ErrLost) {
			return nil, status.Errorf(codes.FailedPrecondition, "%v: upload it first", err)
		} else if err != nil {
			return nil, err
		}
		state := &pb.Job{
			Kind: string(request.GetSpec().MessageName().Name()), Label: fmt.Sprintf("%.200s", request.GetLabel()), Options: request.GetOptions(),
		}
		state, err = t.submit(state, spec)
		return &pb.SubmitJobResponse{Job: state}, err
	})
}

// checkSpec returns the record of a job that this version understands in full.
func checkSpec(wrapped *anypb.Any) (*pb.Record, error) {
	spec, err := wrapped.UnmarshalNew()
	if err != nil {
		return nil, fmt.Errorf("the spec of type %.100q: %w", wrapped.GetTypeUrl(), err)
	}
	if !job.IsJob(spec) {
		return nil, fmt.Errorf("a %s is not a job", proto.MessageName(spec))
	}
	job.Walk(spec, func(m proto.Message) {
		if len(m.ProtoReflect().GetUnknown()) > 0 {
			err = fmt.Errorf("a %s has fields that this coordinator does not know; the client is newer", proto.MessageName(m))
		}
	})
	if err != nil {
		return nil, err
	}
	_, record, err := recordOf(spec)
	for _, blob := range record.GetBlobs() {
		if err := store.CheckName(blob); err != nil {
			return nil, err
		}
	}
	return record, err
}

func (s service) WatchJob(request *pb.WatchJobRequest, stream services.CoordinatorService_WatchJobServer) error {
	final, err := inTerm(stream.Context(), s.c, func(ctx context.Context, t *term) (*pb.WatchJobResponse, error) {
		j, final, err := t.locate(ctx, request.GetId())
		if j == nil {
			return final, err
		}
		for sent := (*pb.Job)(nil); ; {
			if state := t.describe(j); !proto.Equal(state, sent) {
				if err := stream.Send(&pb.WatchJobResponse{Job: state}); err != nil {
					return nil, err
				}
				sent = state
			}
			select {
			case <-j.ended:
				return j.final, nil
			case <-ctx.Done():
				return nil, ctx.Err()
			case <-time.After(watchInterval):
			}
		}
	})
	if err != nil {
		return err
	}
	return stream.Send(final)
}

func (s service) GetJob(ctx context.Context, request *pb.GetJobRequest) (*pb.GetJobResponse, error) {
	return inTerm(ctx, s.c, func(ctx context.Context, t *term) (*pb.GetJobResponse, error) {
		if j := t.find(request.GetId()); j != nil {
			return &pb.GetJobResponse{Job: t.describe(j)}, nil
		}
		state, err := t.records.job(ctx, request.GetId())
		return &pb.GetJobResponse{Job: state}, err
	})
}

func (s service) ListJobs(ctx context.Context, _ *pb.ListJobsRequest) (*pb.ListJobsResponse, error) {
	return inTerm(ctx, s.c, func(ctx context.Context, t *term) (*pb.ListJobsResponse, error) {
		jobs, err := t.records.jobs(ctx)
		for i, state := range jobs {
			if j := t.find(state.GetId()); j != nil {
				jobs[i] = t.describe(j)
			}
		}
		return &pb.ListJobsResponse{Jobs: jobs}, err
	})
}

func (s service) CancelJob(ctx context.Context, request *pb.CancelJobRequest) (*pb.CancelJobResponse, error) {
	return inTerm(ctx, s.c, func(ctx context.Context, t *term) (*pb.CancelJobResponse, error) {
		if j := t.find(request.GetId()); j != nil {
			if err := t.end(j, pb.JobState_JOB_STATE_CANCELLED, nil, nil, nil); err != nil {
				return nil, err
			}
		}
		state, err := t.records.job(ctx, request.GetId())
		return &pb.CancelJobResponse{Job: state}, err
	})
}

func (s service) ListWorkers(ctx context.Context, _ *pb.ListWorkersRequest) (*pb.ListWorkersResponse, error) {
	return inTerm(ctx, s.c, func(_ context.Context, t *term) (*pb.ListWorkersResponse, error) {
		return &pb.ListWorkersResponse{Workers: t.tasks.workers()}, nil
	})
}

func (s service) Collect(ctx context.Context, request *pb.CollectRequest) (*pb.CollectResponse, error) {
	return inTerm(ctx, s.c, func(ctx context.Context, t *term) (*pb.CollectResponse, error) {
		age := request.GetOlderThan()
		if !age.IsValid() || age.AsDuration() < 0 {
			return nil, status.Error(codes.InvalidArgument, "older_than must be a duration of zero or more")
		}
		return t.collect(ctx, age.AsDuration())
	})
}
