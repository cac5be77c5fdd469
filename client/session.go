package client

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/connectome/connectome/internal/store"
	pb "github.com/connectome/connectome/proto/connectome/v1"
)

// mostUploading inputs are sent at once, so that they share their round trips and the store's syncs.
const mostUploading = 16

// maxRepairs is how often a session uploads again, or has a result made again, before it gives up.
const maxRepairs = 8

// A clusterSession remembers its inputs and its jobs, so that it can make good whatever the store loses.
type clusterSession struct {
	*cluster
	options SessionOptions

	mu     sync.Mutex
	inputs map[string]*sessionInput // by digest
	jobs   []sessionJob
	// remaking lets one reader at a time follow the jobs, so that Progress is called by one goroutine at a time.
	remaking sync.Mutex
}

type sessionInput struct {
	blob *pb.Blob
	data []byte
	sent atomic.Bool
}

type sessionJob struct {
	id string
	// spec is nil if somebody else submitted the job.
	spec proto.Message
}

// Put only names data. Execute sends all the inputs together.
func (s *clusterSession) Put(_ context.Context, data []byte) (*pb.Blob, error) {
	blob := store.Name(data)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.inputs[blob.GetDigest()] = &sessionInput{blob: blob, data: data}
	return blob, nil
}

// sendInputs uploads the inputs that have not been sent or, if again is set, all that the store lacks.
func (s *clusterSession) sendInputs(ctx context.Context, again bool) error {
	s.mu.Lock()
	inputs := slices.Collect(maps.Values(s.inputs))
	s.mu.Unlock()
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(mostUploading)
	for _, in := range inputs {
		if again || !in.sent.Load() {
			group.Go(func() error {
				err := s.upload(ctx, in.blob, in.data)
				in.sent.Store(err == nil)
				return err
			})
		}
	}
	return group.Wait()
}

func (s *clusterSession) Execute(ctx context.Context, spec proto.Message) (proto.Message, error) {
	if err := s.sendInputs(ctx, false); err != nil {
		return nil, err
	}
	return s.await(ctx, sessionJob{spec: spec})
}

// await returns a job's result. It submits the job if it has no id yet, and again after the loss of an input.
func (s *clusterSession) await(ctx context.Context, j sessionJob) (proto.Message, error) {
	for repairs := 0; ; repairs++ {
		result, err := s.follow(ctx, &j)
		failed, _ := errors.AsType[*JobError](err)
		switch lost := status.Code(err) == codes.FailedPrecondition || (failed != nil && failed.Job.GetInputLost()); {
		case err == nil:
			s.mu.Lock()
			defer s.mu.Unlock()
			if !slices.ContainsFunc(s.jobs, func(known sessionJob) bool { return known.id == j.id }) {
				s.jobs = append(s.jobs, j)
			}
			return result, nil
		case !lost || j.spec == nil || repairs == maxRepairs:
			return nil, err
		}
		if err := s.sendInputs(ctx, true); err != nil {
			return nil, err
		}
		j.id = ""
	}
}

func (s *clusterSession) follow(ctx context.Context, j *sessionJob) (proto.Message, error) {
	if j.id == "" {
		accepted, err := s.submit(ctx, j.spec, s.options)
		if err != nil {
			return nil, err
		}
		if s.options.Detach {
			return nil, &Detached{accepted}
		}
		j.id = accepted.GetId()
	}
	result, err := s.watch(ctx, j.id, s.options.Progress)
	if _, ended := errors.AsType[*JobError](err); err != nil && !ended && j.spec != nil {
		s.note("job %[1]s goes on in the cluster: `connectome jobs watch %[1]s` follows it, and `connectome jobs cancel %[1]s` ends it", j.id)
	}
	return result, err
}

// Read has a damaged result made again: the store has dropped it by then, which watching its job brings to light.
func (s *clusterSession) Read(ctx context.Context, blob *pb.Blob, offset, length int64, buffer []byte) ([]byte, error) {
	s.mu.Lock()
	in := s.inputs[blob.GetDigest()]
	s.mu.Unlock()
	if in != nil {
		if err := store.CheckRange(in.blob, offset, length); err != nil {
			return nil, err
		}
		return in.data[offset : offset+length : offset+length], nil
	}
	for repairs := 0; ; repairs++ {
		data, err := s.cluster.Read(ctx, blob, offset, length, buffer)
		if !errors.Is(err, store.ErrLost) || repairs == maxRepairs {
			return data, err
		}
		if err := s.remakeResults(ctx); err != nil {
			return nil, fmt.Errorf("making a damaged result again: %w", err)
		}
	}
}

func (s *clusterSession) remakeResults(ctx context.Context) error {
	s.remaking.Lock()
	defer s.remaking.Unlock()
	s.mu.Lock()
	jobs := slices.Clone(s.jobs)
	s.mu.Unlock()
	for _, j := range jobs {
		if _, err := s.await(ctx, j); err != nil {
			return err
		}
	}
	return nil
}

func (*clusterSession) Close() error { return nil }
